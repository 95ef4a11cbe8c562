"""Have a judge say, for a seeded sample of steps, whether the edit was really carried out."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_client_flags, add_dataset_flags, dataset_from, option_flags, options_from
from docrelay.cli.process import gentle_signals
from docrelay.relay.options import AuditOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--judge_model", required=True, metavar="NAME")
    add_option = option_flags(parser, AuditOptions)
    add_option("--num_steps", type=int, metavar="N", help="steps for each model")
    add_option("--seed", type=int, help="fixes the sample")
    add_option("--num_workers", type=int, metavar="N", help="calls in flight")
    add_dataset_flags(parser, default=None)
    add_client_flags(parser)


def run(flags: argparse.Namespace) -> int:
    import sys
    from collections import Counter

    from docrelay.core.terminal import plain_table, printable
    from docrelay.relay.audit import audit
    from docrelay.results.audit_verdicts import VERDICTS
    from docrelay.results.folder import ResultsFolder

    with gentle_signals():
        verdicts, outages = audit(ResultsFolder(flags.folder), options_from(flags, AuditOptions), dataset_from(flags))
    counts = Counter((row["model_name"], row["verdict"]) for row in verdicts)
    models = sorted({model for model, _ in counts})
    print(plain_table(["model", *VERDICTS], [[m, *(str(counts[m, verdict]) for verdict in VERDICTS)] for m in models]))
    print(f"Model-labelled by {flags.judge_model}.")
    if outages:
        print(
            printable(f"{len(outages)} steps have no verdict ({outages[0]}). Run it again for them."), file=sys.stderr
        )
    return int(bool(outages))
