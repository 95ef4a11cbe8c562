"""Where a picture differs from the seed, on a grid."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from domains.media._shared import Array

GRID = 8
# In levels of 255, on any channel. A spot is averaged over 3 by 3 pixels, which evens out compression and dithering.
_VISIBLE_IN_A_SPOT = 12
_VISIBLE_OVERALL = 4


class Region(NamedTuple):
    name: str
    rows: slice
    columns: slice

    @property
    def place(self) -> str:
        return f"x {self.columns.start}-{self.columns.stop}, y {self.rows.start}-{self.rows.stop}"

    def of(self, pixels: Array) -> Array:
        """What is under a wholly transparent pixel cannot be seen, and encoders do not keep it."""
        part = pixels[self.rows, self.columns]
        return np.where(part[..., 3:] == 0, 0, part)


def regions(width: int, height: int) -> Iterator[Region]:
    for row, rows in enumerate(_cuts(height), 1):
        for column, columns in enumerate(_cuts(width), 1):
            yield Region(f"row {row}, column {column}", rows, columns)


def mean_colour(pixels: Array) -> str:
    """As CSS spells it, with the opacity only where that is not full."""
    channels = np.rint(pixels.mean(axis=(0, 1))).astype(np.uint8)
    return "#" + bytes(channels[:3] if channels[3] == 255 else channels).hex()


def visible_change(ours: Array, theirs: Array) -> float:
    """The share of the pixels that look different."""
    from scipy.ndimage import uniform_filter

    difference = theirs.astype(np.float32) - ours
    if np.abs(difference.mean(axis=(0, 1))).max() >= _VISIBLE_OVERALL:
        return float((np.abs(difference).max(axis=2) >= _VISIBLE_OVERALL).mean())
    spots = np.abs(uniform_filter(difference, (3, 3, 1))).max(axis=2) >= _VISIBLE_IN_A_SPOT
    # A fine pattern that is shifted or blurred averages out, but single pixels are then far off.
    pixels = np.abs(difference).max(axis=2) >= 9 * _VISIBLE_IN_A_SPOT
    return float((spots | pixels).mean())


def _cuts(length: int) -> list[slice]:
    parts = min(GRID, length)
    return [slice(start, stop) for start, stop in pairwise(length * n // parts for n in range(parts + 1))]
