import random
from datetime import date
from io import BytesIO

import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import docrelay
from domains.office.xlsx import formulas
from tests.domains.office_files import damage, replaced, saved
from tests.domains.starters import starter

((NAME, SEED),) = starter("xlsx").seed.items()
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def orders(numbers, first_row=1):
    return [[f"order {n}", n * 7, f"=B{row}*2"] for row, n in enumerate(numbers, first_row)]


def entries(seed, candidate):
    return docrelay.compare("xlsx", {NAME: seed}, {NAME: candidate})["damage"]


def places(seed, candidate):
    return [(entry["kind"], entry["place"]) for entry in entries(seed, candidate)]


def test_openpyxl_loses_only_stored_results_and_rich_text():
    found = entries(SEED, saved(openpyxl.load_workbook(BytesIO(SEED))))
    assert [(entry["list"], entry.get("field")) for entry in found] == [("cell", "rich text"), ("stored results", None)]


def test_a_formula_turned_to_its_value():
    assert damage(NAME, SEED, replaced(SEED, SHEET, r"<f>G14\+H14</f>", "")) == [
        "cell Budget!I14: formula =G14+H14 -> (none)",
        "cell Budget!I14: value (none) -> 792",
    ]


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (5, "5", "5 -> '5"),
        (True, "TRUE", "TRUE -> 'TRUE"),
        (date(2026, 3, 4), date(2026, 4, 3), "2026-03-04 -> 2026-04-03"),
    ],
)
def test_a_value_is_told_as_it_would_be_typed(before, after, told):
    assert damage(NAME, workbook(S=[[before]]), workbook(S=[[after]])) == [f"cell S!A1: value {told}"]


def test_numbers_are_equal_at_fifteen_digits():
    seed = workbook(S=[[31399.65]])
    assert damage(NAME, seed, replaced(seed, SHEET, "31399.65", "31399.649999999998")) == []


def test_losing_the_date_system_shifts_the_dates():
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    book.active["A1"] = date(2026, 3, 4)
    lines = damage(NAME, saved(book), replaced(saved(book), "xl/workbook.xml", 'date1904="1"', ""))
    assert lines == ["cell Sheet!A1: value 2026-03-04 -> 2022-03-03", "setting date system: lost (1904)"]


@pytest.mark.parametrize("seed", range(5))
def test_deleted_and_inserted_rows_are_their_own_cells_and_no_others(seed):
    dice = random.Random(seed)
    numbers = list(range(1, 41))
    gone = numbers.pop(dice.randrange(15))
    new_row = dice.randrange(20, 38)
    numbers.insert(new_row - 1, 99)
    found = places(workbook(S=orders(range(1, 41))), workbook(S=orders(numbers)))
    assert found == [("lost", f"S!{c}{gone}") for c in "ABC"] + [("invented", f"S!{c}{new_row}") for c in "ABC"]


def test_formulas_that_did_not_follow_their_rows_are_changed():
    rows = orders(range(1, 6))
    found = places(workbook(S=rows), workbook(S=rows[:2] + rows[3:]))
    assert [place for kind, place in found if kind == "changed"] == ["S!C4", "S!C5"]


def test_an_inserted_column_is_its_own_cells():
    rows = [["oak", 4], ["ash", 9], ["elm", 2]]
    with_index = [[f"#{n}", *row] for n, row in enumerate(rows)]
    assert places(workbook(S=rows), workbook(S=with_index)) == [("invented", f"S!A{row}") for row in (1, 2, 3)]


def test_a_moved_row_is_moved():
    found = places(workbook(S=orders([1, 2, 3, 4, 5])), workbook(S=orders([2, 3, 4, 5, 1])))
    assert found == [("moved", f"S!{column}1") for column in "ABC"]


def test_blank_rows_that_push_the_rest_down_are_one_entry():
    (entry,) = entries(workbook(S=orders([1, 2, 3])), workbook(S=[[], [], *orders([1, 2, 3], first_row=3)]))
    assert (entry["list"], entry["after"]) == ("gap", "2 more blank rows before it")


