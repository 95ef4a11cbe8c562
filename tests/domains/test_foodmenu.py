import pytest

from tests.domains.helpers import damage, score

SEED = """======
  THE QUAY
======
--- FISH & CHIPS ---
  COD SUPPER Fried in beer batter.    $2.00  [F] [G]
  Oysters                             market price  [Sh]
--- DRINKS ---
  Stout                               $0.50  (A) [G]
------
ALLERGEN LEGEND:
  [F] Fish   [G] Gluten
"""


def test_layout_and_the_order_of_marks_are_free():
    rewritten = """# The Quay
## Fish & Chips
- COD SUPPER Fried in beer batter. ..... $2 [G, F]
- Oysters — Market Price [Sh]
DRINKS
$0.50 Stout [G] (A)
ALLERGEN LEGEND:
[G] = Gluten
[F] = Fish"""
    assert damage("foodmenu", "a.txt", SEED, rewritten) == []


def test_unpriced_items_and_the_legend_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("  [Sh]", "").replace("Gluten", "Garlic")
    assert damage("foodmenu", "a.txt", SEED, wrong) == [
        "item Oysters: allergens Sh -> (none)",
        "legend entry [G]: meaning Gluten -> Garlic",
    ]
    assert score("foodmenu", "a.txt", SEED, wrong) == pytest.approx(1)


def test_a_renamed_section_is_one_fault():
    assert damage("foodmenu", "a.txt", SEED, SEED.replace("& CHIPS", "& PEAS")) == [
        "section FISH & CHIPS: name FISH & CHIPS -> FISH & PEAS"
    ]


def test_faults_in_an_item_multiply():
    wrong = SEED.replace("$2.00  [F]", "$4.00")
    cod = (1 - 0.8 * 0.5) * (1 - 0.7 * 0.5)
    assert score("foodmenu", "a.txt", SEED, wrong) == pytest.approx(0.85 * (cod + 1) / 2 + 0.15)


def test_a_sign_is_content_and_a_leading_zero_or_the_case_of_a_caption_is_not():
    rewritten = SEED.replace("$0.50", "$.5").replace("ALLERGEN LEGEND:", "Allergen Legend")
    assert damage("foodmenu", "a.txt", SEED, rewritten.replace("SUPPER", "SUPPER -")) == []
    assert damage("foodmenu", "a.txt", SEED, SEED.replace("$0.50", "-$0.50")) == ["item Stout: price $0.50 -> -$0.50"]
