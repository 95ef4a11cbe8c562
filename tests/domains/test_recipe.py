import pytest

from tests.domains.helpers import damage, score

SEED = """# SCONES (makes 8)
## INGREDIENTS
Ingredient 1: 250 g flour
Ingredient 2: 1 1/2 teaspoons salt
## STEPS
Step 1: Rub in the butter.
Step 2: Bake for 12 minutes. (See Tip 2)
## TIPS
Tip 1: Keep it cold.
Tip 2: A hot tray lifts them.
"""


def test_wrapping_labels_and_the_spelling_of_amounts_are_free():
    rewritten = SEED.replace("250 g", "0.25kg").replace("1 1/2 teaspoons", "1½ tsp").replace("for 12", "for\n12")
    rewritten = rewritten.replace("Step 1:", "1.").replace("Step 2:", "2.").replace("Tip 1:", "- **Tip 1**:")
    assert damage("recipe", "a.txt", SEED, rewritten) == []


def test_the_yield_and_an_invented_ingredient_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("makes 8", "makes 6").replace("## STEPS", "Ingredient 3: 2 eggs\n## STEPS")
    assert damage("recipe", "a.txt", SEED, wrong) == [
        "ingredient eggs: invented (2)",
        "heading SCONES (MAKES 8): text SCONES (MAKES 8) -> SCONES (MAKES 6)",
    ]
    assert score("recipe", "a.txt", SEED, wrong) == pytest.approx(1)


def test_a_reference_follows_its_tip():
    renumbered = SEED.replace("Tip 1: Keep it cold.\nTip 2", "Tip 1")
    assert damage("recipe", "a.txt", SEED, renumbered.replace("Tip 2", "Tip 1")) == ["tip 1: lost (Keep it cold.)"]
    assert damage("recipe", "a.txt", SEED, renumbered)[0].endswith("(See Tip 2 (now another tip or none))")


def test_numbers_that_contradict_the_order_are_a_fault():
    assert damage("recipe", "a.txt", SEED, SEED.replace("Step 1", "Step 3")) == [
        "syntax fault the steps are not numbered in order: invented"
    ]


def test_a_quantity_counts_as_smaller_over_larger():
    assert score("recipe", "a.txt", SEED, SEED.replace("250 g", "1 kg")) == pytest.approx(0.4 * (0.25 + 1) / 2 + 0.6)


def test_words_before_a_label_cost_no_entry_and_a_renamed_part_is_one_fault():
    assert damage("recipe", "a.txt", SEED, SEED.replace("Tip 1:", "Cook's Tip 1:")) == ["note Cook's: invented"]
    seed = SEED.replace("Ingredient 1", "### Dough\nIngredient 1")
    assert damage("recipe", "a.txt", seed, seed.replace("Dough", "Doughs")) == ["heading DOUGH: text DOUGH -> DOUGHS"]
