"""Each compound as a skeletal formula, beside its data items."""

from math import dist
from statistics import median
from typing import NamedTuple

import numpy as np

from docrelay.drawing import FAINT, INK, Box, Frame, Panel, Picture, Point, clipped, coordinate, text_width
from docrelay.scoring import Document, Record
from domains.pictures._atoms import broadside, colour_of, turned

MOST_MOLECULES, MAX_ATOMS, MOST_ITEMS = 40, 1_000, 14
_LINES = {"double": (-2.2, 2.2), "triple": (-3.5, 0, 3.5)}
_VALENCES = {"N": 3, "O": 2, "S": 2}
_ORDERS = {"double": 2, "triple": 3, "aromatic": 1.5}
_CHARGES = {0: "", 1: "⁺", -1: "⁻", 2: "²⁺", -2: "²⁻", 3: "³⁺", -3: "³⁻"}
_BOND_LENGTH = 40


class Compound(NamedTuple):
    record: Record
    atoms: dict[str, Record]
    bonds: list[tuple[str, str, Record]]
    items: list[Record]

    def records(self) -> list[Record]:
        return [self.record, *self.atoms.values(), *(bond for _, _, bond in self.bonds), *self.items]


def draw(document: Document, picture: Picture) -> None:
    seeds = picture.seed.view(_compounds)
    for compound in picture.excerpt(list(_compounds(document).values()), MOST_MOLECULES, "molecules", Compound.records):
        picture.limit(len(compound.atoms), MAX_ATOMS, "atoms in one molecule")
        panel = picture.panel(compound.record.key, height=max(190, 44 + 17 * min(MOST_ITEMS, len(compound.items))))
        if len(compound.atoms) > 25:
            panel.height = max(panel.height, 280)
        if compound.atoms:
            _draw_formula(panel, compound, seeds.get(compound.record.key, compound))
        panel.text((390, 22), clipped(compound.record["name"] or compound.record.key, 180), bold=True)
        panel.spot(compound.record, Box(386, 8, 208, 19))
        for place, item in enumerate(picture.excerpt(compound.items, MOST_ITEMS, "data items", lambda item: [item])):
            name = item.key.removesuffix(f" of {compound.record.key}")
            text = f"{name if len(name) < 18 else '…' + name[-16:]}: {item['value']}"
            panel.text((390, 42 + 17 * place), clipped(text, 200, 10), 10, FAINT)
            panel.spot(item, Box(386, 30 + 17 * place, 208, 16))


def _compounds(document: Document) -> dict[str, Compound]:
    compounds = {record.key: Compound(record, {}, [], []) for record in document["molecule"]}
    for kind in ("atom", "bond", "data item"):
        for record in document[kind]:
            name, _, owner = record.key.partition(" of ")
            while owner and owner not in compounds:  # An item's own name can hold " of ".
                owner = owner.partition(" of ")[2]
            if not owner:
                continue
            if kind == "atom":
                compounds[owner].atoms[name] = record
            elif kind == "bond":
                first, _, second = name.partition("-")
                compounds[owner].bonds.append((first, second, record))
            else:
                compounds[owner].items.append(record)
    return compounds


def _positions(compound: Compound) -> list[list[float]]:
    rows = ([coordinate(word) or 0.0 for word in atom["position"].split()] for atom in compound.atoms.values())
    return [[*row, 0.0, 0.0, 0.0][:3] for row in rows]


def _flat(compound: Compound, seed: Compound) -> dict[str, Point]:
    """A conformer is seen from the side on which its seed is widest."""
    positions = _positions(compound)
    if not np.ptp(positions, axis=0).any():
        positions = _laid_out(compound)
    elif any(z for _, _, z in positions):
        positions = turned(positions, broadside(_positions(seed)))
    return {name: (x, y) for name, (x, y, *_) in zip(compound.atoms, positions, strict=True)}


