import pytest

from tests.domains.helpers import damage, score

SEED = """TITLE     A BRIDGE OF TWO SULPHURS
SSBOND   1 CYS A    2    CYS A    5                          1555   1555  2.04
ATOM      1  SG  CYS A   2       1.000   2.000   3.000  1.00 10.00           S
ATOM      2  SG  CYS A   5       3.040   2.000   3.000  1.00 12.00           S
CONECT    1    2
END
"""


def test_serials_and_continuation_lines_are_free():
    rewritten = SEED.replace("    2  SG", "   17  SG").replace("    1    2\n", "    1   17\n")
    assert damage("protein", "a.pdb", SEED, rewritten.replace(" OF TWO", "\nTITLE    2 OF TWO")) == []


def test_occupancy_and_connections_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("1.00 12", "0.50 12").replace("CONECT    1    2\n", "")
    assert damage("protein", "a.pdb", SEED, wrong) == [
        "atom A CYS 5 SG: occupancy 1 -> 0.5",
        "connection A CYS 2 SG to A CYS 5 SG: lost",
    ]
    assert score("protein", "a.pdb", SEED, wrong) == pytest.approx(1)


def test_a_moved_atom_and_a_wrong_disulphide_cost_their_weights():
    wrong = SEED.replace("3.040", "4.040").replace("CYS A    5", "CYS A    6")
    assert score("protein", "a.pdb", SEED, wrong) == pytest.approx(1 - 0.34 * 0.5 / 2 - 0.07)


def test_a_single_spaced_atom_costs_its_columns_and_no_value():
    atom = SEED.splitlines()[2]
    assert damage("protein", "a.pdb", SEED, SEED.replace(atom, " ".join(atom.split()))) == [
        "atom A CYS 2 SG: columns (none) -> slipped"
    ]


def test_numbers_with_no_decimals_are_read():
    assert score("protein", "a.pdb", SEED, SEED.replace("  1.000   2.000   3.000  1.00 10.00", "1 2 3 1 10")) > 0.999


def test_an_early_end_hides_the_atoms_from_other_readers():
    early = SEED.replace("END\n", "").replace("ATOM      2", "END\nATOM      2")
    assert damage("protein", "a.pdb", SEED, early) == ["syntax fault atoms follow END, where readers stop: invented"]
