from io import BytesIO

import numpy as np
import pytest
import soundfile

import docrelay
from docrelay.scoring.damage import describe

RATE = 8000
TIME = np.arange(3 * RATE) / RATE
SWEEP = np.round(0.4 * np.sin(2 * np.pi * (200 + 90 * TIME) * TIME) * 32768) / 32768


def saved(samples=SWEEP, kind="WAV", rate=RATE, title=None):
    file = BytesIO()
    with soundfile.SoundFile(file, "w", rate, samples.ndim, format=kind) as sound:
        if title:
            sound.title = title
        sound.write(samples)
    return file.getvalue()


def compare(candidate, seed=None, name="a.wav"):
    return docrelay.compare("audio", {"a.wav": seed or saved()}, {name: candidate})


def damage(*arguments):
    return [describe(entry) for entry in compare(*arguments)["damage"]]


def test_a_dropout_is_placed_in_time_and_scored_as_published():
    dropped = SWEEP.copy()
    dropped[RATE : RATE + RATE // 4] = 0
    assert damage(saved(dropped)) == ["stretch 0:01.00-0:01.25: sound -11.0 dB -> silence"]
    # The figures of librosa and scikit-image.
    parts = [compare(saved(dropped))[name] for name in ("mel_ssim", "chroma_similarity", "sample_similarity")]
    assert parts == pytest.approx([0.7254, 0.9735, 0.4899], abs=0.002)


def test_another_lossless_format_is_no_damage():
    assert damage(saved(kind="FLAC"), None, "b.flac") == []


@pytest.mark.parametrize("kind", ["MP3", "OGG"])
def test_a_lossy_format_is_read_and_costs_a_little(kind):
    assert 0.5 < compare(saved(kind=kind), None, f"a.{kind.lower()}")["score"] < 1


def test_a_delay_a_cut_or_a_change_of_volume_is_told_once():
    assert damage(saved(SWEEP / 2)) == ["recording a.wav: volume (none) -> -6.0 dB"]
    assert damage(saved(np.pad(SWEEP, (400, 0))))[1:] == ["stretch 0:00.00-0:00.25: start (none) -> 0.05 s late"]
    assert damage(saved(np.delete(SWEEP, slice(RATE, RATE + RATE // 2)))) == [
        "recording a.wav: length 3.000 s -> 2.500 s",
        "stretch 0:01.50-0:01.75: start (none) -> 0.5 s early",
        "stretch 0:01.00-0:01.25: lost (-11.0 dB)",
        "stretch 0:01.25-0:01.50: lost (-11.0 dB)",
    ]


def test_an_end_that_is_cut_off_or_added_is_lost_or_invented_though_the_tune_repeats():
    loop = np.tile(SWEEP[: RATE // 2], 6)
    assert compare(saved(loop[:-RATE]), saved(loop))["damage_counts"]["lost"] == 4
    assert compare(saved(loop), saved(loop[:-RATE]))["damage_counts"]["invented"] == 4


def test_what_the_formula_cannot_hear_is_damage():
    assert damage(saved(), saved(title="Dawn")) == ["tag title: lost (Dawn)"]
    stereo = np.column_stack([SWEEP, SWEEP[::-1]])
    swapped = compare(saved(stereo[:, ::-1]), saved(stereo))
    assert swapped["score"] == pytest.approx(1)
    assert swapped["fidelity"] < 0.1


def test_silence_and_a_single_sample_are_scored():
    assert compare(saved(), saved(0 * SWEEP))["fidelity"] < 0.1
    assert compare(saved(), saved(SWEEP[5:6]))["score"] < 0.01


def test_too_many_samples_are_refused(monkeypatch):
    seed = saved(SWEEP[:100])
    monkeypatch.setattr("domains.media.audio.recording.MAX_SAMPLES", 1000)
    assert "over the limit of 1,000 samples" in compare(saved(), seed)["detailed_error"]
