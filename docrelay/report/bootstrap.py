"""95% intervals by a seeded bootstrap. Relays of one environment are not independent, so environments are drawn."""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RESAMPLES = 2_000


def interval(rows: pd.DataFrame, column: str = "score") -> dict[str, float | None]:
    """`low` and `high` for the mean of a column. One environment tells nothing of the spread, and gives `None`."""
    samples, places = np.unique(rows["sample_id"].to_numpy(), return_inverse=True)
    if len(samples) < 2:
        return {"low": None, "high": None}
    draws = _draws(len(samples))
    sums, counts = np.bincount(places, rows[column].to_numpy()), np.bincount(places)
    low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    return {"low": float(low), "high": float(high)}


@lru_cache(maxsize=8)
def _draws(size: int) -> NDArray[np.int32]:
    # Unlike a Generator's, the stream of RandomState is the same in every version of numpy.
    return np.random.RandomState(0).randint(size, size=(RESAMPLES, size), dtype=np.int32)
