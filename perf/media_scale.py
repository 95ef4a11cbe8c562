"""A camera's photograph and a song, each with one small fault and each altered throughout."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from perf import Figure
from perf.comparing import compare_alone

_RATE, _SECONDS = 44_100, 300


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _write_photographs(folder)
        _write_songs(folder)
        for title, domain, seed, candidate in (
            ("A photograph of 12 megapixels, blotted", "image", "seed.png", "blotted.png"),
            ("The same, saved as JPEG", "image", "seed.png", "lossy.jpg"),
            ("Five minutes of stereo, with a dropout", "audio", "seed.wav", "dropout.wav"),
            ("The same, played backwards", "audio", "seed.wav", "backwards.wav"),
        ):
            seconds, megabytes, entries = compare_alone(domain, folder / seed, folder / candidate)
            yield f"{title}: CPU time", seconds, 0, "s"
            yield f"{title}: peak memory", megabytes, 0, "MB"
            yield f"{title}: damage entries", entries, 0, ""


def _write_photographs(folder: Path) -> None:
    coarse = np.random.default_rng(0).integers(0, 256, (150, 200, 3), dtype=np.uint8)
    photograph = Image.fromarray(coarse).resize((4000, 3000), Image.Resampling.BICUBIC)
    photograph.save(folder / "seed.png", compress_level=1)
    photograph.save(folder / "lossy.jpg", quality=90)
    photograph.paste("black", (1100, 800, 1200, 900))
    photograph.save(folder / "blotted.png", compress_level=1)


def _write_songs(folder: Path) -> None:
    dice = np.random.default_rng(0)
    pitches = np.repeat(dice.uniform(100, 1000, (2 * _SECONDS, 2)), _RATE // 2, axis=0)
    song = 0.4 * np.sin(2 * np.pi * np.cumsum(pitches, axis=0) / _RATE)
    soundfile.write(folder / "seed.wav", song, _RATE)
    soundfile.write(folder / "backwards.wav", song[::-1], _RATE)
    song[61 * _RATE : 62 * _RATE] = 0
    soundfile.write(folder / "dropout.wav", song, _RATE)
