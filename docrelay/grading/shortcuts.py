"""Whether an edit was made at all. A round trip cannot tell a perfect editor from one that does nothing."""

from docrelay.core.files import Files
from docrelay.scoring.similarity import indel


def edit_size(before: Files, after: Files) -> float:
    """The share of lines changed."""
    return round(1 - indel(_lines(before), _lines(after)), 4)


def is_shortcut(before: Files, after: Files) -> bool:
    """Whether every input file is still there whole, whitespace aside, in some file of the output."""
    output = " ".join(map(_solid, after.values()))  # A text cut into consecutive parts is no longer whole.
    inputs = [_solid(text) for text in before.values()]
    return any(inputs) and all(text in output for text in inputs)


def _lines(files: Files) -> list[str]:
    return [line for name in sorted(files) for line in files[name].removeprefix("\ufeff").splitlines()]


def _solid(text: str) -> str:
    return "".join(text.replace("\ufeff", "").split())
