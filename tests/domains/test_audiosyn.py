import pytest

from tests.domains.helpers import damage, score

SEED = """<CsoundSynthesizer>
<CsInstruments>
sr = 48000
instr 1
  aTone oscili 0.5, p4
  out aTone
endin
</CsInstruments>
<CsScore>
t 0 60
i1 0 1 440
i1 1 . 550
</CsScore>
</CsoundSynthesizer>
"""


def test_spacing_numbers_carries_and_continued_lines_are_free():
    rewritten = SEED.replace("i1 1 . 550", "i 1 1.0 1 550").replace("0.5, p4", ".50,\\\n p4").replace(" = ", "=")
    assert damage("audiosyn", "a.csd", SEED, rewritten) == []


def test_tempo_and_one_number_in_an_instrument_are_damage():
    assert damage("audiosyn", "a.csd", SEED, SEED.replace("0 60", "0 90").replace("0.5", "0.9")) == [
        "orchestra line in 1: code aTone oscili 0.5, p4 -> aTone oscili 0.9, p4",
        "score line t: value 0 60 -> 0 90",
    ]


def test_a_renumbered_instrument_is_one_fault():
    assert damage("audiosyn", "a.csd", SEED, SEED.replace("instr 1", "instr 7")) == ["instrument 1: name 1 -> 7"]


def test_a_lost_note_costs_coverage_and_sequence():
    rest = 0.25 + 0.15 + 0.25 + 0.25 * 2 / 3 + 0.10 * 0.94
    lost = SEED.replace("i1 1 . 550\n", "")
    assert score("audiosyn", "a.csd", SEED, lost) == pytest.approx((0.5**2.5 * rest) ** 0.5, abs=0.001)


def test_a_lost_closing_tag_loses_no_note():
    unclosed = SEED.replace("</CsScore>", "")
    assert damage("audiosyn", "a.csd", SEED, unclosed) == ["syntax fault <csscore> is not closed: invented"]


def test_a_note_carries_from_its_own_instrument_within_the_section():
    seed = "i1 0 1 11 12\ni2 1 2 21 22\ni1 2 . . 13\ns\ni1 0 1\n"
    assert damage("audiosyn", "a.sco", seed, seed.replace(". . 13", "1\n  11 13")) == []
    assert damage("audiosyn", "a.sco", seed, seed.replace("s\ni1 0 1", "s\ni1 0 1 11")) == [
        "score line i1 at 0: p4 (none) -> 11"
    ]


def test_the_score_carries_from_any_instrument():
    seed = "i2 0 1 21\ni1 1 1 .\n"
    assert score("audiosyn", "a.sco", seed, seed.replace(".", "21")) == pytest.approx(1)
