"""Whether an edit was made at all. A round trip cannot tell a perfect editor from one that does nothing."""

from docrelay.core.files import AnyFiles, Files, binary_files, text_files
from docrelay.scoring.similarity import indel


def edit_size(before: Files, after: Files) -> float:
    """The share of lines changed."""
    return round(1 - indel(_lines(before), _lines(after)), 4)


def is_shortcut(before: AnyFiles, after: AnyFiles) -> bool:
    """Whether every input file is still there whole, whitespace aside, in some file of the output."""
    binary_inputs, binary_outputs = binary_files(before).values(), binary_files(after).values()
    if not all(any(data in output for output in binary_outputs) for data in binary_inputs):
        return False
    inputs = [_solid(text) for text in text_files(before).values()]
    if not any(inputs):
        return bool(binary_inputs)
    texts = [*text_files(after).values(), *(data.decode(errors="replace") for data in binary_outputs)]
    output = " ".join(map(_solid, texts))  # A text cut into consecutive parts is no longer whole.
    return all(text in output for text in inputs)


def _lines(files: Files) -> list[str]:
    return [line for name in sorted(files) for line in files[name].removeprefix("\ufeff").splitlines()]


def _solid(text: str) -> str:
    return "".join(text.replace("\ufeff", "").split())
