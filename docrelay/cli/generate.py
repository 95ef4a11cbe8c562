"""Write a dataset of fresh tasks, each edit with its exact result. No model is used."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--count", type=int, required=True, metavar="N", help="environments to write; the domains take turns")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same bytes (default: 0)")
    add("--output", type=Path, required=True, metavar="FILE", help="a new .jsonl file")
    add(
        "--domains",
        "--domain",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="only these domains (default: all that can be generated)",
    )
    add("--tokens", type=int, default=3000, metavar="T", help="each document's size, 1000 to 20000 (default: 3000)")


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.generate import generate

    path = generate(flags.count, flags.seed, flags.output, domains=flags.domains, tokens=flags.tokens)
    print(f"Wrote {flags.count:,} program-generated environments to {path}. Next:")
    print(f"  docrelay relay --input_path {path} --model_names MODEL")
    return 0
