import pytest

from tests.domains.helpers import damage, score

SEED = """[WEAVING]
Shafts=4
Rising Shed=true
[THREADING]
1=1
2=2
3=3
4=4
[LIFTPLAN]
1=1,2
2=3,4
[WARP COLORS]
2=5
"""


def test_letter_case_spacing_and_the_order_of_shafts_are_free():
    rewritten = SEED.replace("true", "Yes").replace("THREADING", "Threading").replace("1=1,2", "1 = 2, 1")
    assert damage("weaving", "a.wif", SEED, rewritten) == []


def test_lift_plans_and_thread_colours_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("2=3,4", "2=2,4").replace("2=5", "2=6")
    assert damage("weaving", "a.wif", SEED, wrong) == ["end 2: colour 5 -> 6", "pick 2: shafts 3,4 -> 2,4"]
    assert score("weaving", "a.wif", SEED, wrong) == pytest.approx(1)


def test_a_lost_end_costs_threading_and_settings():
    assert score("weaving", "a.wif", SEED, SEED.replace("4=4\n", "")) == pytest.approx(0.6 + 0.3 * 0.75 + 0.1 * 0.75**2)


def test_a_repeated_line_is_one_entry_too_many():
    repeated = SEED.replace("3=3\n", "3=3\n3=3\n")
    assert damage("weaving", "a.wif", SEED, repeated) == ["syntax fault [THREADING] 3 is given twice: invented"]
    assert score("weaving", "a.wif", SEED, repeated) == pytest.approx(0.7 + 0.3 * 4 / 5)


def test_a_second_value_and_a_lost_bracket_are_one_fault_each():
    assert damage("weaving", "a.wif", SEED, SEED.replace("3=3\n", "3=3\n3=4\n").replace("PLAN]", "PLAN")) == [
        "unread text [THREADING] 3=4: invented",
        "syntax fault [LIFTPLAN lacks its bracket: invented",
    ]
