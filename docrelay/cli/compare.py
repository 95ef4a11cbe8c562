"""Compare two models on the relays they share: the difference in RS@k with its interval, overall and by domain."""

import argparse
from pathlib import Path

from docrelay.cli.report import FORMATS, emit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("first", metavar="A", help="a model, as docrelay report names it")
    add("second", metavar="B", help="the model whose score is subtracted")
    add("--format", choices=FORMATS, default="terminal")
    add("--k", type=int, help="compare after this many steps (default: where the shorter run ends)")
    add("--output", type=Path, metavar="FILE")


def run(flags: argparse.Namespace) -> int:
    import pandas as pd

    from docrelay.api.tables import open_contents
    from docrelay.report.formats import as_csv, as_json, for_people

    contents = open_contents(flags.folders, None, flags.k)
    tables = contents.paired(flags.first, flags.second)
    if flags.format == "json":
        text = as_json(tables, A=flags.first, B=flags.second)
    elif flags.format == "csv":
        overall, parts = (table.frame for table in tables)
        rows = pd.concat([overall.assign(**{"category" if contents.suites else "domain": "(all)"}), parts])[
            parts.columns
        ]
        text = as_csv(rows.assign(model_A=flags.first, model_B=flags.second))
    else:
        text = for_people(tables, flags.format)
    emit(text, flags.output)
    return 0
