"""Generating a dataset from Python."""

from collections.abc import Sequence
from pathlib import Path

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import encode_line
from docrelay.relay.generate.tasks import generate_rows


def generate(
    count: int, seed: int, output: str | Path, *, domains: Sequence[str] | None = None, tokens: int = 3000
) -> Path:
    """Write `count` program-generated environments to a new JSONL file, and return its path.

    Each has a seed document of about `tokens` tokens, distractors, and the exact result of every edit. The same
    arguments give the same bytes.
    """
    rows = generate_rows(count, seed, [domains] if isinstance(domains, str) else domains, tokens)
    path = Path(output)
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"the output must be a .jsonl file, not {path}; `docrelay export` turns one into a folder")
    if path.exists():
        raise InputError(f"{path} exists already, so nothing was written")
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, map(encode_line, rows))
    return path
