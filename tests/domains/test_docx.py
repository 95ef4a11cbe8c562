from io import BytesIO

import docx
import pytest
from docx.shared import Pt

import docrelay
from tests.domains.office_files import damage, replaced, saved
from tests.domains.starters import starter

((NAME, SEED),) = starter("docx").seed.items()
BODY = "word/document.xml"


def edited(change):
    document = docx.Document(BytesIO(SEED))
    change(document)
    return saved(document)


def entries(candidate):
    return docrelay.compare("docx", {NAME: SEED}, {NAME: candidate})["damage"]


def test_assigning_each_paragraph_its_own_text_loses_what_was_in_it():
    def reassign(document):
        for paragraph in document.paragraphs:
            paragraph.text = paragraph.text

    found = entries(edited(reassign))
    assert {entry["list"] for entry in found if entry["kind"] == "lost"} == {"comment", "footnote", "picture"}
    dropped = {entry["field"] for entry in found if entry["kind"] == "changed" and "after" not in entry}
    assert dropped == {"formatting", "links", "fields", "objects", "tracked changes"}


def test_how_text_is_cut_into_runs_is_free():
    split = '<w:t>Sum</w:t></w:r><w:proofErr w:type="spellStart"/><w:r w:rsidR="00A1"><w:t>mary</w:t>'
    assert damage(NAME, SEED, replaced(SEED, BODY, "<w:t>Summary</w:t>", split)) == []


def test_spelling_out_what_a_style_gives_is_free_and_undoing_it_is_not():
    def heading(bold):
        def change(document):
            font = document.paragraphs[2].runs[0].font
            font.bold, font.size, font.name = bold, Pt(14), "Calibri"

        return edited(change)

    assert damage(NAME, SEED, heading(True)) == []
    assert damage(NAME, SEED, heading(False)) == ["paragraph Summary at paragraph 3: formatting (none) -> not bold"]


def test_a_blank_header_that_a_library_adds_is_free():
    assert damage(NAME, SEED, edited(lambda document: document.sections[0].first_page_header.paragraphs)) == []


def test_a_link_may_be_written_as_a_field():
    field = r'<w:fldSimple w:instr="HYPERLINK &quot;https://paths.example/checklist&quot;">\1</w:fldSimple>'
    assert damage(NAME, SEED, replaced(SEED, BODY, "<w:hyperlink .*?>(.*?)</w:hyperlink>", field)) == []


def test_a_page_number_is_a_cache():
    assert damage(NAME, SEED, replaced(SEED, "word/footer1.xml", ">3<", ">4<")) == []


def test_accepting_a_tracked_change_is_damage_though_the_text_is_the_same():
    accepted = replaced(SEED, BODY, "<w:del .*?</w:del><w:ins .*?>(.*?)</w:ins>", r"\1")
    (entry,) = entries(accepted)
    assert entry["field"] == "tracked changes"
    assert entry["before"] == 'deleted by Imogen Achebe: "six"; inserted by Imogen Achebe: "eight"'


def test_a_deleted_row_is_its_own_cells_and_no_others():
    def delete(document):
        table = document.tables[0]
        table._tbl.remove(table.rows[3]._tr)

    found = [(entry["kind"], entry["place"]) for entry in entries(edited(delete))]
    assert found == [("lost", f"table 1, row 4, column {column}") for column in (1, 2, 3, 4)]


def test_a_changed_style_is_one_entry_and_an_unused_one_is_none():
    def resize(name):
        return edited(lambda document: setattr(document.styles[name].font, "size", Pt(30)))

    assert [(entry["list"], entry["key"]) for entry in entries(resize("Heading 2"))] == [("style", "Heading 2")]
    assert entries(resize("Heading 3")) == []


def test_an_equations_signs_count():
    equation = (
        '<m:oMath><m:nary><m:naryPr><m:chr m:val="{}"/></m:naryPr><m:e><m:r><m:t>x</m:t></m:r></m:e></m:nary></m:oMath>'
    )
    seed, candidate = (replaced(SEED, BODY, "</w:p>", equation.format(sign) + "</w:p>") for sign in "∑∏")
    (line,) = damage(NAME, seed, candidate)
    assert "chr(∑)" in line
    assert "chr(∏)" in line


def test_a_text_box_counts_once():
    box = "<w:pict><w:txbxContent><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:txbxContent></w:pict>"
    both = f'<mc:AlternateContent><mc:Choice Requires="wps">{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>'
    seed, candidate = (
        replaced(SEED, BODY, "<w:t>Summary</w:t>", both.format(text, text) + "</mc:AlternateContent>")
        for text in ("Keep out", "Keep in")
    )
    assert damage(NAME, seed, candidate) == ["paragraph Keep out at paragraph 3, text box: text Keep out -> Keep in"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "fault"),
    [
        (
            "</w:tcPr><w:p>.*?</w:p>",
            "</w:tcPr>",
            "table 1, row 1, column 1: a table cell does not end with a paragraph",
        ),
        ("</w:tbl>", "<w:tr/></w:tbl>", "table 1, row 7: a table row has no cells"),
        ('Reference w:id="2"', 'Reference w:id="9"', "a footnote is referred to and is not there"),
        ("<w:body>", "<w:body><w:r><w:t>Hello</w:t></w:r>", "a run stands outside any paragraph"),
        ("<w:delText.*?</w:delText>", "<w:t>six</w:t>", "not marked as deleted"),
        ("</w:body>", "<w:p/></w:body>", "the children of <body> are out of order"),
    ],
)
def test_what_word_would_call_corrupt(pattern, replacement, fault):
    result = docrelay.compare("docx", {NAME: SEED}, {NAME: replaced(SEED, BODY, pattern, replacement)})
    assert any(fault in problem for problem in result["problems"])
