import pytest

from tests.domains.helpers import damage, score

SEED = "# Branch: main\n040000        - docs\n100644     1200 docs/user guide.md\n100755       80 run.sh\n"


def test_spelling_and_order_are_free():
    rewritten = "#Branch: main\n100755\t80\t./run.sh\n40000 - docs/\n100644 1,200 docs/user guide.md"
    assert damage("filesystem", "a.txt", SEED, rewritten) == []


def test_a_lost_size_and_header_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("1200", "-").removeprefix("# Branch: main")
    assert damage("filesystem", "a.txt", SEED, wrong) == [
        "entry docs/user guide.md: size 1200 -> -",
        "comment Branch: main: lost",
    ]
    assert score("filesystem", "a.txt", SEED, wrong) == pytest.approx(1)


def test_a_lost_entry_counts_in_recall_and_in_coverage():
    wrong = SEED.replace("100755       80 run.sh\n", "").replace("1200", "600")
    assert score("filesystem", "a.txt", SEED, wrong) == pytest.approx(2 / 3 * (0.3 * 2 / 3 + 0.25 + 0.25 / 2 + 0.2))
