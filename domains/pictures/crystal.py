"""A crystal structure: the asymmetric unit with its labels, and the unit cell filled by symmetry."""

import re
from contextlib import suppress
from itertools import combinations, product
from math import cos, isfinite, sin
from typing import NamedTuple

import gemmi
import numpy as np

from docrelay.drawing import FAINT, INK, Box, CannotDraw, Frame, Picture, coordinate, flow
from docrelay.scoring import Document, Record
from domains.pictures._atoms import Atom, broadside, draw_atoms, turned

MAX_ATOMS, MOST_BLOCKS = 1_200, 4
_CELL = {"length_a": "a", "length_b": "b", "length_c": "c", "angle_alpha": "α", "angle_beta": "β", "angle_gamma": "γ"}
_CORNERS = list(product((0, 1), repeat=3))
_STAGE = Box(10, 10, 580, 360)
# From a little to the side of the c axis and above it, so that no edge hides another.
_OBLIQUE = np.array([[cos(0.3), 0, -sin(0.3)], [0, 1, 0], [sin(0.3), 0, cos(0.3)]]) @ np.array(
    [[1, 0, 0], [0, cos(0.25), sin(0.25)], [0, -sin(0.25), cos(0.25)]]
)


class Structure(NamedTuple):
    """The positions of `sites` are fractions of the cell."""

    block: str
    cell: gemmi.UnitCell
    parameters: dict[str, Record]
    sites: list[Atom]

    def cartesian(self, atoms: list[Atom]) -> list[Atom]:
        positions = turned([atom.position for atom in atoms], np.array(self.cell.orth.mat.tolist()).T)
        return [atom._replace(position=position) for atom, position in zip(atoms, positions, strict=True)]

    def corners(self) -> list[list[float]]:
        atoms = self.cartesian([Atom("", corner, None) for corner in _CORNERS])
        return turned([atom.position for atom in atoms], _OBLIQUE)


def draw(document: Document, picture: Picture) -> None:
    structures, seeds = _structures(document), picture.seed.view(_structures)
    if document["atom"] and not structures:
        raise CannotDraw("it lacks a valid unit cell, or fractional coordinates")
    if len(structures) > MOST_BLOCKS:
        picture.note(f"The first {MOST_BLOCKS} of {len(structures):,} structures are drawn.")
    for place, structure in enumerate(structures[:MOST_BLOCKS]):
        picture.limit(len(structure.sites), MAX_ATOMS, "atom sites")
        seed = seeds[place] if place < len(seeds) else structure
        suffix = f" of {structure.block}" if len(structures) > 1 else ""
        _draw_asymmetric_unit(document, picture, structure, seed, suffix)
        _draw_cell(document, picture, structure, seed, suffix)


def _value(text: str) -> float | None:
    return coordinate(text.partition("(")[0])  # Without its standard uncertainty.


def _structures(document: Document) -> list[Structure]:
    sites: dict[str, list[Atom]] = {}
    for record in document["atom"]:
        position = [_value(record[f"fract_{axis}"]) for axis in "xyz"]
        symbol = re.match("[A-Za-z][a-z]?", record["type_symbol"] or record.key)
        if None not in position:
            atom = Atom(symbol[0] if symbol else "X", [value or 0.0 for value in position], record)
            sites.setdefault(record.data, []).append(atom)
    items = {
        (record.data, (record.label or record.key).lower().replace(".", "_")): record for record in document["item"]
    }
    structures = []
    for block, atoms in sites.items():
        found = {
            sign: items[block, f"_cell_{name}"] for name, sign in _CELL.items() if (block, f"_cell_{name}") in items
        }
        lengths = [_value(found[sign]["value"]) or 0.0 if sign in found else 0.0 for sign in "abc"]
        angles = [_value(found[sign]["value"]) or 0.0 if sign in found else 90.0 for sign in "αβγ"]
        if min(lengths) > 0 and all(1 < angle < 179 for angle in angles):
            cell = gemmi.UnitCell(lengths[0], lengths[1], lengths[2], angles[0], angles[1], angles[2])
            if isfinite(cell.volume) and cell.volume > 0:
                structures.append(Structure(block, cell, found, atoms))
    return structures


def _draw_asymmetric_unit(
    document: Document, picture: Picture, structure: Structure, seed: Structure, suffix: str
) -> None:
    positions = [atom.position for atom in seed.cartesian(seed.sites)]
    rotation = broadside(positions)
    frame = Frame(((x, y) for x, y, _ in turned(positions, rotation)), _STAGE, least=5)
    panel = picture.panel(f"Asymmetric unit{suffix}", height=380)
    points = draw_atoms(panel, structure.cartesian(structure.sites), rotation, frame)
    named = {}
    for atom, (x, y) in zip(structure.sites, points, strict=True):
        assert atom.record
        named[atom.record.key] = x, y
        if atom.element != "H" and len(points) <= 150:
            offset = min(45, frame.y_scale) * 0.25 + 3
            panel.text((x + offset, y + offset + 5), atom.record.key[:8], 10)
    for kind in ("displacement", "bond", "angle", "torsion", "hydrogen bond"):
        for record in document[kind]:
            through = [named[name] for name in record.key.split() if name in named]
            if through and record.data == structure.block:
                panel.spot(record, through if len(through) > 1 else Box.around(through, 13))


def _draw_cell(document: Document, picture: Picture, structure: Structure, seed: Structure, suffix: str) -> None:
    panel = picture.panel(f"Unit cell{suffix}")
    frame = Frame(((x, y) for x, y, _ in seed.corners()), _STAGE)
    corners = dict(zip(_CORNERS, map(frame, structure.corners()), strict=True))
    for start, end in combinations(_CORNERS, 2):
        if sum(a != b for a, b in zip(start, end, strict=True)) == 1:
            panel.line([corners[start], corners[end]], FAINT)
    for name, corner in {"0": (0, 0, 0), "a": (1, 0, 0), "b": (0, 1, 0), "c": (0, 0, 1)}.items():
        panel.text((corners[corner][0] - 12, corners[corner][1] + 12), name, 13, italic=True)
    operations = [record for record in document["symmetry operation"] if record.data == structure.block][:192]
    atoms = _filled(structure.sites, operations)
    if len(atoms) > MAX_ATOMS:
        atoms = atoms[:MAX_ATOMS]
        picture.note(f"The first {MAX_ATOMS:,} atoms of the cell are drawn.")
    draw_atoms(panel, structure.cartesian(atoms), _OBLIQUE, frame)
    words = [
        (f"{sign} = {r['value']}{' Å' if sign in 'abc' else '°'}", r, INK) for sign, r in structure.parameters.items()
    ]
    bottom = flow(panel, 374, words, 11)
    panel.height = flow(panel, bottom, [(f"({record.key})", record, FAINT) for record in operations], 10) + 6


def _filled(sites: list[Atom], operations: list[Record]) -> list[Atom]:
    """Each site and its images, moved into the cell. Only the site itself stands for its record."""
    matrices = [np.eye(4)]
    for record in operations:
        with suppress(RuntimeError, ValueError):
            matrices.append(np.array(gemmi.Op(record.key).float_seitz()))
    positions = np.array([[*site.position, 1] for site in sites])
    atoms: dict[tuple[object, ...], Atom] = {}
    for place, matrix in enumerate(matrices):
        for site, image in zip(sites, ((positions @ matrix.T)[:, :3].round(3) % 1).tolist(), strict=True):
            key = (site.element, *(round(value, 2) for value in image))
            atoms.setdefault(key, Atom(site.element, image, None if place else site.record))
        if len(atoms) > MAX_ATOMS:
            break
    return list(atoms.values())
