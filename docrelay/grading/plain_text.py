"""A document as lines of text for a model to read, each after its place. It runs in a scoring worker."""

import io
import zipfile
from collections.abc import Iterator
from importlib.util import find_spec
from posixpath import splitext
from typing import Literal, NamedTuple

from docrelay.core.errors import InputError, the_extra
from docrelay.dataset.registry import get_domain
from docrelay.grading.detect import typical_domain
from docrelay.scoring import Document, ParseError, Record

PDF_HINT = the_extra("pdf")
_OFFICE = ("docx", "xlsx", "pptx")
_MOST_BYTES, _MOST_UNZIPPED = 32 << 20, 128 << 20
_WRITTEN_KINDS = ("paragraph", "cell", "header", "footer", "footnote", "endnote", "note", "comment", "shape")


class Reading(NamedTuple):
    """An invalid file's `text` is the cause."""

    status: Literal["readable", "empty", "missing", "invalid"]
    text: str = ""


def can_read_pdf() -> bool:
    return all(find_spec(module) for module in ("pypdfium2", "PIL"))


def extension(name: str) -> str:
    return splitext(name)[1].lower()


def read_as_text(name: str, data: bytes) -> Reading:
    """Word, Excel, PowerPoint and PDF files by their names. Anything else must be UTF-8."""
    if len(data) > _MOST_BYTES:
        return Reading("invalid", f"it is over the limit of {_MOST_BYTES >> 20} MiB")
    domain = typical_domain(name)
    try:
        if not data:
            text = ""
        elif domain in _OFFICE:
            text = "\n".join(_office_lines(domain, name, data))
        elif extension(name) == ".pdf":
            text = _pdf_text(data)
        else:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return Reading("invalid", "it is not UTF-8 text")
    except (InputError, ParseError, zipfile.BadZipFile) as error:
        return Reading("invalid", str(error))
    return Reading("readable", text) if text.strip() else Reading("empty")


def _office_lines(domain: str, name: str, data: bytes) -> Iterator[str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MOST_UNZIPPED:
            raise InputError(f"unzipped, it is over the limit of {_MOST_UNZIPPED >> 20} MiB")
    document = Document()
    get_domain(domain).parse({name.lower(): data}, document)
    for kind in _WRITTEN_KINDS:
        for record in document[kind]:
            words = " ".join(_words(record).splitlines())
            is_plain = kind in ("paragraph", "cell") or kind in record.place
            place = record.place if is_plain else f"{record.place}, {kind}"
            if words.strip():
                yield f"[{place}] {words}"


def _words(record: Record) -> str:
    if record["formula"]:
        stored = record.data.result
        return f"{record['formula']} (stored value: {stored})" if stored else f"{record['formula']} (no stored value)"
    return record["text"] or record["value"]


def _pdf_text(data: bytes) -> str:
    if not can_read_pdf():
        raise InputError(f"reading a PDF needs {PDF_HINT}")
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(data) as document:
            pages = [page.get_textpage().get_text_bounded() for page in document]
    except pypdfium2.PdfiumError as error:
        raise InputError(str(error)) from None
    if not any(page.strip() for page in pages):
        raise InputError("it is a PDF with no text layer")
    return "\n".join(line for number, page in enumerate(pages, 1) for line in (f"[page {number}]", *page.splitlines()))
