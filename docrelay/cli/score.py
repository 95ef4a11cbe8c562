"""Score predictions against their seeds."""

import argparse
import time
from contextlib import closing
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--input_path", required=True)
    parser.add_argument("--predictions", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)


def run(options: argparse.Namespace) -> int:
    from docrelay.cli.scorer import Scorer
    from docrelay.dataset.loading import load_dataset
    from docrelay.errors import InputError, ScorerFailure
    from docrelay.jsonl import decode_object, encode_line, numbered_lines

    environments = load_dataset(options.input_path).environments
    with closing(Scorer()) as scorer, options.output.open("wb") as output:
        for _, line in numbered_lines(options.predictions):
            row = decode_object(line)
            environment, started = environments[row["sample_id"]], time.perf_counter()
            try:
                evaluation = scorer.evaluate(environment, row.pop("files"), environment.start.state_id)
            except (InputError, ScorerFailure) as error:
                evaluation = {"error": "scorer_error", "detailed_error": str(error)}
            output.write(encode_line(row | {"evaluation": evaluation, "seconds": time.perf_counter() - started}))
    return 0
