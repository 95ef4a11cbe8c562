import json
from copy import deepcopy

import pytest

from docrelay.grading.accidents.any_file import inspect_file
from docrelay.guard.pairs import FilePair, Version
from docrelay.guard.patterns import Pattern
from docrelay.guard.scope import Scope
from docrelay.guard.scope_review import review_in_scope


def code(source, printed=""):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [printed]}] if printed else []
    lines = source.splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": 1, "metadata": {}, "outputs": outputs, "source": lines}


CELLS = [
    {"cell_type": "markdown", "metadata": {}, "source": ["# Tides at the café\n", "\n", "Heights in metres."]},
    code(
        "heights = read('tides.csv')\nlow = min(heights)\nhigh = max(heights)\nspan = high - low\nprint(low)", "0.4\n"
    ),
    code("print(high)", "5.1\n"),
    code("rate = 2"),
]


def notebook(*changes, **layout):
    cells = deepcopy(CELLS)
    for change in changes:
        change(cells)
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, **({"indent": 1, "ensure_ascii": False} | layout)).encode()


def put(index, key, value):
    return lambda cells: cells[index].update({key: value})


def swap_outputs(cells):
    cells[1]["outputs"], cells[2]["outputs"] = cells[2]["outputs"], cells[1]["outputs"]


def append_output(cells):
    cells[2]["outputs"] += cells[1]["outputs"]
    cells[1]["outputs"] = []


EDIT = put(3, "source", ["rate = 3"])
LINES = CELLS[1]["source"]


@pytest.mark.parametrize(
    "change",
    [
        put(1, "source", "".join(LINES)),
        put(1, "source", ["%time x = 1\n", "x"]),
        put(1, "source", []),
        put(1, "outputs", []),
        put(1, "outputs", CELLS[2]["outputs"]),
        lambda cells: cells.pop(1),
        lambda cells: cells.reverse(),
        lambda cells: cells.insert(1, deepcopy(cells[1])),
    ],
)
def test_a_wanted_edit_has_no_finding(change):
    for layout in ({}, {"indent": None, "ensure_ascii": True}):
        assert inspect_file("a.ipynb", notebook(), notebook(change, **layout)).findings == []


@pytest.mark.parametrize(
    ("rule", "accident"),
    [
        ("lines-joined", put(1, "source", [line.strip() for line in LINES])),
        ("lines-joined", put(1, "source", ["".join(map(str.strip, LINES))])),
        ("outputs-moved", swap_outputs),
        ("outputs-moved", append_output),
        ("placeholder", put(1, "source", [LINES[0], "# ... the rest is unchanged\n", LINES[-1]])),
        ("curly-quotes", put(1, "source", ["heights = read(\u2018tides.csv\u2019)\n", *LINES[1:]])),
        ("mojibake", put(0, "source", ["# Tides at the cafÃ©\n", "\n", "Heights in metres."])),
    ],
)
def test_an_accident_is_undone_to_the_byte(rule, accident):
    inspection = inspect_file("a.ipynb", notebook(), notebook(EDIT, accident))
    assert {finding.rule for finding in inspection.findings} == {rule}
    assert inspection.repaired == notebook(EDIT)
    assert inspect_file("a.ipynb", notebook(), notebook(EDIT, accident), [rule]).findings == []


def test_new_lines_get_their_ends():
    bare, whole = put(3, "source", ["rate = 3", "print(rate)"]), put(3, "source", ["rate = 3\n", "print(rate)"])
    assert inspect_file("a.ipynb", notebook(), notebook(bare)).repaired == notebook(whole)


def test_a_protected_cell_is_put_back():
    pair = FilePair("a.ipynb", Version(notebook()), Version(notebook(EDIT, put(2, "source", ["print(span)"]))))
    (review,) = review_in_scope(pair, Scope(protect=[Pattern.parse("a.ipynb:cell 3")]), ())
    assert [finding.rule for finding in review.findings] == ["protected"]
    assert review.repaired.content == notebook(EDIT)


def test_a_notebook_that_jupyter_would_reject():
    for after in (notebook()[:-30], notebook(lambda cells: cells[1].pop("outputs"))):
        assert {finding.rule for finding in inspect_file("a.ipynb", notebook(), after).findings} & {"syntax", "cut-off"}
