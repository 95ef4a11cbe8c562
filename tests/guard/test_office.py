import random
import re

import pytest
from openpyxl.styles import Font

from docrelay.grading.accidents.any_file import inspect_file
from tests.domains.office_files import JUNK, damage, replaced, resave, unzip, zipped
from tests.guard.office_edits import budget, checked, deck, delete_slide, drop, edited, letter, rules

FILES = {"docx": letter(), "xlsx": budget(), "pptx": deck()}


def setting(find, name, value):
    return lambda document: setattr(find(document), name, value)


def cell(address, value, name="value"):
    return setting(lambda book: book["Budget"][address], name, value)


def paragraph(index, text):
    return setting(lambda document: document.paragraphs[index], "text", text)


def body(presentation, slide=1):
    return presentation.slides[slide].placeholders[1].text_frame


WANTED = {
    "a word in a run": ("docx", setting(lambda d: d.paragraphs[1].runs[1], "text", "450 pounds")),
    "bold taken off": ("docx", setting(lambda d: d.paragraphs[1].runs[1], "bold", None)),
    "a formatted paragraph rewritten": ("docx", paragraph(1, "Members are billed each quarter.")),
    "the bold words left out": ("docx", paragraph(1, "The yearly fee is due in May for every boat.")),
    "a linked paragraph rewritten": ("docx", paragraph(2, "Launching needs a permit.")),
    "a commented paragraph rewritten": ("docx", paragraph(3, "Hire a trailer instead.")),
    "a paragraph that says unchanged": ("docx", paragraph(6, "Fees are unchanged.")),
    "paragraphs deleted": ("docx", lambda d: [drop(p._p) for p in d.paragraphs[1:6]]),
    "a picture deleted": ("docx", lambda d: d.paragraphs[5].clear()),
    "a table's row deleted": ("docx", lambda d: drop(d.tables[0].rows[1]._tr)),
    "a table's cell rewritten": ("docx", setting(lambda d: d.tables[0].cell(1, 0), "text", "Gannet")),
    "a changed cell": ("xlsx", cell("C2", 11)),
    "a changed formula": ("xlsx", cell("D2", "=C2*2")),
    "a cleared formula": ("xlsx", cell("D2", None)),
    "another number format": ("xlsx", cell("C2", "0.00", "number_format")),
    "a plain heading": ("xlsx", cell("A1", Font(bold=False), "font")),
    "a row with a comment and a link deleted": ("xlsx", lambda book: book["Budget"].delete_rows(4)),
    "a row inserted": ("xlsx", lambda book: book["Budget"].insert_rows(2)),
    "the column of formulas deleted": ("xlsx", lambda book: book["Budget"].delete_cols(4)),
    "the sheet with the chart deleted": ("xlsx", lambda book: book.remove(book["Rates"])),
    "the sheet with the formulas deleted": ("xlsx", lambda book: book.remove(book["Budget"])),
    "a sheet renamed": ("xlsx", setting(lambda book: book["Budget"], "title", "Costs")),
    "the slide with the chart deleted": ("pptx", lambda p: delete_slide(p, 1)),
    "a text box rewritten": ("pptx", setting(body, "text", "Nothing to pay this year")),
    "a shape deleted": ("pptx", lambda p: drop(p.slides[1].placeholders[1]._element)),
    "notes cleared": ("pptx", setting(lambda p: p.slides[0].notes_slide.notes_text_frame, "text", "")),
    "a bullet raised": ("pptx", setting(lambda p: body(p).paragraphs[1], "level", 0)),
}


@pytest.mark.parametrize("edit", WANTED)
def test_a_wanted_edit_has_no_finding(edit):
    form, change = WANTED[edit]
    assert checked(form, FILES[form], edited(form, FILES[form], change))[0] == []


@pytest.mark.parametrize("form", FILES)
def test_another_way_of_saving_has_no_finding(form):
    assert checked(form, FILES[form], resave({"a": FILES[form]})["a"])[0] == []


