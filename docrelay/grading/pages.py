"""A document's pages as pictures. LibreOffice makes a PDF in the sandbox, and PDFium draws it in a scoring worker."""

import io
import shutil
import threading
from functools import cache
from typing import NamedTuple

from docrelay import sandbox
from docrelay.core.errors import InputError, ScorerFailure, Unscorable
from docrelay.grading.plain_text import PDF_HINT, can_read_pdf, extension

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
# No reader here gives their text, so that too comes through LibreOffice.
OTHER_OFFICE = (".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".rtf")
CONVERTIBLE = (*OTHER_OFFICE, ".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".csv", ".txt", ".html")
_ON_A_MAC = "/Applications/LibreOffice.app/Contents/MacOS/soffice"
_LONGEST_SIDE = 1400  # Pixels: small print is legible, and providers do not scale it down much.
_SECONDS = 180
# The sandbox knows no user, so LibreOffice must be told where its profile goes.
_CONVERT = """import pathlib, subprocess, sys
profile = "-env:UserInstallation=" + (pathlib.Path.home() / "profile").as_uri()
subprocess.run([sys.argv[1], profile, "--headless", "--convert-to", "pdf", sys.argv[2]])
"""
_probing = threading.Lock()


class Pages(NamedTuple):
    """`pictures` are PNG files. `total` is the count of all the document's pages."""

    pictures: list[bytes]
    total: int


def why_no_pages(unsafe: bool) -> str | None:
    """What keeps Office files from being rendered here, if anything does."""
    program = _libreoffice()
    if program is None:
        return "LibreOffice is not installed"
    if not can_read_pdf():
        return f"drawing pages needs {PDF_HINT}"
    with _probing:
        return _why_it_fails(program, unsafe)


def to_pdf(name: str, data: bytes, unsafe: bool) -> bytes:
    """A document can name files and addresses for LibreOffice to fetch, which is why that runs in the sandbox."""
    document = f"document{extension(name)}"
    with sandbox.temporary_folder() as folder:
        sandbox.write_files(folder, {document: data})
        arguments = ["-c", _CONVERT, _libreoffice() or "soffice", document]
        outcome = sandbox.run_python(arguments, folder, seconds=_SECONDS, max_output=300, unsafe=unsafe)
        made = folder / "document.pdf"
        if made.is_symlink() or not made.is_file():
            cause = "it ran out of time" if outcome.timed_out else " ".join(outcome.output.split())
            raise InputError(f"LibreOffice made no pages of {name}: {cause}")
        return made.read_bytes()


def draw_pdf(data: bytes, first: int, count: int) -> Pages:
    """At most `count` pages, from the one numbered `first`."""
    import pypdfium2

    pictures = []
    try:
        with pypdfium2.PdfDocument(data) as document:
            for index in range(first - 1, min(len(document), first - 1 + count)):
                page, saved = document[index], io.BytesIO()
                page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil().save(saved, "PNG")
                pictures.append(saved.getvalue())
            return Pages(pictures, len(document))
    except pypdfium2.PdfiumError as error:
        raise InputError(str(error)) from None


def draw_picture(data: bytes) -> Pages:
    """Saved anew, since a provider refuses the whole request for one broken or oversized picture."""
    from PIL import Image

    saved = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data)) as picture:
            picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            picture.convert("RGBA").save(saved, "PNG")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError("it is no picture that can be read") from None
    return Pages([saved.getvalue()], 1)


def _libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, ("soffice", "libreoffice", _ON_A_MAC))), None)


@cache
def _why_it_fails(program: str, unsafe: bool) -> str | None:
    try:
        if sandbox.check(unsafe) == "landlock":  # LibreOffice hangs there.
            return "LibreOffice does not run under Landlock; install bubblewrap"
        to_pdf("a trial.txt", b"A page.", unsafe)
    except Unscorable:
        return "there is no sandbox to run LibreOffice in"
    except (InputError, ScorerFailure) as error:
        return f"{program} does not work in the sandbox ({error})"
    return None
