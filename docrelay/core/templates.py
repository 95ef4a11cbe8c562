"""Prompt templates: plain text with `[[NAME]]` placeholders."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from docrelay.core.errors import InputError

# Found by path, not by import, which a user's own prompts.py would capture.
BUNDLED = Path(__file__).parents[2] / "prompts"
PLACEHOLDER = re.compile(r"\[\[(\w+)\]\]")


@cache
def load_template(name: str, folder: Path | None = None) -> str:
    """The template in `folder` if it has one of that name, else the bundled one."""
    path = folder / f"{name}.txt" if folder and (folder / f"{name}.txt").exists() else BUNDLED / f"{name}.txt"
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason})") from None


def fill(template: str, values: Mapping[str, object]) -> str:
    """One pass, so that a document that holds a placeholder stays as it is."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), template)