EDITS = {
    "docx": setting(
        lambda d: d.paragraphs[8].runs[0], "text", "Waste is collected at the south pontoon until the office closes."
    ),
    "xlsx": cell("A5", "Varnish"),
    "pptx": setting(lambda p: p.slides[2].shapes.title, "text", "Plans for spring"),
}


def assign_again(document):
    for each in document.paragraphs:
        each.text = each.text


def clear_styles(book):
    for row in book["Budget"]:
        for each in row:
            each.style = "Normal"


def abridge(document):
    drop(document.paragraphs[7]._p)
    document.paragraphs[6].text = "[The other services stay as they were]"


ACCIDENTS = [
    ("docx", assign_again, "formatting-lost links-lost comments-lost tracked-changes-lost content-lost"),
    ("docx", paragraph(0, "Mooring fees at the cafÃ© quay"), "mojibake"),
    ("docx", abridge, "placeholder"),
    ("xlsx", cell("D3", 10), "formulas-lost"),
    ("xlsx", cell("B3", 3), "leading-zeros"),
    ("xlsx", cell("A3", "CafÃ© table"), "mojibake"),
    ("xlsx", cell("A4", None, "comment"), "comments-lost"),
    ("xlsx", cell("A4", None, "hyperlink"), "links-lost"),
    ("xlsx", clear_styles, "formatting-lost"),
    ("xlsx", lambda book: book["Rates"]._charts.clear(), "charts-lost"),
    ("pptx", lambda p: setattr(body(p), "text", body(p).text), "formatting-lost links-lost"),
    ("pptx", lambda p: drop(p.slides[1].shapes[2]._element), "charts-lost"),
]


@pytest.mark.parametrize(("form", "accident", "broken"), ACCIDENTS)
def test_an_accident_is_undone_and_the_edit_stays(form, accident, broken):
    before = FILES[form]
    findings, repaired = checked(form, before, edited(form, before, EDITS[form], accident))
    assert rules(findings) == dict.fromkeys(broken.split(), True)
    differences = damage(f"a.{form}", edited(form, before, EDITS[form]), repaired)
    assert differences == []


def test_words_changed_in_a_flattened_paragraph_stay_changed():
    text = "The monthly fee is 400 pounds, due in June for every boat."
    findings, repaired = checked("docx", FILES["docx"], edited("docx", FILES["docx"], paragraph(1, text)))
    assert [str(finding) for finding in findings] == [
        'a.docx:paragraph 2: formatting-lost: "The monthly fee is 400 pounds, due in June for every boat." '
        "lost its formatting: bold"
    ]
    (change,) = damage("a.docx", FILES["docx"], repaired)
    assert change.endswith(f"-> {text}")


@pytest.mark.parametrize("results", [True, False])
def test_a_workbook_that_was_loaded_as_values_gets_its_formulas_back(results):
    before = budget() if results else edited("xlsx", budget(), cell("D7", "=SUM(D2:D5)"))
    findings, repaired = checked("xlsx", before, edited("xlsx", before, EDITS["xlsx"], data_only=True))
    assert rules(findings) == {"formulas-lost": True} and len(findings) == 1
    assert damage("a.xlsx", before, repaired) == ["cell Budget!A5: value Paint -> Varnish"]


def test_what_is_not_sure_is_reported_and_the_rest_is_repaired():
    before = FILES["xlsx"]
    findings, repaired = checked("xlsx", before, edited("xlsx", before, cell("D2", 99), cell("B3", 3)))
    assert rules(findings) == {"formulas-lost": False, "leading-zeros": True}
    assert damage("a.xlsx", edited("xlsx", before, cell("D2", 99)), repaired) == []
    moved = edited("xlsx", before, lambda book: book["Budget"].delete_rows(2), data_only=True)
    assert rules(checked("xlsx", before, moved)[0]) == {"formulas-lost": False}


