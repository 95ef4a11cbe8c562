"""Show the domains, and the environments of a dataset."""

import argparse

from docrelay.cli.flags import add_dataset_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", choices=("domains", "environments"), help="(default: both)")
    add_dataset_flags(parser, default="starter")


def run(flags: argparse.Namespace) -> int:
    from docrelay.core.terminal import plain_table
    from docrelay.dataset.loading import load_dataset
    from docrelay.dataset.registry import category_of, domain_names, get_domain

    tables = []
    if flags.what != "environments":
        rows = [[n, category_of(n), get_domain(n).title, " ".join(get_domain(n).typical)] for n in domain_names()]
        tables.append(plain_table(["domain", "category", "format", "known by"], rows, text_columns=range(4)))
    if flags.what != "domains":
        rows = [
            [
                *(environment.sample_id, environment.sample_type, str(len(environment.edits))),
                *(str(environment.metadata.get(key) or "-") for key in ("context_license", "origin")),
                environment.sample_name or "",
            ]
            for environment in load_dataset(flags.input_path, flags.dataset_revision).environments.values()
        ]
        header = ["environment", "domain", "edits", "licence", "origin", "title"]
        tables.append(plain_table(header, rows, text_columns=(0, 1, 3, 4, 5)))
    print("\n\n".join(tables))
    return 0
