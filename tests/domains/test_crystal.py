import pytest

from tests.domains.helpers import damage, score

SEED = """data_salt
_chemical_formula_sum 'Cl Na'
_cell_length_a 5.640(2)
_symmetry_space_group_name_H-M 'F m -3 m'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
Na1 0 0 0
Cl1 0.5 0.5 0.5
"""


def test_quotes_newer_tags_and_row_layout_are_free():
    rewritten = SEED.replace("_symmetry_space_group_name_H-M", "_SPACE_GROUP_NAME_H-M_ALT").replace("'", '"')
    rewritten = rewritten.replace("Na1 0 0 0\n", "").replace("0.5 0.5\n", ".50\n0.5 Na1 0.0 0 0\n")
    assert damage("crystal", "a.cif", SEED, rewritten) == []


def test_a_lost_uncertainty_is_damage_that_the_score_does_not_weigh():
    bare = SEED.replace("(2)", "")
    assert damage("crystal", "a.cif", SEED, bare) == ["item _cell_length_a: value 5.640(2) -> 5.64"]
    assert score("crystal", "a.cif", SEED, bare) == pytest.approx(1)


def test_a_moved_atom_earns_its_band():
    moved = SEED.replace("Cl1 0.5", "Cl1 0.52")
    assert score("crystal", "a.cif", SEED, moved) == pytest.approx(1 - 0.30 * 0.7 * (1 - 0.3) / 3 / 2)


def test_a_short_row_costs_only_itself():
    assert damage("crystal", "a.cif", SEED, SEED.replace("Na1 0 0 0", "Na1 0 0")) == [
        "atom Na1: lost (fract_x 0, fract_y 0, fract_z 0)",
        "syntax fault the values of a loop do not fill its rows: invented",
        "unread text Na1 0 0: invented",
    ]


def test_blocks_may_change_places_but_items_may_not_change_blocks():
    extra = "data_global\n_journal_year 2026\n"
    assert damage("crystal", "a.cif", extra + SEED, SEED + extra) == []
    assert damage("crystal", "a.cif", extra + SEED, f"data_global\n{SEED}_journal_year 2026\n") == [
        "item _journal_year: block (none) -> data_salt"
    ]


def test_any_renamed_block_is_one_fault():
    seed = "data_global\n_journal_year 2026\n" + SEED
    assert damage("crystal", "a.cif", seed, seed.replace("data_salt", "data_nacl")) == [
        "data block data_salt: name data_salt -> data_nacl"
    ]


def test_the_terms_of_an_operation_have_no_order_and_a_code_keeps_its_zeros():
    seed = SEED + "_database_code 0012\nloop_\n_symmetry_equiv_pos_as_xyz\n'-x, y+1/2, -z+1/2'\n"
    assert damage("crystal", "a.cif", seed, seed.replace("y+1/2, -z+1/2", "1/2+Y,1/2-Z").replace("0012", "12")) == [
        "item _database_code: value 0012 -> 12"
    ]
