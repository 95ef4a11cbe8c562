"""The tables of a report, from Python."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from docrelay.core.errors import InputError
from docrelay.dataset.loading import load_dataset
from docrelay.dataset.registry import category_of
from docrelay.report.analysis import Analysis
from docrelay.report.contents import Contents
from docrelay.report.runs import load_runs
from docrelay.report.suites.runs import is_suite_folder, load_suite_runs
from docrelay.report.tables.catalog import frames


def tables(
    *folders: str | Path, input_path: str | Path | None = None, k: int | None = None, reveal: bool = False
) -> dict[str, pd.DataFrame]:
    """The tables of `docrelay report` by name, and under `steps` a row for every step.

    `input_path` is the dataset, for folders that do not store their environments. `k` reads the runs at that step.
    A suite's folder has tables of its own, and `reveal` adds what gives its answers away.
    """
    return frames(open_contents(folders, input_path, k, reveal=reveal).all_tables())


def compare_models(
    folders: str | Path | Iterable[str | Path], first: str, second: str, *, k: int | None = None
) -> dict[str, pd.DataFrame]:
    """RS@k of `first` minus that of `second`, paired relay by relay: the tables `overall` and `domains`.

    This is `docrelay compare`. `folders` is a results folder, or several. For a suite, the tables are `overall` and
    `categories`.
    """
    return frames(
        open_contents([folders] if isinstance(folders, str | Path) else folders, None, k).paired(first, second)
    )


def open_contents(
    folders: Iterable[str | Path],
    input_path: str | Path | None,
    k: int | None,
    revision: str | None = None,
    *,
    reveal: bool = False,
) -> Contents:
    paths = [Path(folder) for folder in folders]
    of_suites = [path for path in paths if is_suite_folder(path)]
    of_relays = [path for path in paths if path not in of_suites]
    if of_suites and not of_relays and k is not None:
        raise InputError("--k is a step of a relay, and these folders hold none")
    relays = open_analysis(of_relays, input_path, k, revision) if of_relays or not of_suites else None
    return Contents(relays, load_suite_runs(of_suites, reveal=reveal))


def open_analysis(
    folders: Iterable[str | Path], input_path: str | Path | None, k: int | None, revision: str | None = None
) -> Analysis:
    if not (runs := load_runs(map(Path, folders))):
        raise InputError("name at least one results folder")
    return Analysis(runs, category_of, load_dataset(input_path, revision).environments if input_path else {}, k)
