"""Score predictions against their seeds: rows with `sample_id` and either `files` or `reply`."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_client_flags, add_dataset_flags, add_scoring_flags, options_from
from docrelay.engine.options import ServiceOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--predictions", type=Path, required=True, metavar="FILE", help="JSON Lines, or one JSON array")
    add("--output", type=Path, metavar="FILE", help="where to write each row with its evaluation, as JSON Lines")
    add_dataset_flags(parser)
    add_scoring_flags(parser)
    add_client_flags(parser)


def run(flags: argparse.Namespace) -> int:
    import os
    import sys
    from concurrent.futures import ThreadPoolExecutor

    from docrelay.core.errors import InputError
    from docrelay.core.jsonl import encode_line
    from docrelay.core.terminal import printable
    from docrelay.dataset.loading import load_dataset
    from docrelay.engine.services import Services
    from docrelay.grading.predictions import Tally, read_predictions, score_prediction

    inputs = [path.resolve() for path in (flags.predictions, Path(flags.input_path))]
    if flags.output and flags.output.resolve() in inputs:
        raise InputError(f"--output would overwrite {flags.output}, which is an input")
    with Services(options_from(flags, ServiceOptions), folder=None) as services:
        grader, tally = services.grader, Tally()
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(grader.warm_up)
            environments = load_dataset(flags.input_path, flags.dataset_revision).environments
        predictions = read_predictions(flags.predictions)
        services.check_clients()
        if flags.output:
            flags.output.parent.mkdir(parents=True, exist_ok=True)
        with Path(flags.output or os.devnull).open("wb") as output:
            for place, prediction in predictions:
                row = score_prediction(prediction, environments, grader)
                output.write(encode_line(row))
                if "score" in row["evaluation"]:
                    tally.add(environments[row["sample_id"]].sample_type, row["evaluation"])
                else:
                    tally.unscored += 1
                    print(printable(f"{place}: {row['evaluation']['detailed_error']}"), file=sys.stderr)
    print(tally.table())
    return 1 if tally.unscored else 0
