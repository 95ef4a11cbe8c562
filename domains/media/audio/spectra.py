"""The mel spectrogram and the chromagram, with the conventions of librosa, which the published score uses."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from domains.media._shared import Array, strips

POINTS, HOP = 2048, 512
_MEL_BANDS = 128
_RANGE_DB = 80
# Slaney's mel scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_BEND_HZ, _BEND_MELS, _LOG_STEP = 1000, 15, np.log(6.4) / 27
_LOWEST_A = 27.5
_TUNED_FROM_HZ, _TUNED_TO_HZ = 150, 4000


def mel_and_chroma(signal: Array, rate: int) -> tuple[Array, Array]:
    """Both by frame: decibels under the peak in each mel band, and each pitch class as a share of the strongest."""
    frequencies = np.fft.rfftfreq(POINTS, 1 / rate)
    mel_filters, bands, peaks = _mel_filters(frequencies), [], []
    for power in _power(signal):
        bands.append(power @ mel_filters)
        peaks.append(_peaks(power, frequencies))
    mel = 10 * np.log10(np.maximum(np.concatenate(bands), 1e-10))
    # The filters depend on the tuning of the whole, and keeping every spectrum until it is known takes much memory.
    chroma_filters = _chroma_filters(frequencies, _tuning(*np.concatenate(peaks, axis=1)))
    chroma = np.concatenate([power @ chroma_filters for power in _power(signal)])
    strongest = chroma.max(axis=1, keepdims=True)
    return np.maximum(mel - mel.max(), -_RANGE_DB), chroma / np.where(strongest > 0, strongest, 1)


def _power(signal: Array) -> Iterator[Array]:
    """Power spectra of centred frames, about a hundred at a time."""
    from scipy.fft import rfft

    window = np.hanning(POINTS + 1)[:-1].astype(np.float32)
    frames = sliding_window_view(np.pad(signal, POINTS // 2), POINTS)[::HOP]
    for rows in strips(len(frames), POINTS):
        yield np.abs(rfft(frames[rows] * window)) ** 2


def _mel_filters(frequencies: Array) -> Array:
    """Triangles of equal area, by frequency and band."""
    top = frequencies[-1]
    top_mels = _BEND_MELS + np.log(top / _BEND_HZ) / _LOG_STEP if top > _BEND_HZ else top * _BEND_MELS / _BEND_HZ
    mels = np.linspace(0, top_mels, _MEL_BANDS + 2)
    edges = np.where(
        mels > _BEND_MELS, _BEND_HZ * np.exp((mels - _BEND_MELS) * _LOG_STEP), mels * _BEND_HZ / _BEND_MELS
    )
    corners = sliding_window_view(edges, 3)
    triangles = [np.interp(frequencies, three, [0, 2 / (three[2] - three[0]), 0]) for three in corners]
    return np.array(triangles, dtype=np.float32).T


def _peaks(power: Array, frequencies: Array) -> Array:
    """The frequency and the height of each marked peak, from a parabola through its three points."""
    left, centre, right = power[:, :-2], power[:, 1:-1], power[:, 2:]
    in_range = (frequencies[1:-1] >= _TUNED_FROM_HZ) & (frequencies[1:-1] < _TUNED_TO_HZ)
    is_peak = in_range & (centre > left) & (centre >= right) & (centre > 0.1 * power.max(axis=1, keepdims=True))
    left, centre, right = (part[is_peak].astype(float) for part in (left, centre, right))
    slope = (right - left) / 2
    shift = slope / (2 * centre - left - right)
    bins = np.nonzero(is_peak)[1] + 1 + shift
    return np.array([bins * frequencies[1], centre + slope * shift / 2])


def _tuning(pitches: Array, heights: Array) -> float:
    """The commonest distance of the stronger peaks from equal temperament, in semitones."""
    if not len(pitches):
        return 0.0
    semitones = 12 * np.log2(pitches[heights >= np.median(heights)] / _LOWEST_A)
    counts, edges = np.histogram((semitones + 0.5) % 1 - 0.5, bins=100, range=(-0.5, 0.5))
    return float(edges[counts.argmax()])


def _chroma_filters(frequencies: Array, tuning: float) -> Array:
    """By frequency and pitch class: a bell around each semitone, weighted towards the middle octaves."""
    semitones = 12 * np.log2(np.arange(1, len(frequencies) + 1) * frequencies[1] / _LOWEST_A) - tuning
    semitones = np.insert(semitones, 0, semitones[0] - 18)  # 0 Hz has no pitch, so it is put far below the next bin.
    widths, semitones = np.maximum(np.diff(semitones), 1)[:, None], semitones[:-1, None]
    distances = (semitones - np.arange(12) + 6) % 12 - 6
    bells = np.exp(-2 * (distances / widths) ** 2)
    emphasis = np.exp(-((semitones / 12 - 5) ** 2) / 8)
    filters: Array = bells / np.linalg.norm(bells, axis=1, keepdims=True) * emphasis
    return filters.astype(np.float32)
