"""Score predictions against their seeds: rows with `sample_id` and either `files` or `reply`."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_client_flags, add_dataset_flags, add_scoring_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--predictions", type=Path, required=True, metavar="FILE", help="JSON Lines, or one JSON array")
    add("--output", type=Path, metavar="FILE", help="where to write each row with its evaluation, as JSON Lines")
    add_dataset_flags(parser)
    add_scoring_flags(parser)
    add_client_flags(parser)


def run(options: argparse.Namespace) -> int:
    import os
    import sys
    from concurrent.futures import ThreadPoolExecutor

    from docrelay.core.errors import InputError
    from docrelay.core.jsonl import encode_line
    from docrelay.core.terminal import printable
    from docrelay.dataset.loading import load_dataset
    from docrelay.engine.services import Services
    from docrelay.grading.grader import start_worker
    from docrelay.grading.predictions import Tally, read_predictions, score_prediction

    inputs = [path.resolve() for path in (options.predictions, Path(options.input_path))]
    if options.output and options.output.resolve() in inputs:
        raise InputError(f"--output would overwrite {options.output}, which is an input")
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(start_worker)
        environments = load_dataset(options.input_path, options.dataset_revision).environments
    predictions, tally = read_predictions(options.predictions), Tally()
    if options.output:
        options.output.parent.mkdir(parents=True, exist_ok=True)
    with Services(options, folder=None) as services, Path(options.output or os.devnull).open("wb") as output:
        grader = services.grader
        services.check_clients()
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
