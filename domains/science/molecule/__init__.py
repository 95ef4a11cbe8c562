"""Compounds in MDL SD files."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    banded,
    by_key,
    distinct,
    divide,
    mean,
    number,
    ratio,
    squeeze,
    weighted,
)
from docrelay.scoring.pairing import equal_places, unpaired
from domains.readers.numbers import spell_number
from domains.science.molecule.sdfile import Molecule, read_sdfile
from domains.science.molecule.structure import AROMATIC, Structure, agreement, is_redrawn, match_atoms

_IDENTIFIER_ITEMS = (
    "PUBCHEM_COMPOUND_CID",
    "CID",
    "ID",
    "Compound_ID",
    "PUBCHEM_SMILES",
    "SMILES",
    "PUBCHEM_OPENEYE_CAN_SMILES",
)
_ORDERS = {"1": "single", "2": "double", "3": "triple", AROMATIC: "aromatic"}
_STEREO = {"1": "wedge", "3": "cis or trans", "4": "wavy", "6": "hash"}
_LISTS = {
    "molecule": "its name, program line, comment and chiral flag",
    "atom": "its element, position, charge, isotope and flags; not its number",
    "bond": "its two atoms, order and wedge; either Kekulé form of an aromatic ring",
    "data item": "its value",
    "table line": "any other line of a connection table, as text",
}


class Compound(NamedTuple):
    identifier: str
    name: str  # What its records go by: the identifier, made unique.
    molecule: Molecule
    structure: Structure
    items: dict[str, str]
    file: str | None


# What makes two compounds the same one, surest first.
_TRAITS: tuple[Callable[[Compound], Hashable], ...] = (
    lambda compound: (compound.identifier, *compound.structure.positions),
    lambda compound: compound.identifier or object(),
    lambda compound: tuple(compound.structure.positions),
    lambda compound: compound.name,
)


def parse(files: Files, document: Document) -> None:
    compounds = document.extra["compounds"] = []
    seen: Counter[str] = Counter()
    for molecule in (molecule for _, text in document.each_file(files) for molecule in read_sdfile(text, document)):
        items = {name: value for _, name, value in molecule.items}
        identifier = next(filter(None, map(items.get, _IDENTIFIER_ITEMS)), molecule.header.get("name", ""))
        name = identifier[:40] or "unnamed"
        unique = distinct(name, seen)
        compound = Compound(identifier, unique, molecule, Structure(molecule), items, document.file)
        compounds.append(compound)
        if not compound.structure.sound:
            document.problem("a molecule has an impossible valence or bond", molecule.line)
        _add(document, compound)


def _add(document: Document, compound: Compound, original: Compound | None = None) -> None:
    """With an `original`, the compound's records take its name, its atom numbers and its Kekulé form."""
    molecule, name = compound.molecule, (original or compound).name
    match = match_atoms(original.structure, compound.structure) if original else {}
    unmatched = "new " if original else ""
    labels = {n: str(match[n] + 1) if n in match else f"{unmatched}{n + 1}" for n in range(len(molecule.atoms))}
    drawn = {frozenset((bond.first, bond.second)): bond.order for bond in original.molecule.bonds} if original else {}
    document.add("molecule", name, molecule.header, molecule.line, file=compound.file)
    for place, atom in enumerate(molecule.atoms):
        document.add("atom", f"{labels[place]} of {name}", atom.fields, atom.line, file=compound.file)
    for bond in molecule.bonds:
        ends, order = [labels.get(end, f"missing {end + 1}") for end in (bond.first, bond.second)], bond.order
        if original and is_redrawn(original.structure, compound.structure, match, bond.first, bond.second):
            order = drawn[frozenset((match[bond.first], match[bond.second]))]
        stereo = _STEREO.get(bond.stereo, bond.stereo)
        if bond.stereo not in ("", "3"):  # A wedge has a direction.
            stereo += f" from {ends[0]}"
        fields = {"order": _ORDERS.get(order, order), "stereo": stereo, "flags": bond.flags}
        document.add(
            "bond",
            f"{'-'.join(sorted(ends, key=lambda end: (len(end), end)))} of {name}",
            fields,
            bond.line,
            file=compound.file,
        )
    for line, item, value in molecule.items:
        document.add("data item", f"{item} of {name}", {"value": _spell(item, value)}, line, file=compound.file)
    for line, content in molecule.others:
        if content.strip():
            document.add("table line", f"of {name}", {"text": squeeze(content)}, line, file=compound.file)


def _spell(item: str, value: str) -> str:
    """Only a line that is a decimal is respelled: 007 may be a code."""
    return "\n".join(spell_number(item, line) if "." in line else line for line in value.split("\n"))


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed compound or a renumbered atom is still the same one."""
    ours, theirs = seed.extra["compounds"], candidate.extra.get("compounds", [])
    places: list[tuple[int, int]] = []
    for trait in _TRAITS:
        rows, columns = unpaired(places, len(ours), len(theirs))
        places += equal_places(((n, trait(ours[n])) for n in rows), ((n, trait(theirs[n])) for n in columns))
    originals, taken = {place: ours[n] for n, place in places}, {compound.name for compound in ours}
    for kind in _LISTS:
        candidate.lists.pop(kind, None)
    for place, compound in enumerate(theirs):
        name = f"{compound.name} (another)" if compound.name in taken else compound.name
        _add(candidate, compound._replace(name=name), originals.get(place))


def _value(ours: str, theirs: str) -> float:
    a, b = number(ours), number(theirs)
    if a is None or b is None:
        return ratio(ours, theirs)
    return banded(divide(a - b, max(abs(a), abs(b)), empty=0.0), {0.001: 1, 0.01: 0.9, 0.1: 0.5})


def _properties(a: Compound, b: Compound) -> float:
    if not a.items:
        return 0.5 if b.items else 1.0
    values = [_value(value, b.items[name]) for name, value in a.items.items() if name in b.items]
    return 0.4 * len(values) / len(a.items) + 0.6 * mean(values, empty=0.0)


def _structure(a: Compound, b: Compound) -> float:
    return agreement(a.structure, b.structure, match_atoms(a.structure, b.structure))


def formula(seed: Document, candidate: Document) -> Components:
    ours = seed.extra["compounds"]
    odd = {compound.name for compound in ours if not compound.structure.sound}
    theirs = [one for one in candidate.extra["compounds"] if one.structure.sound or one.name in odd]
    compounds = by_key(ours, theirs, lambda compound: compound.identifier or compound.name)
    components = weighted(
        structure_score=(0.50, compounds.mean(_structure)),
        property_score=(0.35, compounds.mean(_properties)),
        order_score=(0.15, ratio(*([compound.identifier for compound in side] for side in (ours, theirs)))),
    )
    return components | {"score": compounds.recall * components["score"], "molecule_coverage": compounds.recall}


DOMAIN = Domain(
    title="Molecules in SD files",
    about="Compounds, each a header, a table of atoms and bonds, and named data items.",
    reads=("*.sdf", "*.sd", "*.mol"),
    typical=("*.sdf", "*.mol"),
    lists=_LISTS,
    ordered=("molecule",),
    strict_spaces=True,
    drawing="domains.pictures.molecule:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("molecule",),
    scored_by="Molecules found x (0.50 largest common substructure + 0.35 data items + 0.15 order).",
    departures=(
        "The common substructure is found under one matching of the atoms, not searched for over all matchings.",
        "Only five- and six-membered rings are tested for aromaticity.",
        "A record with a slipped counts line is read, and records with no identifier pair in order.",
    ),
)
