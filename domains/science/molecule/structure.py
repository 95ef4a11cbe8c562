"""A molecule as a graph: which atom is which, and how much of two structures agrees."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from docrelay.scoring import divide, number
from docrelay.scoring.pairing import equal_places, unpaired
from docrelay.scoring.similarity import as_numbers
from domains.science.molecule.sdfile import Molecule

Graph = list[dict[int, str]]  # For each atom, the order of its bond to each neighbour.
AROMATIC = "4"
_VALENCES = {"C": 4, "N": 3, "O": 2, "F": 1, "Cl": 1, "Br": 1}
_LARGEST_TO_RANK = 200


class Structure:
    def __init__(self, molecule: Molecule) -> None:
        self.elements = [atom.fields["element"] for atom in molecule.atoms]
        self.positions = [atom.fields["position"] for atom in molecule.atoms]
        self.charges = [number(atom.fields.get("charge", "").partition(" ")[0]) or 0.0 for atom in molecule.atoms]
        self.graph: Graph = [{} for _ in molecule.atoms]
        self.sound = True
        for bond in molecule.bonds:
            if bond.first != bond.second and all(0 <= end < len(self.graph) for end in (bond.first, bond.second)):
                self.graph[bond.first][bond.second] = self.graph[bond.second][bond.first] = bond.order
            else:
                self.sound = False
        self.sound &= not any(map(self._is_overbonded, range(len(self.graph))))
        self.doubles = [list(bonds.values()).count("2") for bonds in self.graph]
        self.in_kekule_form = all(bond.order != AROMATIC for bond in molecule.bonds)
        for ring in [ring for ring in self._rings() if self._is_aromatic(ring)]:
            for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
                self.graph[a][b] = self.graph[b][a] = AROMATIC

    def _is_overbonded(self, atom: int) -> bool:
        bonds = sum({"2": 2, "3": 3}.get(order, 1) for order in self.graph[atom].values())
        if self.elements[atom] == "N" and list(self.graph[atom].values()).count("2") == 2:
            return bonds > 5  # A nitro group, drawn without charges.
        return bonds > _VALENCES.get(self.elements[atom], 99) + max(0.0, self.charges[atom])

    def _rings(self) -> Iterator[list[int]]:
        """Rings of five or six flat atoms, each once."""
        flat = {
            atom
            for atom, bonds in enumerate(self.graph)
            if 2 <= len(bonds) <= 3
            and self.doubles[atom] in ((0, 1) if self.elements[atom] in ("N", "O", "S") else (1,))
        }
        paths = [[atom] for atom in sorted(flat)]
        while paths:
            path = paths.pop()
            if len(path) >= 5 and path[0] in self.graph[path[-1]] and path[1] < path[-1]:
                yield path
            elif len(path) < 6:
                paths += [[*path, n] for n in self.graph[path[-1]] if n in flat and n > path[0] and n not in path]

    def _is_aromatic(self, ring: list[int]) -> bool:
        """Six pi electrons: one from a double bond, none if that is to an oxygen or the like outside, else a pair."""
        electrons = 0
        for atom in ring:
            doubles = [n for n, order in self.graph[atom].items() if order == "2"]
            electrons += (doubles[0] in ring or self.elements[doubles[0]] == "C") if doubles else 2
        return electrons == 6

    def ranks(self) -> list[int]:
        """A numbering that follows the structure, not the file: refine by neighbours, break a tie, repeat."""
        ranks = _ranked(list(zip(self.elements, self.charges, strict=True)))
        while len(set(ranks)) < len(ranks):
            around = [sorted((ranks[n], order) for n, order in bonds.items()) for bonds in self.graph]
            finer = _ranked([(rank, *neighbours) for rank, neighbours in zip(ranks, around, strict=True)])
            if finer == ranks:
                tied = ranks.index(min(rank for rank, count in Counter(ranks).items() if count > 1))
                finer = _ranked([(rank, atom == tied) for atom, rank in enumerate(ranks)])
            ranks = finer
        return ranks


def _ranked(values: Sequence[tuple[object, ...]]) -> list[int]:
    ranks = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return [ranks[value] for value in values]


def match_atoms(seed: Structure, candidate: Structure) -> dict[int, int]:
    """The seed's atom for each of the candidate's that has one: by position, by structure, or else by order."""
    size = len(seed.graph)
    places = equal_places(_distinct(seed.positions), _distinct(candidate.positions))
    if len(places) < size and seed.graph == candidate.graph:
        places = [(atom, atom) for atom in range(size)]
    elif 2 * len(places) <= size:
        places = []
        if size <= _LARGEST_TO_RANK and sorted(seed.elements) == sorted(candidate.elements):
            ranked = {theirs: ours for ours, theirs in equal_places(*(enumerate(s.ranks()) for s in (seed, candidate)))}
            if all(_agreeing(seed, candidate, ranked, atom) == list(candidate.graph[atom]) for atom in ranked):
                return ranked
    rows, columns = unpaired(places, size, len(candidate.graph))
    elements = as_numbers((seed.elements[n] for n in rows), (candidate.elements[n] for n in columns))
    for step in Levenshtein.opcodes(*elements):
        places += zip(rows[step.src_start : step.src_end], columns[step.dest_start : step.dest_end], strict=False)
    return {theirs: ours for ours, theirs in places}


def _distinct(values: Sequence[Hashable]) -> list[tuple[int, Hashable]]:
    counts = Counter(values)
    return [(place, value) for place, value in enumerate(values) if counts[value] == 1]


def _agreeing(seed: Structure, candidate: Structure, match: dict[int, int], atom: int) -> list[int]:
    """The neighbours to which an atom of the candidate is bonded as in the seed."""
    return [n for n, order in candidate.graph[atom].items() if seed.graph[match[atom]].get(match.get(n, -1)) == order]


def is_redrawn(seed: Structure, candidate: Structure, match: dict[int, int], a: int, b: int) -> bool:
    """Whether a bond is aromatic on both sides. An atom that gained or lost a double bond makes a tautomer instead."""
    if a not in match or b not in match or candidate.graph[a].get(b) != AROMATIC:
        return False
    comparable = seed.in_kekule_form and candidate.in_kekule_form
    tautomer = comparable and any(seed.doubles[match[atom]] != candidate.doubles[atom] for atom in (a, b))
    return seed.graph[match[a]].get(match[b]) == AROMATIC and not tautomer


def agreement(seed: Structure, candidate: Structure, match: dict[int, int]) -> float:
    """Of heavy atoms: 1 for the same molecule, else the largest connected part that agrees, over the larger count."""
    size = max(len(side.elements) - side.elements.count("H") for side in (seed, candidate))
    kept = {atom: ours for atom, ours in match.items() if candidate.elements[atom] == seed.elements[ours] != "H"}
    links = {atom: _agreeing(seed, candidate, kept, atom) for atom in kept}
    same_bonds = _heavy_bond_ends(seed) == _heavy_bond_ends(candidate) == sum(map(len, links.values()))
    if len(kept) == size and same_bonds and all(candidate.charges[n] == seed.charges[kept[n]] for n in kept):
        return 1.0
    largest = 0
    while links:
        part, waiting = 1, links.popitem()[1]
        while waiting:
            if (atom := waiting.pop()) in links:
                part += 1
                waiting += links.pop(atom)
        largest = max(largest, part)
    return divide(largest, size)


def _heavy_bond_ends(structure: Structure) -> int:
    elements = structure.elements
    return sum(elements[a] != "H" != elements[b] for a, bonds in enumerate(structure.graph) for b in bonds)
