"""Sound recordings."""

import numpy as np

from docrelay.scoring import BinaryFiles, Components, Document, Domain, Record, proportion, weighted
from domains.media._shared import (
    FAINTLY_ALTERED,
    TAG,
    Array,
    add_tags,
    closeness,
    correlation,
    paired_files,
    read_each,
    require,
    scored_pair,
    structural_similarity,
)
from domains.media.audio.recording import MAX_SAMPLES, mono, read_recording
from domains.media.audio.spectra import mel_and_chroma
from domains.media.audio.stretches import MOST_STRETCHES, decibels, follow, gain, level, stretches

RECORDING, STRETCH = "recording", "stretch"


def parse(files: BinaryFiles, document: Document) -> None:
    require("soundfile", "audio")
    read_each(files, document, _read)


def _read(name: str, data: bytes, document: Document) -> None:
    recording = read_recording(data)
    fields = {
        "length": f"{recording.seconds:.3f} s",
        "rate": f"{recording.rate} Hz",
        "channels": str(recording.channels),
    }
    _add_parts(document, document.add(RECORDING, name, fields, data=recording))


def _add_parts(document: Document, record: Record) -> None:
    add_tags(document, record)
    samples, rate = record.data.samples, record.data.rate
    for part in stretches(len(samples), rate):
        _add_stretch(document, record, part, rate, {"sound": _describe(samples[part])})


def _add_stretch(document: Document, owner: Record, part: slice, rate: int, fields: dict[str, str]) -> None:
    span = f"{_clock(part.start / rate)}-{_clock(part.stop / rate)}"
    document.add(STRETCH, f"{owner.key}: {span}", fields, label=span, file=owner.file)


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(100 * seconds), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def _describe(samples: Array) -> str:
    loudness = level(samples)
    return f"{decibels(loudness):.1f} dB" if loudness else "silence"


def reconcile(seed: Document, candidate: Document) -> None:
    partners = {theirs: ours for ours, theirs in paired_files(seed[RECORDING], candidate[RECORDING])}
    for kind in (STRETCH, TAG):
        candidate.lists.pop(kind, None)
    for record in candidate[RECORDING]:
        if record in partners:
            add_tags(candidate, record)
            _add_compared_stretches(candidate, partners[record], record)
        else:
            _add_parts(candidate, record)


def _add_compared_stretches(document: Document, seed: Record, record: Record) -> None:
    """On the seed's clock. A change of volume, or differences too faint to hear, are faults of the whole."""
    rate, ours, theirs = seed.data.rate, seed.data.samples, record.data.at_rate_of(seed.data)
    if seed.data.channels != record.data.channels:
        ours, theirs = mono(ours)[:, None], mono(theirs)[:, None]
    parts = stretches(len(ours), rate)
    factor = gain(ours, theirs, parts)
    if factor != 1:
        record.fields["volume"] = f"{decibels(factor):+.1f} dB"
        theirs = theirs / factor
    matches, rest = follow(ours, theirs, parts)
    for part, match in zip(parts, matches, strict=True):
        if not len(match.samples):
            continue
        fields = {"sound": _describe(seed.data.samples[part])}
        if match.audible:
            fields["sound"] = f"other, {_describe(match.samples)}" if match.samples.any() else "silence"
        if match.slip:
            fields["start"] = f"{abs(match.slip) / rate:.3g} s {'late' if match.slip > 0 else 'early'}"
        _add_stretch(document, record, part, rate, fields)
    if factor == 1 and any(match.faint for match in matches):
        record.fields["samples"] = FAINTLY_ALTERED
    step = parts[0].stop
    for start in range(0, len(rest) - step // 2, step):  # Less than half a stretch shows in the length alone.
        added = slice(len(ours) + start, len(ours) + min(len(rest), start + step))
        _add_stretch(document, record, added, rate, {"added": _describe(rest[start : start + step])})


def formula(seed: Document, candidate: Document) -> Components:
    pair = scored_pair(seed[RECORDING], candidate[RECORDING])
    if pair is None:
        return {"score": 0.0}
    original, result = pair
    ours = mono(original.samples)
    theirs = mono(result.at_rate_of(original)[: len(ours)])
    theirs = np.pad(theirs, (0, len(ours) - len(theirs)))
    our_mel, our_chroma = mel_and_chroma(ours, original.rate)
    their_mel, their_chroma = mel_and_chroma(theirs, original.rate)
    parts = weighted(
        mel_ssim=(0.5, max(0.0, structural_similarity(our_mel, their_mel, float(np.ptp(our_mel)) or 1.0))),
        chroma_similarity=(0.25, correlation(our_chroma, their_chroma)),
        sample_similarity=(0.25, closeness(_with_peak_of_one(ours), _with_peak_of_one(theirs), 1)),
    )
    duration = proportion(original.seconds, result.seconds)
    return parts | {"score": duration * parts["score"], "raw_score": parts["score"], "duration_similarity": duration}


def _with_peak_of_one(signal: Array) -> Array:
    return signal / (float(np.abs(signal).max()) or 1.0)


_NAMES = ("*.wav", "*.mp3", "*.flac", "*.ogg", "*.opus", "*.aif", "*.aiff")

DOMAIN = Domain(
    title="Sound recordings",
    about=f"Speech, music and field recordings, of up to {MAX_SAMPLES:,} samples. It needs the extra `media`.",
    reads=_NAMES,
    typical=_NAMES,
    binary=True,
    lists={
        RECORDING: "its length, rate, channels and volume, and whether any samples differ too faintly to be heard",
        STRETCH: "the waveform of each channel, and when it starts. A stretch is a quarter of a second, or longer so "
        f"that there are at most {MOST_STRETCHES}",
        TAG: "the title, artist, date, comment and other tags",
    },
    drawing="domains.pictures.audio:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=(RECORDING,),
    scored_by="Shorter / longer duration x (0.5 structural similarity of the mel spectrograms + 0.25 correlation of "
    "the chromagrams + 0.25 (1 - 2.5 x the root mean square difference)), in mono at the seed's rate. Only the seed's "
    "first recording counts. Volume and stereo cost nothing, and a short delay costs more than a wrong note.",
    departures=("Resampling uses SciPy's polyphase filter.",),
)