def _laid_out(compound: Compound) -> list[list[float]]:
    """For a file with no coordinates: stress majorization, towards the distances along a zigzag chain."""
    from scipy.sparse.csgraph import shortest_path

    index, size = {name: place for place, name in enumerate(compound.atoms)}, len(compound.atoms)
    linked = np.zeros((size, size))
    for first, second, _ in compound.bonds:
        if first in index and second in index:
            linked[index[first], index[second]] = 1
    steps = shortest_path(linked, directed=False)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() + 2
    wanted = np.sqrt(0.75 * steps**2 + 0.25 * (steps % 2))
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    solve = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    centring = np.eye(size) - 1 / size
    points = np.random.default_rng(0).normal(size=(size, 2)) / 100
    points += np.linalg.eigh(-centring @ wanted**2 @ centring)[1][:, :-3:-1]
    for _ in range(100):
        pull = weights * wanted / np.maximum(np.linalg.norm(points[:, None] - points, axis=2), 1e-9)
        points = solve @ (np.diag(pull.sum(axis=1)) - pull) @ points
    return list(points.tolist())


def _draw_formula(panel: Panel, compound: Compound, seed: Compound) -> None:
    seed = seed if 0 < len(seed.atoms) <= MAX_ATOMS else compound
    flat, fitted = _flat(compound, seed), _flat(seed, seed)
    lengths = [dist(fitted[a], fitted[b]) for a, b, _ in seed.bonds if a in fitted and b in fitted]
    least = (median(lengths or [1]) or 1) * (panel.height - 20) * 0.88 / _BOND_LENGTH
    frame = Frame(fitted.values(), Box(12, 10, 360, panel.height - 20), least=least)
    points = {name: frame(point) for name, point in flat.items()}
    valences = dict.fromkeys(points, 0.0)
    for first, second, bond in compound.bonds:
        if first in points and second in points:
            for name in (first, second):
                valences[name] += _ORDERS.get(bond["order"], 1)
            start, end = (second, first) if bond["stereo"].endswith(f" from {second}") else (first, second)
            _draw_bond(panel, points[start], points[end], bond)
    for name, atom in compound.atoms.items():
        (x, y), element = points[name], atom["element"][:4]
        charge = coordinate(atom["charge"]) or 0
        if element != "C" or charge or not valences[name]:
            hydrogens = int(_VALENCES[element] + charge - valences[name]) if element in _VALENCES else 0
            label = element + {1: "H", 2: "H₂", 3: "H₃", 4: "H₄"}.get(hydrogens, "")
            label += _CHARGES.get(int(charge), f"{charge:+g}")
            size = 9 if element == "H" else 12
            width = text_width(label, size) + 3
            panel.rect(Box(x - width / 2, y - size * 0.6, width, size * 1.2), "#fff", radius=5)
            colour = FAINT if element in ("H", "C") else colour_of(element)
            panel.text((x, y + size * 0.36), label, size, colour, anchor="middle", bold=element != "H")
        panel.spot(atom, Box.around([(x, y)], 9))


def _draw_bond(panel: Panel, start: Point, end: Point, bond: Record) -> None:
    length = dist(start, end) or 1
    across = (start[1] - end[1]) / length, (end[0] - start[0]) / length

    def beside(share: float, offset: float) -> Point:
        x, y = (a + (b - a) * share + side * offset for a, b, side in zip(start, end, across, strict=True))
        return x, y

    if bond["stereo"].startswith("wedge"):
        panel.polygon([start, beside(1, 3), beside(1, -3)], INK)
    elif bond["stereo"].startswith("hash"):
        for step in range(1, 7):
            panel.line([beside(step / 6, step / 2), beside(step / 6, -step / 2)])
    else:
        for offset in _LINES.get(bond["order"], (0,)):
            panel.line([beside(0, offset), beside(1, offset)], INK, 1.3)
        if bond["order"] == "aromatic":
            panel.line([beside(0.15, 4), beside(0.85, 4)], dashed=True)
    panel.spot(bond, [start, end])
