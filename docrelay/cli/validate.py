"""Check environments, with no model: their graph, names, wording and size, their seed, and the controls."""

import argparse

from docrelay.cli.flags import add_dataset_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_flags(parser)
    parser.add_argument("--sample_id", nargs="+", metavar="ID", help="only these environments")
    parser.add_argument("--unsafe_no_sandbox", action="store_true", help="run an environment's tests with your rights")


def run(flags: argparse.Namespace) -> int:
    from concurrent.futures import ThreadPoolExecutor
    from contextlib import closing

    from docrelay.core.errors import unknown_name
    from docrelay.core.terminal import printable
    from docrelay.core.tokens import token_counter
    from docrelay.dataset.loading import load_dataset
    from docrelay.grading.grader import Grader
    from docrelay.relay.validate import validate

    dataset, counter = load_dataset(flags.input_path, flags.dataset_revision, tolerant=True), token_counter()
    for broken in dataset.broken:
        print(printable(f"error: {broken}. Mend the row so that it loads."))
    if unknown := [name for name in flags.sample_id or [] if name not in dataset.environments]:
        raise unknown_name("sample_id", unknown[0], dataset.environments)
    chosen = [dataset.environments[name] for name in flags.sample_id or dataset.environments]
    failed, pieces_of_advice = len(dataset.broken), 0
    with closing(Grader(unsafe_no_sandbox=flags.unsafe_no_sandbox)) as grader, ThreadPoolExecutor(4) as pool:
        for headline, findings in pool.map(lambda environment: validate(environment, grader, counter), chosen):
            errors = sum(finding.is_error for finding in findings)
            failed, pieces_of_advice = failed + bool(errors), pieces_of_advice + len(findings) - errors
            print(printable(f"{'FAIL' if errors else 'ok':5}{headline}"))
            for is_error, what, mend in findings:
                print(printable(f"     {'error' if is_error else 'advice'}: {what}: {mend}"))
    total = len(chosen) + len(dataset.broken)
    print(f"{total - failed} of {total} pass, with {pieces_of_advice} pieces of advice. Tokens: {counter.method}.")
    return int(failed > 0)
