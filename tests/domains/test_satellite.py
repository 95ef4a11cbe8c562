import pytest

from tests.domains.helpers import damage, score

SEED = """HALCYON 1
1 70663U 09041B   26068.19862873  .00000533  00000+0  13731-3 0  9990
2 70663  98.2118 184.2871 0011566 285.4717  33.8844 14.63120607893298
TERN RELAY EAST
1 71463U 11027A   26066.91763888  .00000017  00000+0  00000+0 0  9998
2 71463   2.8762 299.4126 0003056  12.8350 316.6434  1.00273199 54653
"""
LINES = SEED.splitlines()


def test_name_prefix_and_zero_padding_are_free():
    rewritten = "0 " + SEED.replace("  98.", " 098.").replace("\n", "  \n\n")
    assert damage("satellite", "a.tle", SEED, rewritten) == []


def test_a_wrong_checksum_is_damage_and_a_mended_one_is_not():
    wrong = SEED.replace(LINES[1], LINES[1][:-1] + "x")
    assert damage("satellite", "a.tle", SEED, wrong) == [
        f"element set {LINES[1][2:7]} HALCYON 1: line 1 checksum (none) -> wrong (x)"
    ]
    assert score("satellite", "a.tle", SEED, wrong) == pytest.approx(1)
    assert damage("satellite", "a.tle", wrong, SEED) == []


def test_a_name_is_a_tenth_of_its_set():
    assert score("satellite", "a.tle", SEED, "\n".join(LINES[1:])) == pytest.approx(0.95)


def test_collapsed_blanks_cost_the_columns_and_no_value():
    slipped = SEED.replace(LINES[5], " ".join(LINES[5].split()))
    assert damage("satellite", "a.tle", SEED, slipped) == [
        f"element set {LINES[5][2:7]} TERN RELAY EAST: line 2 columns (none) -> slipped"
    ]
