"""Follows the seed through another recording, stretch by stretch, so that one cut or delay is one fault."""

from dataclasses import dataclass
from itertools import pairwise
from math import log10

import numpy as np

from domains.media._shared import Array
from domains.media.audio.recording import mono

MOST_STRETCHES = 120
_SECONDS = (0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800)
# A difference is heard from 20 dB under the stretch's own level, but not below -60 dB of full scale.
_AUDIBLE_SHARE, _QUIETEST = 0.1, 0.001
_ROUNDING = 1.5 / 32768  # Encoders of 16 bits do not all round alike.
_PARTS = 25  # A stretch is listened to in parts, so that a click in it is not averaged away.
_SAME_LEVEL_DB = 0.1
# How many stretches away a lost one is looked for, and after how many misses in a row the looking stops.
_REACH, _MOST_MISSES = 8, 8


@dataclass(frozen=True)
class Match:
    """Where a stretch of the seed stands in the other recording, and what has become of it.

    `samples` is empty if it is gone. `slip` is how many samples later it comes than the one before would have it.
    """

    samples: Array
    slip: int = 0
    audible: bool = False
    faint: bool = False


def stretches(length: int, rate: int) -> list[slice]:
    seconds = next(seconds for seconds in _SECONDS if length <= MOST_STRETCHES * seconds * rate)
    starts = range(0, length, round(seconds * rate))
    return [slice(start, stop) for start, stop in pairwise([*starts, length])]


def level(samples: Array) -> float:
    return float(np.sqrt(np.square(samples, dtype=float).mean())) if samples.size else 0.0


def decibels(ratio: float) -> float:
    return 20 * log10(ratio)


def gain(ours: Array, theirs: Array, parts: list[slice]) -> float:
    """The factor by which most of the recording has become louder, if it is the same sound. Else 1."""
    levels = [(level(ours[part]), level(theirs[part])) for part in parts]
    ratios = np.array([new / old for old, new in levels if old > _QUIETEST and new > 0])
    if not len(ratios):
        return 1.0
    usual = float(np.sort(ratios)[len(ratios) // 2])
    agreeing = np.abs(20 * np.log10(ratios / usual)) < _SAME_LEVEL_DB
    return usual if agreeing.mean() > 0.5 and abs(decibels(usual)) >= _SAME_LEVEL_DB else 1.0


def follow(ours: Array, theirs: Array, parts: list[slice]) -> tuple[list[Match], Array]:
    """A match for each part of `ours`, and what is left of `theirs` after the last."""
    matches: list[Match] = []
    offset = misses = used = 0  # Nothing before `used` is matched twice, however often a tune repeats.
    for part in parts:
        wanted = ours[part]
        match = _compare(wanted, theirs, part.start + offset)
        if match.audible and misses < _MOST_MISSES:
            expected, reach = part.start + offset, _REACH * parts[0].stop
            start = _find(wanted, theirs, expected, max(used, expected - reach), expected + reach)
            moved = _compare(wanted, theirs, start, slip=start - expected)
            if not moved.audible:
                match = moved
                for earlier in range(len(matches) - misses, len(matches)):
                    if parts[earlier].start + offset >= start:  # It was compared with what follows a cut.
                        matches[earlier] = Match(theirs[:0], audible=True)
        offset += match.slip
        if match.audible:
            misses += 1
        else:
            misses, used = 0, part.stop + offset
        matches.append(match)
    return matches, theirs[max(0, len(ours) + offset) :]


def _compare(wanted: Array, theirs: Array, start: int, slip: int = 0) -> Match:
    found = theirs[start : start + len(wanted)]
    missing = len(wanted) - len(found)
    if not len(found):
        return Match(found, audible=True)
    difference = np.pad(found, ((0, missing), (0, 0))) - wanted
    loudest = max(map(level, np.array_split(difference, _PARTS)))
    audible = loudest > max(_AUDIBLE_SHARE * level(wanted), _QUIETEST)
    return Match(found, slip, audible, faint=not audible and float(np.abs(difference).max()) > _ROUNDING)


def _find(wanted: Array, theirs: Array, expected: int, first: int, last: int) -> int:
    """The start from `first` to `last` with the least squared difference; of equals, the nearest to `expected`."""
    from scipy.fft import irfft, next_fast_len, rfft

    sought, around = mono(wanted).astype(float), mono(theirs[first : last + len(wanted)]).astype(float)
    if len(around) < len(sought) or level(sought) <= _QUIETEST:  # Silence would be found in any pause.
        return expected
    points = next_fast_len(len(around), real=True)
    products = irfft(rfft(around, points) * rfft(sought, points).conj(), points)[: len(around) - len(sought) + 1]
    energy = np.concatenate([[0], np.cumsum(around**2)])
    errors = energy[len(sought) :] - energy[: -len(sought)] - 2 * products
    best = first + np.flatnonzero(errors <= errors.min() + 1e-6 * np.dot(sought, sought))
    return int(best[np.abs(best - expected).argmin()])
