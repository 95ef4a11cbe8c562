"""Report what one or more results folders hold: RS@k with intervals, what was harmed, by which edits, at what cost."""

import argparse
import sys
from pathlib import Path

from docrelay.cli.flags import add_dataset_flags
from docrelay.core.errors import InputError, unknown_name

FORMATS = ("terminal", "markdown", "csv", "json", "latex")
REVEAL = "also show what gives a suite's answers away; do not share the result"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--format", choices=FORMATS, default="terminal")
    add("--tables", nargs="+", metavar="NAME", help="only these tables, in full, such as domains, edits or steps")
    add("--k", type=int, help="read the runs after this many steps (default: where each ends)")
    add("--output", type=Path, metavar="PATH", help="a file to write; for csv, a folder with a file for each table")
    add("--figures", type=Path, metavar="DIR", help="also write figures for a paper there, as PDF, SVG and PNG")
    add("--reveal", action="store_true", help=REVEAL)
    add_dataset_flags(parser, default=None)


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.tables import open_contents
    from docrelay.report.formats import as_csv, as_json, for_people
    from docrelay.report.tables.catalog import frames

    contents = open_contents(flags.folders, flags.input_path, flags.k, flags.dataset_revision, reveal=flags.reveal)
    chosen = contents.for_a_paper() if flags.format == "latex" else contents.tables
    if flags.tables:
        offered = contents.all_tables()
        known = {table.name for table in offered}
        if unknown := [name for name in flags.tables if name not in known]:
            raise unknown_name("table", unknown[0], known)
        chosen = [table for name in dict.fromkeys(flags.tables) for table in offered if table.name == name]
    if flags.figures:
        from docrelay.report.figures.writing import write_figures

        for path in write_figures(contents, flags.figures):
            print(path, file=sys.stderr)
    if flags.format == "json":
        emit(as_json(chosen, **contents.headline()), flags.output)
    elif flags.format != "csv":
        emit(for_people(chosen, flags.format, whole=bool(flags.tables)), flags.output)
    elif flags.output:
        for name, frame in frames(chosen).items():
            emit(as_csv(frame), flags.output / f"{name}.csv")
    elif len(set(flags.tables or ())) > 1:
        raise InputError("a CSV file holds one table; name one with --tables, or a folder for them all with --output")
    else:
        usual = "curves" if contents.relays else "ranking"
        emit(as_csv(frames(chosen)[flags.tables[0] if flags.tables else usual]), None)
    return 0


def emit(text: str, path: Path | None) -> None:
    if path is None:
        sys.stdout.write(text.replace("\r\n", "\n"))
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
    print(path)
