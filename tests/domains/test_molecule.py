import pytest

from tests.domains.helpers import damage, score

RING = [(1, 2, 2), (2, 3, 1), (3, 4, 2), (4, 5, 1), (5, 6, 2), (6, 1, 1)]


def record(name="pyridinol", elements="NCCCCCO", bonds=(*RING, (2, 7, 1)), order=range(1, 8), scale=1):
    place = {atom: n for n, atom in enumerate(order, 1)}
    lines = [name, "", "", f"{len(place):3}{len(bonds):3}  0  0  0  0  0  0  0  0999 V2000"]
    lines += [f"{atom * scale:10.4f}{0:10.4f}{0:10.4f} {elements[atom - 1]:3} 0  0" for atom in order]
    lines += [f"{place[a]:3}{place[b]:3}{kind:3}  0" for a, b, kind in bonds]
    return "\n".join([*lines, "M  END", "> <PKA>", "0.75", "", "$$$$", ""])


@pytest.mark.parametrize("scale", [1, 0], ids=["drawn", "no coordinates"])
def test_atom_numbers_and_the_kekule_form_are_free(scale):
    bonds = [(7, 2, 1), *((a, b, 3 - kind) for a, b, kind in RING)]
    redrawn = record(bonds=bonds, order=[7, 3, 1, 5, 2, 6, 4], scale=scale)
    assert damage("molecule", "a.sdf", record(scale=scale), redrawn) == []


def test_a_tautomer_is_not_another_kekule_form():
    one, other = (
        record(
            elements="NCNCCC",
            bonds=[(n, n % 5 + 1, int(kind)) for n, kind in enumerate(kinds, 1)] + [(4, 6, 1)],
            order=range(1, 7),
        )
        for kinds in ("12121", "21121")
    )
    assert damage("molecule", "a.sdf", one, other) == [
        "bond 1-2 of pyridinol: order single -> double",
        "bond 2-3 of pyridinol: order double -> single",
    ]


def test_v3000_says_the_same_as_v2000():
    atoms = [f"{n} {element} {n} 0 0 0" for n, element in enumerate("NCCCCCO", 1)]
    bonds = [f"{n} {kind} {a} {b}" for n, (a, b, kind) in enumerate([*RING, (2, 7, 1)], 1)]
    table = ["BEGIN CTAB", "COUNTS 7 7 0 0 0", "BEGIN ATOM", *atoms, "END ATOM", "BEGIN BOND", *bonds, "END BOND"]
    lines = "".join(f"M  V30 {line}\n" for line in [*table, "END CTAB"])
    newer = f"pyridinol\n\n\n  0  0  0     0  0            999 V3000\n{lines}M  END\n> <PKA>\n0.750\n"
    assert damage("molecule", "a.sdf", record(), newer) == []


def test_a_wedge_is_damage_that_the_score_does_not_weigh():
    wedged = record().replace("  2  7  1  0", "  2  7  1  1")
    assert damage("molecule", "a.sdf", record(), wedged) == ["bond 2-7 of pyridinol: stereo (none) -> wedge from 2"]
    assert score("molecule", "a.sdf", record(), wedged) == pytest.approx(1)


def test_a_wrong_element_costs_its_share_of_the_structure():
    assert score("molecule", "a.sdf", record(), record(elements="NCCCCCS")) == pytest.approx(0.5 * 6 / 7 + 0.5)


def test_a_new_name_or_a_lost_first_atom_is_one_fault():
    assert damage("molecule", "a.sdf", record(), record("pyridone")) == [
        "molecule pyridinol: name pyridinol -> pyridone"
    ]
    assert damage("molecule", "a.sdf", record(order=[7, *range(1, 7)]), record(bonds=RING, order=range(1, 7))) == [
        "atom 1 of pyridinol: lost (element O, position 7 0 0)",
        "bond 1-3 of pyridinol: lost (single)",
    ]


@pytest.mark.parametrize("header", ["pyridinol\n\n\n\n", "\npyridinol\n", "pyridinol\n\none\ntwo\n"])
def test_the_name_is_found_in_a_header_of_the_wrong_length(header):
    assert score("molecule", "a.sdf", record(), record().replace("pyridinol\n\n\n", header)) == pytest.approx(1)


def test_a_list_of_charges_overrules_every_atom_line():
    seed = record().replace("O   0  0", "O   0  5").replace("M  END", "M  CHG  2   1   1   7  -1\nM  END")
    assert damage("molecule", "a.sdf", seed, seed.replace("2   1   1   7  -1", "1   1   1")) == [
        "atom 7 of pyridinol: charge -1 -> 0 (-1 on the atom's line)"
    ]


def test_aliases_cannot_change_atoms_unseen():
    seed, swapped = (record().replace("M  END", f"A    1\n{a}\nA    7\n{b}\nM  END") for a, b in ("XY", "YX"))
    assert len(damage("molecule", "a.sdf", seed, swapped)) == 2
