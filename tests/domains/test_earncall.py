import pytest

from tests.domains.helpers import damage, score

SEED = """Operator: Go ahead.
Inés R. Mora: Sales were up 5% and costs 2%. Guidance: it's a year-over-year gain.
Dirk van Loon (Tarn Bank): Why?
Inés R. Mora: Prices.
"""


def test_wrapping_bold_names_and_curly_quotes_are_free():
    rewritten = SEED.replace("Operator:", "**OPERATOR:**\n").replace(" Guid", "\nGuid").replace("r-y", "r-\ny")
    assert damage("earncall", "a.txt", SEED, rewritten.replace("'", "’")) == []


def test_exchanged_figures_are_damage_that_the_figure_score_does_not_see():
    seed, wrong = "Ana: Up 5%, not 2%.", "Ana: Up 2%, not 5%."
    assert damage("earncall", "a.txt", seed, wrong) == [
        'turn of Ana "Up 5%, not 2%.": text Up 5%, not 2%. -> Up 2%, not 5%.'
    ]
    assert score("earncall", "a.txt", seed, wrong) == pytest.approx(0.40 * 12 / 14 + 0.35 + 0.25)


def test_a_wrong_speaker_is_one_fault():
    assert damage("earncall", "a.txt", SEED, SEED.replace("Dirk van Loon", "Ben Oh")) == [
        'turn of Dirk van Loon (Tarn Bank) "Why?": speaker Dirk van Loon (Tarn Bank) -> Ben Oh (Tarn Bank)'
    ]


def test_a_lost_turn_costs_its_text_and_its_place():
    shorter = SEED.replace("Operator: Go ahead.\n", "")
    assert score("earncall", "a.txt", SEED, shorter) == pytest.approx(0.40 * 3 / 4 + 0.35 + 0.25 * 6 / 7)


def test_a_title_costs_only_itself():
    assert damage("earncall", "a.txt", SEED, "Spring call\n===\n" + SEED) == ["heading Spring call: invented"]


def test_a_dash_at_the_margin_is_kept_and_a_name_may_be_spelled_two_ways():
    seed = "OPERATOR: Go.\nUnidentified analyst: Up - a lot.\nOperator: Next."
    assert damage("earncall", "a.txt", seed, seed.replace(" - ", "\n- ")) == []
    assert damage("earncall", "a.txt", seed, seed.replace("lot", "bit"))[0].startswith("turn of Unidentified analyst")
