from io import BytesIO

import numpy as np
import soundfile


def _changed(files, change, rate=None, subtype="PCM_16"):
    ((name, data),) = files.items()
    with soundfile.SoundFile(BytesIO(data)) as sound:
        samples, tags, saved = change(sound.read(), sound.samplerate), sound.copy_metadata(), BytesIO()
    with soundfile.SoundFile(saved, "w", rate or sound.samplerate, samples.shape[1], subtype, format="WAV") as copy:
        for tag, text in tags.items():
            setattr(copy, tag, text)
        copy.write(samples)
    return {name: saved.getvalue()}


def drop_first_record(files):
    return _changed(files, lambda samples, rate: samples[rate // 4 :])


def drop_half(files):
    return _changed(files, lambda samples, rate: samples[: len(samples) // 2])


def change_one_thing(files, dice):
    def click(samples, rate):
        start = dice.randrange(len(samples) - 20)
        samples[start : start + 20] = 0.9
        return samples

    return _changed(files, click)


def resave(files):
    return _changed(files, lambda samples, rate: samples, subtype="FLOAT")


def mangle(files, dice):
    def spoil(samples, rate):
        kept = samples[: dice.choice([0, 1, 700, 30_000]), [0] * dice.choice([1, 2, 5])]
        kept[::50] = dice.choice([0, 1e30, np.inf, np.nan])
        return kept * dice.choice([1e-30, 1, -1])

    return _changed(files, spoil, rate=dice.choice([1, 1000, 16_000, 44_100]), subtype="FLOAT")