def test_a_renamed_or_moved_sheet_is_one_entry():
    seed = workbook(Orders=orders([1, 2]), Sum=[["=Orders!B2"]])
    renamed = workbook(**{"Orders 2026": orders([1, 2]), "Sum": [["='Orders 2026'!B2"]]})
    assert damage(NAME, seed, renamed) == ["sheet Orders: name Orders -> Orders 2026"]
    (entry,) = entries(seed, workbook(Sum=[["=Orders!B2"]], Orders=orders([1, 2])))
    assert (entry["list"], entry["kind"]) == ("sheet", "moved")


def test_a_resized_chart_is_changed():
    (entry,) = entries(SEED, replaced(SEED, "xl/drawings/drawing1.xml", r"(<xdr:to><xdr:col>)\d+", r"\g<1>6"))
    assert (entry["list"], entry["field"], entry["after"]) == ("chart", "range", "E2:G16")


def test_a_shared_formula_equals_one_written_out():
    seed = workbook(S=orders([1, 2]))
    shared = replaced(seed, SHEET, r"<f>B1\*2</f>", '<f t="shared" ref="C1:C2" si="0">B1*2</f>')
    assert damage(NAME, seed, replaced(shared, SHEET, r"<f>B2\*2</f>", '<f t="shared" si="0"/>')) == []


@pytest.mark.parametrize(
    ("formula", "copy"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(A:A,1:1,$2:$2)", "SUM(B:B,3:3,$2:$2)"),
        ('LOG10(A1)&"A1"', 'LOG10(B3)&"A1"'),
        ("'Q1 A1'!A1+E09904.2!A1+Q1!A1", "'Q1 A1'!B3+E09904.2!B3+Q1!B3"),
        ("Jobs[[#This Row],[Q1]]*1E5", "Jobs[[#This Row],[Q1]]*1E5"),
    ],
)
def test_only_relative_references_move_in_a_copy(formula, copy):
    assert formulas.copied(formula, 2, 1) == copy


def test_spacing_and_case_in_a_formula_are_free_and_a_newer_functions_prefix_is_not():
    seed = workbook(S=[['=_xlfn.CONCAT(A2,"a b")']])
    assert damage(NAME, seed, workbook(S=[['=_xlfn.concat( a2, "a b" )']])) == []
    assert damage(NAME, seed, workbook(S=[['=CONCAT(A2,"a b")']])) == ["cell S!A1: newer functions CONCAT -> (none)"]


@pytest.mark.parametrize(
    ("part", "pattern", "replacement", "fault"),
    [
        (SHEET, '<row r="5"', '<row r="3"', "rows are out of order"),
        (SHEET, '<c r="C4"', '<c r="A4"', "Budget!A4: cells are out of order"),
        (SHEET, r'(r="A4" t="s"><v>)\d+', r"\g<1>999", "Budget!A4: a cell's shared string is not there"),
        (SHEET, r'r="A3" s="\d+"', 'r="A3" s="99"', "Budget!A3: a cell's style is not there"),
        (SHEET, r"G17\)", "G17", "Budget!G18: a formula does not parse"),
        (SHEET, "</mergeCells>", '<mergeCell ref="B1:B2"/></mergeCells>', "merged ranges overlap"),
        (SHEET, "</worksheet>", '<autoFilter ref="A3:J17"/></worksheet>', "<worksheet> are out of order"),
        ("xl/tables/table1.xml", "Hourly rate", "Rate", "a table's headings differ from their cells"),
        ("xl/tables/table1.xml", 'ref="A1:B4"', 'ref="A1:C4"', "a table's columns do not fit its range"),
        ("xl/workbook.xml", 'name="Rates"', 'name="Rates 25/26"', "forbidden character"),
    ],
)
def test_what_excel_would_call_corrupt(part, pattern, replacement, fault):
    result = docrelay.compare("xlsx", {NAME: SEED}, {NAME: replaced(SEED, part, pattern, replacement)})
    assert any(fault in problem for problem in result["problems"])
