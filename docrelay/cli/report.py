"""Report what one or more results folders hold."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--format", choices=("terminal", "json"), default="terminal")


def run(options: argparse.Namespace) -> int:
    from docrelay.report.headline import curve, headline
    from docrelay.report.runs import load_runs

    if options.format == "terminal":
        print("\n\n".join(map(headline, options.folders)))
        return 0
    models = {}
    for each in load_runs(options.folders):
        points = {k: point for k, point in curve(each).items() if point.counted}
        models[each.name] = {
            "rs": {k: point.rs for k, point in points.items()},
            "rs_no_shortcuts": {k: point.rs_no_shortcuts for k, point in points.items()},
            "simulated": each.simulated,
        }
    print(json.dumps({"models": models}, indent=1))
    return 0
