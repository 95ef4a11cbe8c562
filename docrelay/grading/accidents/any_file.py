"""Picks the rules for a file by its name."""

from collections.abc import Collection

from docrelay.core.saved import looks_binary
from docrelay.grading.accidents.finding import Inspection
from docrelay.grading.accidents.languages import ending_of
from docrelay.grading.accidents.text_file import inspect_text

_OFFICE_FORMS = {
    **dict.fromkeys(("docx", "docm", "dotx"), "docx"),
    **dict.fromkeys(("xlsx", "xlsm", "xltx"), "xlsx"),
    **dict.fromkeys(("pptx", "pptm", "potx"), "pptx"),
}


def office_form(name: str) -> str | None:
    """The domain that reads a Word, Excel or PowerPoint file."""
    return _OFFICE_FORMS.get(ending_of(name))


def inspect_file(name: str, before: bytes, after: bytes, ignore: Collection[str] = ()) -> Inspection:
    """The accidents that `after` has and `before` lacks. Other binary files have none."""
    if before == after:
        return Inspection([], after)
    form = office_form(name)
    if form:
        from docrelay.grading.accidents.office.inspection import inspect_office

        return inspect_office(form, name, before, after, ignore)
    if looks_binary(before):
        return Inspection([], after)
    if ending_of(name) == "ipynb":
        from docrelay.grading.accidents.notebooks import inspect_notebook

        return inspect_notebook(name, before, after, ignore)
    return inspect_text(name, before, after, ignore)
