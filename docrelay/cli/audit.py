"""Have a judge say, for a seeded sample of steps, whether the edit was really carried out."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_client_flags, add_dataset_flags, at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--judge_model", required=True, metavar="NAME")
    add("--num_steps", type=at_least(int, 1), default=50, metavar="N", help="steps for each model (default: 50)")
    add("--seed", type=int, default=0, help="fixes the sample (default: 0)")
    add("--num_workers", type=at_least(int, 1), default=5, metavar="N", help="calls in flight (default: 5)")
    add_dataset_flags(parser, default=None)
    add_client_flags(parser)


def run(options: argparse.Namespace) -> int:
    import sys
    from collections import Counter

    from docrelay.core.terminal import plain_table, printable
    from docrelay.relay.audit import VERDICTS, audit
    from docrelay.results.folder import ResultsFolder

    verdicts, outages = audit(ResultsFolder(options.folder), options)
    counts = Counter((row["model_name"], row["verdict"]) for row in verdicts)
    models = sorted({model for model, _ in counts})
    print(plain_table(["model", *VERDICTS], [[m, *(str(counts[m, verdict]) for verdict in VERDICTS)] for m in models]))
    print(f"Model-labelled by {options.judge_model}.")
    if outages:
        print(
            printable(f"{len(outages)} steps have no verdict ({outages[0]}). Run it again for them."), file=sys.stderr
        )
    return int(bool(outages))
