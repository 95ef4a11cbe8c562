"""The tables of a report, from Python."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from docrelay.core.errors import InputError
from docrelay.dataset.loading import load_dataset
from docrelay.dataset.registry import category_of
from docrelay.report.analysis import Analysis
from docrelay.report.runs import load_runs
from docrelay.report.tables.catalog import build_tables, frames, steps_table
from docrelay.report.tables.paired import paired_tables


def tables(*folders: str | Path, input_path: str | Path | None = None, k: int | None = None) -> dict[str, pd.DataFrame]:
    """The tables of `docrelay report` by name, and under `steps` a row for every step.

    `input_path` is the dataset, for folders that do not store their environments. `k` reads the runs at that step.
    """
    analysis = open_analysis(folders, input_path, k)
    return frames([*build_tables(analysis), steps_table(analysis)])


def compare_models(
    folders: str | Path | Iterable[str | Path], first: str, second: str, *, k: int | None = None
) -> dict[str, pd.DataFrame]:
    """RS@k of `first` minus that of `second`, paired relay by relay: the tables `overall` and `domains`.

    This is `docrelay compare`. `folders` is a results folder, or several.
    """
    analysis = open_analysis([folders] if isinstance(folders, str | Path) else folders, None, k)
    return frames(paired_tables(analysis, first, second))


def open_analysis(
    folders: Iterable[str | Path], input_path: str | Path | None, k: int | None, revision: str | None = None
) -> Analysis:
    if not (runs := load_runs(map(Path, folders))):
        raise InputError("name at least one results folder")
    return Analysis(runs, category_of, load_dataset(input_path, revision).environments if input_path else {}, k)
