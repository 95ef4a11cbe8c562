import pytest

from tests.domains.helpers import damage, score

SEED = """UNH+1+ORDERS:D:96A:UN'
BGM+220+PO7+9'
NAD+BY+11'
RFF+VA:GB1'
NAD+SU+22'
LIN+1++501:EN'
IMD+F++:::Bosun?'s chair'
QTY+21:4'
PRI+AAA:12.5'
MOA+203:50'
LIN+2++502:EN'
QTY+21:1'
UNT+13+1'
"""


def faults(candidate):
    return damage("edifact", "a.edi", SEED, candidate)


def test_separators_wrapping_and_number_spelling_are_free():
    other = SEED.replace("12.5", "12,50").replace("'\n", "~").replace("?'", "'").replace("+", "|")
    assert faults("UNA:|,! ~" + other) == []
    line = SEED.replace("\n", "").replace("+9'", "+9++'")
    assert faults("\n".join(line[n : n + 17] for n in range(0, len(line), 17))) == []


def test_an_amount_and_the_document_number_are_one_fault_each():
    assert faults(SEED.replace("203:50", "203:60").replace("PO7", "PO8")) == [
        "line item 501: MOA 203 50 -> 60",
        "message ORDERS PO7: BGM 220+PO7+9 -> 220+PO8+9",
    ]


def test_a_reference_belongs_to_its_party():
    assert faults(SEED.replace("RFF+VA:GB1'\nNAD+SU+22'", "NAD+SU+22'\nRFF+VA:GB1'")) == [
        "message ORDERS PO7: segment order (none) -> UNH, BGM, NAD BY, NAD SU, RFF VA"
    ]


def test_renumbering_after_a_lost_item_costs_nothing_more():
    shorter = SEED[: SEED.index("LIN+1")] + "LIN+1++502:EN'\nQTY+21:1'\nUNT+8+1'"
    assert [fault.partition(" (")[0] for fault in faults(shorter)] == ["line item 501: lost"]


def test_a_price_counts_as_smaller_over_larger():
    detail = (1 - 0.15 * 0.5 + 1) / 2
    assert score("edifact", "a.edi", SEED, SEED.replace("12.5", "25")) == pytest.approx(0.2 + 0.8 * detail)


def test_slips_are_read_but_are_faults():
    assert faults(SEED.replace("?'", "'").replace("21:4'", "21:4").replace("UNT+13", "UNT+12")) == [
        "syntax fault a ' in a value is not released: invented",
        "syntax fault a segment has no terminator: invented",
        "syntax fault UNT+12+1 has the wrong count or reference: invented",
    ]


def test_a_changed_interchange_reference_is_no_fault_in_its_messages():
    seed = "UNB+UNOC:3+S+R+240101:1200+77'\n" + SEED.replace("12.5", "12.5:CT::10") + "UNZ+1+77'"
    assert damage("edifact", "a.edi", seed, seed.replace("+77", "+78").replace("::10", "::10.0")) == [
        "envelope UNB 77: header UNOC:3+S+R+240101:1200+77 -> UNOC:3+S+R+240101:1200+78"
    ]