def test_a_note_in_place_of_rows():
    after = edited("xlsx", FILES["xlsx"], lambda book: book["Budget"].delete_rows(3, 3), cell("A3", "... 3 more rows"))
    assert rules(checked("xlsx", FILES["xlsx"], after)[0]) == {"placeholder": False}


def test_a_rewritten_paragraph_is_not_taken_for_a_protected_one_that_it_resembles():
    changes = paragraph(8, "Waste is collected on Mondays."), lambda document: drop(document.paragraphs[3]._p)
    _, repaired = checked("docx", FILES["docx"], edited("docx", FILES["docx"], *changes), protect=["paragraph 4"])
    assert damage("a.docx", edited("docx", FILES["docx"], changes[0]), repaired) == []


def test_a_change_to_every_paragraph_of_a_long_document():
    def lengthen(document):
        for number in range(250):
            document.add_paragraph(f"Berth {number} is let to ").add_run("a member").bold = True

    def replace_everywhere(document):
        for each in document.paragraphs[9:]:
            each.text = each.text.replace("let", "rented")

    before = edited("docx", FILES["docx"], lengthen)
    (finding,), _ = checked("docx", before, edited("docx", before, replace_everywhere))
    assert finding.fixable and finding.message.endswith("likewise in 249 more places")


def test_macros_come_back_with_their_content_types():
    project = "http://schemas.microsoft.com/office/2006/relationships/vbaProject"
    before = zipped(unzip(edited("xlsx", budget())) | {"xl/vbaProject.bin": b"\xd0\xcf macros"})
    for part, old, new in [
        ("xl/_rels/workbook.xml.rels", "(?=</Rel)", f'<Relationship Id="m" Type="{project}" Target="vbaProject.bin"/>'),
        ("[Content_Types].xml", r"openxmlformats-officedocument.spreadsheetml.sheet\.", "ms-excel.sheet.macroEnabled."),
        (
            "[Content_Types].xml",
            "(?=<Default)",
            '<Default Extension="bin" ContentType="application/vnd.ms-office.vba"/>',
        ),
    ]:
        before = replaced(before, part, old, new)
    after = edited("xlsm", before, EDITS["xlsx"])
    findings, repaired = checked("xlsm", before, after)
    assert rules(findings) == {"macros-lost": True, "syntax": True}
    assert damage("a.xlsm", before, repaired) == ["cell Budget!A5: value Paint -> Varnish"]
    assert checked("xlsm", before, after, ignore=["macros-lost", "syntax"]) == ([], after)


def test_a_file_that_no_longer_opens():
    before = FILES["docx"]
    for after in (before[:900], b"Here is the letter.", replaced(before, "word/document.xml", "yearly", "R&D")):
        assert rules(checked("docx", before, after)[0]) == {"syntax": False}
        assert checked("docx", after, before)[0] == []
    assert checked("docx", before, b"")[1] == before
    no_comments = replaced(before, "word/_rels/document.xml.rels", "<Relationship [^>]*/comments[^>]*>", "")
    no_picture = zipped({name: part for name, part in unzip(before).items() if "media" not in name})
    for after in (no_picture, no_comments):
        findings, repaired = checked("docx", before, after)
        assert rules(findings) == {"syntax": True} and damage("a.docx", before, repaired) == []


@pytest.mark.parametrize("form", FILES)
def test_no_mangled_file_raises_and_a_second_repair_changes_nothing(form):
    dice = random.Random(form)
    after = edited(form, FILES[form], *(accident for own, accident, _ in ACCIDENTS if own == form))
    for _ in range(6):
        sides = [unzip(FILES[form]), unzip(after)]
        parts = dice.choice(sides)
        name = dice.choice([name for name in parts if re.search("document|sheet|slides/|rels|styles|Types", name)])
        attributes = list(re.finditer(rb'(?<==")[^"]*', parts[name]))
        if attributes and dice.random() < 0.8:
            start, stop = dice.choice(attributes).span()
            parts[name] = parts[name][:start] + dice.choice(JUNK).encode() + parts[name][stop:]
        else:
            del parts[name]
        before, mangled = map(zipped, sides)
        repaired = inspect_file(f"a.{form}", before, mangled).repaired
        assert inspect_file(f"a.{form}", before, repaired).repaired == repaired


