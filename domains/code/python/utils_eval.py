"""Stands in for the helper that released tests import and that was never published."""

from collections.abc import Mapping
from math import fsum, isclose
from numbers import Integral, Real
from typing import Any


def deep_compare_objects(reference: Any, generated: Any) -> dict[str, Any]:
    score = _agreement(reference, generated)
    return {"score": score, "exact_match": score == 1}


def _agreement(a: Any, b: Any) -> float:
    """Averaged level by level, with members paired by name and items by position."""
    a, b = (value.tolist() if hasattr(value, "tolist") else value for value in (a, b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        names = {*a, *b}
        return fsum(_agreement(a[name], b[name]) for name in a if name in b) / len(names) if names else 1.0
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return fsum(map(_agreement, a, b)) / max(len(a), len(b)) if a or b else 1.0
    if isinstance(a, Real) and isinstance(b, Real) and not (isinstance(a, Integral) and isinstance(b, Integral)):
        # Summing in another order moves the last digits. NaN is not equal to itself.
        return float(isclose(a, b, rel_tol=1e-9, abs_tol=1e-12) or (a != a and b != b))
    return float(a == b)
