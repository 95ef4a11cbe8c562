from io import BytesIO

import pptx
import pytest
from pptx.util import Pt

import docrelay
from tests.domains.office_files import damage, replaced, saved
from tests.domains.starters import starter

((NAME, SEED),) = starter("pptx").seed.items()


def edited(change):
    deck = pptx.Presentation(BytesIO(SEED))
    change(deck)
    return saved(deck)


def entries(candidate):
    return docrelay.compare("pptx", {NAME: SEED}, {NAME: candidate})["damage"]


def test_damage_is_placed_by_slide_and_shape():
    (entry,) = entries(replaced(SEED, "ppt/slides/slide3.xml", "Walkers", "Cyclists"))
    assert (entry["place"], entry["field"]) == ("slide 3, title", "text")


def test_a_moved_slide_is_one_entry():
    def move(deck):
        slides = deck.slides._sldIdLst
        slides.append(slides[1])

    assert damage(NAME, SEED, edited(move)) == ["slide What we did at slide 2: moved"]


def test_a_deleted_slide_harms_no_other():
    def delete(deck):
        slides = deck.slides._sldIdLst
        deck.part.drop_rel(slides[1].rId)
        slides.remove(slides[1])

    found = entries(edited(delete))
    assert {(entry["kind"], entry["place"].split(",")[0]) for entry in found} == {("lost", "slide 2")}


def test_a_renamed_shape_is_one_entry():
    (entry,) = entries(replaced(SEED, "ppt/slides/slide5.xml", 'name="Table 2"', 'name="Costs"'))
    assert (entry["field"], entry["after"]) == ("name", "Costs")


def test_assigning_a_frame_its_own_text_loses_levels_formatting_and_links():
    def reassign(deck):
        for slide in (deck.slides[1], deck.slides[6]):
            slide.placeholders[1].text_frame.text = slide.placeholders[1].text_frame.text

    assert {entry["field"] for entry in entries(edited(reassign))} == {"level", "formatting", "links"}


def test_spelling_out_what_the_master_gives_is_free():
    def title_of(size):
        def change(deck):
            title = deck.slides[1].shapes.title
            title.left, title.top, title.width, title.height = title.left, title.top, title.width, title.height
            font = title.text_frame.paragraphs[0].runs[0].font
            font.size, font.name, font.bold = Pt(size), "Calibri", False

        return edited(change)

    assert entries(title_of(44)) == []
    assert [entry["after"] for entry in entries(title_of(40))] == ["size 40"]


def test_an_empty_notes_page_is_free():
    assert entries(edited(lambda deck: deck.slides[2].notes_slide)) == []


def test_a_charts_cached_numbers_are_content():
    (entry,) = entries(replaced(SEED, "ppt/charts/chart1.xml", "16250", "16520"))
    assert (entry["list"], entry["field"]) == ("chart", "series")


@pytest.mark.parametrize(
    ("part", "pattern", "replacement", "fault"),
    [
        ("presentation", 'sldId id="257"', 'sldId id="256"', "two slides have the same id"),
        ("presentation", "<p:sldId .*?>", "", "its relationship was left"),
        ("slides/slide1", "<a:p>.*?</a:p>", "", "slide 1, title: a text body has no paragraph"),
        ("slides/slide5", "<a:tc>.*?</a:tc>", "", "a table row's cells do not fit the grid"),
        (
            "slides/slide1",
            "</p:sld>",
            '<p:timing><p:spTgt spid="9"/></p:timing></p:sld>',
            "an animation's shape is gone",
        ),
    ],
)
def test_what_powerpoint_would_call_corrupt(part, pattern, replacement, fault):
    result = docrelay.compare("pptx", {NAME: SEED}, {NAME: replaced(SEED, f"ppt/{part}.xml", pattern, replacement)})
    assert any(fault in problem for problem in result["problems"])