def add_sheet(book):
    book.create_sheet("Scratch", 0).append(["x"])


BREACHES = [
    ("xlsx", {"allow": ["Budget!A2:A9"]}, cell("C3", "free")),
    ("xlsx", {"allow": ["Budget!A2:A9"]}, cell("F9", 1)),
    ("xlsx", {"protect": ["Budget!D:D"]}, cell("D3", "=1+1")),
    ("xlsx", {"protect": ["Budget!1:1"]}, cell("B1", Font(size=20), "font")),
    ("xlsx", {"protect": ["Budget!C3"]}, cell("C3", None)),
    ("xlsx", {"protect": ["Rates"]}, lambda book: book["Rates"].delete_rows(2)),
    ("xlsx", {"protect": ["Rates"]}, lambda book: book.remove(book["Rates"])),
    ("xlsx", {"allow": ["Budget"]}, add_sheet),
    ("docx", {"allow": ["paragraph 9"]}, paragraph(1, "Members are billed each quarter.")),
    ("docx", {"protect": ["paragraph 3", "paragraph 4"]}, lambda d: [drop(p._p) for p in d.paragraphs[2:4]]),
    ("docx", {"protect": ["table 1"]}, setting(lambda d: d.tables[0].cell(1, 1), "text", "Berth of nobody")),
    ("pptx", {"allow": ["slide 3"]}, setting(body, "text", "Nothing to pay this year")),
    ("pptx", {"protect": ["slide 1"]}, setting(lambda p: p.slides[0].shapes.title, "left", 2_000_000)),
    ("pptx", {"protect": ["slide 2"]}, lambda p: delete_slide(p, 1)),
    ("pptx", {"allow": ["slide 3"]}, lambda p: p.slides.add_slide(p.slide_layouts[0])),
]


@pytest.mark.parametrize(("form", "scope", "breach"), BREACHES)
def test_a_change_outside_the_scope_is_undone(form, scope, breach):
    before = FILES[form]
    wanted = edited(form, before, EDITS[form])
    assert checked(form, before, wanted, **scope)[0] == []
    findings, repaired = checked(form, before, edited(form, before, EDITS[form], breach), **scope)
    assert rules(findings) == {"out-of-scope" if "allow" in scope else "protected": True}
    assert damage(f"a.{form}", wanted, repaired) == []


def test_what_is_added_before_a_protected_place_does_not_take_its_number():
    def add_first_slide(presentation):
        presentation.slides.add_slide(presentation.slide_layouts[0]).shapes.title.text = "Agenda"
        presentation.slides._sldIdLst.insert(0, presentation.slides._sldIdLst[-1])

    for form, place, change in [
        ("pptx", "slide 1", add_first_slide),
        ("docx", "paragraph 2", lambda document: document.paragraphs[1].insert_paragraph_before("Dear member,")),
    ]:
        assert checked(form, FILES[form], edited(form, FILES[form], change), protect=[place])[0] == []


def test_preview_fix_and_undo(tmp_path, cli):
    before, after = tmp_path / "before.docx", tmp_path / "after.docx"
    flattened = edited("docx", FILES["docx"], assign_again)
    before.write_bytes(FILES["docx"])
    after.write_bytes(flattened)
    preview = cli("check", before, after, "--diff")
    assert (
        'formatting (none) -> bold: "400 pounds"' in preview.out
        and "comment by Ada at paragraph 4: restored" in preview.out
    )
    assert after.read_bytes() == flattened
    assert cli("check", before, after, "--fix").status == 0
    assert damage("a.docx", FILES["docx"], after.read_bytes()) == []
    assert cli("check", before, after, "--undo").status == 0
    assert after.read_bytes() == flattened
