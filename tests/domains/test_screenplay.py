import pytest

from tests.domains.helpers import damage, score

SEED = """# CHARACTERS:

- MRS. OTT: a baker
- JO: her son

# DIALOGUE:

MRS. OTT: (floury) It's the oven.

(A bell rings.)

JO: It is always the oven.
"""


def test_wrapping_quotes_and_heading_levels_are_free():
    rewritten = SEED.replace("always ", "always\n").replace("'", "’").replace("# ", "## ")
    assert damage("screenplay", "a.txt", SEED, rewritten.replace(": (floury)", " (floury):")) == []
    assert damage("screenplay", "a.txt", SEED, SEED.replace("\n\n", "\n")) == []


def test_descriptions_and_asides_are_damage():
    assert damage("screenplay", "a.txt", SEED, SEED.replace("baker", "banker").replace("(floury) ", "")) == [
        "character MRS. OTT: description a baker -> a banker",
        "passage of MRS. OTT: speech (floury) It's the oven. -> It's the oven.",
    ]


def test_a_speech_matches_whole_or_not_at_all():
    seed = "AL: one\n\nBO: two\n"
    assert score("screenplay", "a.txt", seed, seed.replace("two", "twx")) == pytest.approx(
        0.45 / 2 + 0.4 + 0.15 * 12 / 13
    )


def test_a_label_left_on_a_direction_costs_only_that_direction():
    labelled = SEED.replace("(A bell", "SD1: (A bell")
    assert damage("screenplay", "a.txt", SEED, labelled) == ["passage of stage direction: label (none) -> SD1"]


def test_a_name_may_begin_with_mc():
    seed = SEED.replace("JO", "McGEE")
    assert damage("screenplay", "a.txt", seed, seed.replace("always", "never")) == [
        "passage of McGEE: speech It is always the oven. -> It is never the oven."
    ]
