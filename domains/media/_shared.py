"""What pictures and recordings have in common: pairing files, and the measures that both formulas use."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docrelay.core.errors import the_extra
from docrelay.scoring import BinaryFiles, Document, ParseError, Record, Unscorable

Array = NDArray[Any]
TAG = "tag"
FAINTLY_ALTERED = "faintly altered"
_WINDOW = 7
_VALUES_AT_ONCE = 200_000


def require(module: str, domain: str) -> None:
    try:
        import_module(module)
    except (ImportError, OSError):
        raise Unscorable(f"{domain} needs {the_extra('media')}") from None


def read_each(files: BinaryFiles, document: Document, read: Callable[[str, bytes, Document], None]) -> None:
    """A file that cannot be read is a fault, unless it is true of them all."""
    faults = []
    for name, data in document.each_file(files):
        try:
            read(name, data, document)
        except ParseError as error:
            faults.append(f"{name} {error}")
            document.problem(faults[-1])
    if faults and len(faults) == len(files):
        raise ParseError(faults[0])


def paired_files(seed: list[Record], candidate: list[Record]) -> list[tuple[Record, Record]]:
    """Files of the same name, then the rest in order. Each of the candidate's takes its partner's key."""
    by_name = {record.key: record for record in candidate}
    names = {record.key for record in seed}
    others = (record for record in candidate if record.key not in names)
    partners = [(ours, by_name.get(ours.key) or next(others, None)) for ours in seed]
    pairs = [(ours, theirs) for ours, theirs in partners if theirs]
    for ours, theirs in pairs:
        theirs.key = ours.key
    return pairs


def add_tags(document: Document, owner: Record) -> None:
    for name, value in owner.data.tags.items():
        document.add(TAG, f"{owner.key}: {name}", {"value": value}, label=name, file=owner.file)


def scored_pair(seed: list[Record], candidate: list[Record]) -> tuple[Any, Any] | None:
    """The content of the seed's first file, and of its partner or else the candidate's first."""
    if not seed or not candidate:
        return None
    partner = next((record for record in candidate if record.key == seed[0].key), candidate[0])
    return seed[0].data, partner.data


def structural_similarity(ours: Array, theirs: Array, value_range: float) -> float:
    """The mean SSIM of two planes, over every whole window of 7 by 7, with sample variances."""
    from scipy.ndimage import uniform_filter

    side = min(_WINDOW, *ours.shape)
    window = side if side % 2 else side - 1
    margin, correction = window // 2, window**2 / max(1, window**2 - 1)
    c1, c2 = (0.01 * value_range) ** 2, (0.03 * value_range) ** 2

    def local_mean(values: Array) -> Array:
        means: Array = uniform_filter(values, window)
        return means[margin : means.shape[0] - margin, margin : means.shape[1] - margin]

    total, count = 0.0, 0
    for rows in strips(len(ours) - 2 * margin, ours.shape[1]):
        x, y = (plane[rows.start : rows.stop + 2 * margin].astype(float) for plane in (ours, theirs))
        windows = (x.shape[0] - 2 * margin) * (x.shape[1] - 2 * margin)
        count += windows
        if np.array_equal(x, y):
            total += windows
            continue
        mean_x, mean_y = local_mean(x), local_mean(y)
        variances = correction * (local_mean(x * x + y * y) - mean_x**2 - mean_y**2)
        covariance = correction * (local_mean(x * y) - mean_x * mean_y)
        similarity = (2 * mean_x * mean_y + c1) * (2 * covariance + c2)
        similarity /= (mean_x**2 + mean_y**2 + c1) * (variances + c2)
        total += float(similarity.sum())
    return total / count


def correlation(ours: Array, theirs: Array) -> float:
    """Pearson's, and at least 0. Where one side is constant, it is 1 if both are equal and else 0."""
    if np.ptp(ours) == 0 or np.ptp(theirs) == 0:
        return float(np.array_equal(ours, theirs))
    return max(0.0, float(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]))


def closeness(ours: Array, theirs: Array, full_scale: float) -> float:
    """1 - 2.5 x the root mean square difference, and at least 0."""
    squares = 0.0
    for rows in strips(len(ours), ours[0].size):
        squares += float(np.square(ours[rows].astype(float) - theirs[rows]).sum())
    return max(0.0, 1 - 2.5 * float(np.sqrt(squares / ours.size)) / full_scale)


def strips(rows: int, values_a_row: int) -> Iterator[slice]:
    """Parts of a large array, so that no copy of the whole is made in floating point."""
    step = max(1, _VALUES_AT_ONCE // values_a_row)
    for start in range(0, rows, step):
        yield slice(start, min(rows, start + step))
