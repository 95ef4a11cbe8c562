"""Text in an unknown encoding: its lines are compared as bytes, so that no guess can hide a change."""

import codecs
import re

from docrelay.scoring import BinaryFiles, Document, Domain

_LINE_END = re.compile(rb"\r\0\n\0|\n\0|\r\n?|\n")


def _parse(files: BinaryFiles, document: Document) -> None:
    for _, data in document.each_file(files):
        for number, line in enumerate(_LINE_END.split(data.removeprefix(codecs.BOM_UTF8)), 1):
            if line.strip():
                # Bytes that are no UTF-8 show as `\xe9`, so those four characters, if written out, must show otherwise.
                text = line.rstrip().replace(b"\\x", b"\\x5cx").decode(errors="backslashreplace")
                document.add("line", "", {"text": text}, number)


BYTE_LINES = Domain(
    title="Lines of bytes",
    about="Text that is not UTF-8.",
    reads=("*",),
    lists={"line": "its bytes"},
    ordered=("line",),
    parse=_parse,
    binary=True,
    scored_by="Fidelity.",
)
