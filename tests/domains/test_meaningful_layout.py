"""Numbering, order, spacing and letter case that a format gives a meaning, beside those that it leaves free."""

import json

import pytest

from docrelay.grading.progress import measure_progress
from tests.domains.helpers import damage

GAME = "chess", "a.pgn", "1. e4 e5 2. Nf3 (2. f4 d5) 2... Nc6 3. a3 a6 4. h3 h6 5. b3 b6 *\n"
TUNE = "musicsheet", "a.abc", "X:1\nL:1/8\nK:D\nDFA dcB|A2 G2 FE|\n"
EDGES = "a -> b; a -> c; d -> c; a -> e;"
MESH = "obj3d", "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1\nf 3//1 2//1 1//1\n"
TABLE = "spreadsheet", "a.csv", 'boat,"note ",berth\nTern,"  on ""hold""",4\nSkua, sold,5\nAuk,"new",6\n'
TREE = "genealogy", "a.ged", "0 HEAD\n0 @I1@ INDI\n1 NAME Ida /Roe/\n1 SEX F\n1 _Mill Yes\n0 TRLR\n"
SUBFIELD = '<subfield code="a">   85012345 </subfield><subfield code="z">sn  7</subfield>'
RECORD = "libcatalog", "a.xml", f'<record><datafield tag="010" ind1=" " ind2=" ">{SUBFIELD}</datafield></record>'
LOOP = "        for a in b:\n            go(a)\n        stop()\n"


def graph(settings):
    return "graphviz", "a.dot", f"digraph {{ {settings} {EDGES} }}"


def docstring(text):
    return "python", "a.py", f'def f():\n    """{text}    """\n'


CODE = [
    docstring(f"Use it so::\n\n{LOOP}"),
    docstring(f"Run.\n\n    Like this.\n\n{LOOP}"),
    docstring(f"Run.\n\n    Example:\n{LOOP}"),
    docstring(f"Run.\n\n    .. code-block:: python\n\n{LOOP}"),
    docstring(f"Run.\n\n        ```python\n{LOOP}        ```\n"),
]
ONE_FAULT = [
    (GAME, "3. a3", "7. a3"),
    (GAME, "(2. f4", "(3. f4"),
    (GAME, "2... Nc6", "3... Nc6"),
    (GAME, "4. h3 h6 5.", "5. h3 h6 6."),
    (TUNE, "DFA dcB", "DFAdcB"),
    (TUNE, "FE", "F E"),
    (TUNE, "DFA dcB", "DFA cB"),
    (TUNE, "DFA dcB", "DF2A dcB"),
    (graph("ordering=out;"), "a -> b; a -> c;", "a -> {c b};"),
    (graph("node [ordering=out];"), "a -> b; a -> c;", "a -> c; a -> b;"),
    (graph("c [ordering=in];"), "a -> c; d -> c;", "d -> c; a -> c;"),
    (graph("ordering=out;"), "a -> b;", ""),
    (MESH, "vn 0 0 1\nf 1//1 2//1 3//1\nf 3//1 2//1 1//1\n", "f 1//1 2//1 3//1\nf 3//1 2//1 1//1\nvn 0 0 1\n"),
    (MESH, "v 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1\n", "vn 0 0 1\nf 1//1 2//1 3//1\nv 0 1 0\n"),
    (TABLE, '"  on', '"on'),
    (TABLE, '"new"', '"new "'),
    (TABLE, '"note "', "note"),
    (RECORD, "   85012345 ", "85012345"),
    (RECORD, "sn  7", "sn 7"),
    (TREE, "NAME Ida /Roe/\n1 SEX", "name Ida /Roe/\n1 Sex"),
    *((code, "        stop", "            stop") for code in CODE),
    *((code, ":\n            go", ": go") for code in CODE),
]
HARMLESS = [
    (GAME, "2... Nc6 3. a3 a6", "Nc6 3 a3 3... a6"),
    (("chess", "a.pgn", '[FEN "4k3/8/8/8/8/8/8/4K3 b - - 0 40"]\nKd7 Kd2 *'), "Kd7 Kd2", "40... Kd7 41. Kd2"),
    (TUNE, "|A2 G2 FE", " | A2G2F`E "),
    (TUNE, "DFA dcB", "DFA\ndcB"),
    (graph(""), "a -> b; a -> c;", "a -> c; a -> b;"),
    (graph("ordering=out;"), "a -> c; d -> c;", "d -> c; a -> c;"),
    (graph("d [ordering=out];"), "a -> b; a -> c;", "a -> c; a -> b;"),
    (MESH, "f 1//1 2//1 3//1", "f -3//-1 -2//-1 -1//-1"),
    (TABLE, " sold", "sold  "),
    (TABLE, " sold", '" sold"'),
    (TABLE, '"note "', "note "),
    (TABLE, '"new"', ' "new" '),
    (("libcatalog", "a.xml", RECORD[2].replace("  7", " 7")), "sn 7", "\n    sn\n    7\n  "),
    *((code, "    ", "  ") for code in CODE),
    (docstring("Run.\n\n    Args:\n\n        a: The first\n            of two.\n"), "\n            of", " of"),
    (docstring("Run.\n\n    .. note::\n\n        Mind the\n        step.\n"), "the\n        step", "the step"),
    (docstring("Run it\n    twice.\n\n    Then\n    stop.\n"), "Then\n    stop", "Then stop"),
]


def changed(document, old, new):
    domain, name, seed = document
    assert old in seed
    return damage(domain, name, seed, seed.replace(old, new))


@pytest.mark.parametrize(("document", "old", "new"), ONE_FAULT)
def test_it_is_one_entry(document, old, new):
    assert len(changed(document, old, new)) == 1


@pytest.mark.parametrize(("document", "old", "new"), HARMLESS)
def test_it_is_no_damage(document, old, new):
    assert changed(document, old, new) == []


def test_the_numbers_after_a_lost_move_have_not_changed():
    assert [line.partition(":")[0] for line in changed(GAME, "3. a3 a6 ", "")] == ["ply 3. a3", "ply 3... a6"]


def fleet(length="length", hull="hull", wood="wood"):
    return [{"name": f"Boat {n}", length: 7 + n, hull: {wood: f"oak {n}", "keel": n}} for n in range(8)]


def test_a_key_renamed_in_every_item_is_one_entry():
    seed = json.dumps({"boats": fleet()})

    def entries(boats):
        return damage("json", "a.json", seed, json.dumps({"boats": boats}))

    assert entries(fleet(length="metres")) == ["new name metres for length in .boats[]: invented"]
    assert len(entries(fleet(hull="body"))) == 1
    assert len(entries(fleet(length="metres", wood="timber"))) == 2
    assert len(entries(fleet(length="metres")[1:])) == len(entries(fleet()[1:])) + 1
    assert len(entries(fleet(length="metres")[:4] + fleet()[4:])) >= 4


def test_renaming_a_key_is_progress_item_by_item():
    source, target, reply = (
        {"a.json": json.dumps(fleet(length="metres")[:done] + fleet()[done:])} for done in (0, 8, 2)
    )
    assert measure_progress(source, target, reply, "json").progress == 0.25
