import pytest

from tests.domains.helpers import damage, score

SEED = """---
title: "Bees"
---

## Spring [@(1,0) | 32pt]

- Feed syrup [@(1,2)]
  - Thin [@(2,3)]
[IMAGE: hive.png @(6,2)]

::: {.notes}
Mind the smoke.
:::

## Autumn [@(1,0)]

- Take honey [@(1,2)]
"""


def test_bullet_marks_quotes_and_the_spelling_of_positions_are_free():
    rewritten = SEED.replace('"', "").replace("- ", "* ").replace("@(1,2)", "@(1.0, 2)").replace("  *", "    *")
    assert damage("slides", "a.md", SEED, rewritten) == []


def test_a_bullet_on_the_wrong_slide_and_a_font_size_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("- Feed syrup [@(1,2)]\n", "").replace("32pt", "30pt") + "- Feed syrup [@(1,2)]\n"
    assert damage("slides", "a.md", SEED, wrong) == ["element on “Spring”: size 32 -> 30", "element on “Spring”: moved"]
    assert score("slides", "a.md", SEED, wrong) == pytest.approx(1)


def test_a_shifted_bullet_costs_content_and_position():
    shifted = SEED.replace("honey [@(1,2)]", "honey [@(5,2)]")
    assert score("slides", "a.md", SEED, shifted) == pytest.approx(1 - 0.4 * 0.15 * (4 / 20) / 6 - 0.15 * (4 / 10) / 6)


def test_unclosed_notes_end_with_their_slide():
    assert damage("slides", "a.md", SEED, SEED.replace(":::\n", "")) == ["syntax fault notes are not closed: invented"]


def test_a_bullet_may_wrap():
    assert damage("slides", "a.md", SEED, SEED.replace("Feed syrup", "Feed\n  syrup")) == []


def test_one_hash_starts_a_slide_only_where_it_cannot_be_text():
    assert damage("slides", "a.md", SEED, SEED.replace("## Spring", "# Spring")) == []
    assert damage("slides", "a.md", "## Bees", "# Bees") == []
    assert score("slides", "a.md", SEED, SEED + "# of hives\n") == pytest.approx(1)
