"""Similarity matrices for fields that are not text."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value", bound=Hashable)


def on_values(
    value: Callable[[Item], Value],
    similarity: Callable[[Value, Value], float],
    seed: Sequence[Item],
    candidate: Sequence[Item],
) -> Any:
    """Prices and marks repeat, so each pair of distinct values is compared once."""
    import numpy as np

    ours: dict[Value, int] = {}
    theirs: dict[Value, int] = {}
    rows = [ours.setdefault(value(item), len(ours)) for item in seed]
    columns = [theirs.setdefault(value(item), len(theirs)) for item in candidate]
    return np.array([[similarity(a, b) for b in theirs] for a in ours])[np.ix_(rows, columns)]
