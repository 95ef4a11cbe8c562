import pytest

from tests.domains.helpers import damage, score

SEED = """A0012/26 NOTAMN
Q) XVRA/QMRLC/IV/BO /A /000/999/5812N01904W005
A) XVKH B) 2603092230 C) 2603140500 EST
E) RWY 08 CLSD. SEE
A0009/26
AND: A) SIGNS F) LIGHTS
F) SFC     G) FL050

A0013/26 NOTAMC A0002/26
A) XVSO B) 2603060812
E) FUEL AVBL.
SOURCE: XVRAYNYX
"""


def test_padding_wrapping_and_message_brackets_are_free():
    first, second = SEED.replace(" /", "/").replace(" EST", "EST").split("\n\n")
    assert damage("aviation", "a.txt", SEED, f"({' '.join(first.split())})\n({second.strip()})") == []


def test_a_lost_estimate_flag_is_damage_that_the_score_does_not_weigh():
    firm = SEED.replace(" EST", "")
    assert damage("aviation", "a.txt", SEED, firm) == ["notice A0012/26: end 2603140500 EST -> 2603140500"]
    assert score("aviation", "a.txt", SEED, firm) == pytest.approx(1)


def test_coverage_counts_twice():
    assert score("aviation", "a.txt", SEED, SEED.split("\n\n")[0]) == pytest.approx(0.25 * ((1 + 2 / 3) / 2) ** 0.5)


def test_a_sentence_after_the_last_notice_costs_only_itself():
    assert damage("aviation", "a.txt", SEED, SEED + "All done.") == ["unread text All done.: invented"]


def test_a_limit_may_be_spelt_out_and_the_text_may_list_a_height():
    seed = SEED.replace("F) LIGHTS", "F) 30M MAST").replace("SFC", "SURFACE")
    assert damage("aviation", "a.txt", seed, seed.replace("SURFACE", "1,500FT")) == [
        "notice A0012/26: lower limit SURFACE -> 1,500FT"
    ]


def test_a_cited_notice_at_the_start_of_a_line_is_text():
    seed = SEED.replace("A0009/26", "A0009/26 NOTAMN FOR WORKS")
    assert damage("aviation", "a.txt", seed, seed.replace("SEE\n", "SEE ")) == []
