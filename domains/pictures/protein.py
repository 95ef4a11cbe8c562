"""A structure as balls and sticks along its backbone, over its sequence."""

from itertools import groupby, pairwise
from math import dist

import gemmi

from docrelay.drawing import FAINT, Box, Frame, Panel, Picture, coordinate, flow
from docrelay.scoring import Document, Record
from domains.pictures._atoms import Array, Atom, broadside, draw_atoms, turned

MOST_ATOMS_AS_BALLS, MAX_ATOMS, MOST_RESIDUES_SPELLED = 1_200, 60_000, 1_500
_CHAINS = ("#8fc1e8", "#a9d8a0", "#d5b3e6", "#f0cf8e", "#93d6d0")
_LONGEST_LINK = {"CA": 4.5, "P": 8.0}  # Ångströms between neighbours in a protein and in a nucleic acid.
_STAGE = Box(10, 10, 580, 400)
Residue = tuple[tuple[str, ...], list[Record]]


def draw(document: Document, picture: Picture) -> None:
    atoms = _atoms(document)
    if not atoms:
        return
    picture.limit(len(atoms), MAX_ATOMS, "atoms")
    if len({record.data.model for record in document["atom"] if record.data}) > 1:
        picture.note("The first model is drawn.")
    positions = [atom.position for atom in picture.seed.view(_atoms) or atoms]
    rotation = broadside(positions)
    frame = Frame(((x, y) for x, y, _ in turned(positions, rotation)), _STAGE, least=6)
    panel = picture.panel()
    as_balls = len(atoms) <= MOST_ATOMS_AS_BALLS
    _draw_backbone(panel, atoms, rotation, frame, 11 if as_balls else 4)
    if as_balls:
        draw_atoms(panel, atoms, rotation, frame)
    else:
        picture.note(f"With over {MOST_ATOMS_AS_BALLS:,} atoms, only the backbone is drawn.")
        for atom, place in zip(atoms, turned([atom.position for atom in atoms], rotation), strict=True):
            panel.spot(atom.record, Box.around([frame(place)], 4))
    records = [atom.record for atom in atoms if atom.record]
    residues = [(name, list(group)) for name, group in groupby(records, lambda record: record.data.name[:3])]
    bottom = _draw_sequence(panel, picture.excerpt(residues, MOST_RESIDUES_SPELLED, "residues", lambda r: r[1]))
    sequences = [(f"Chain {r.key}: {r['length']} residues listed.", r, FAINT) for r in document["sequence"][:30]]
    panel.height = flow(panel, bottom, sequences, 11) + 6


def _atoms(document: Document) -> list[Atom]:
    atoms = []
    records = [record for record in document["atom"] if record.data]  # The others end a chain.
    for record in records:
        position = [coordinate(record[axis]) for axis in "xyz"]
        if None not in position and record.data.model == records[0].data.model:
            element = record["element"] or record.data.name[3].lstrip("0123456789")[:1]
            atoms.append(Atom(element.capitalize(), [value or 0.0 for value in position], record))
    return atoms


def _draw_backbone(panel: Panel, atoms: list[Atom], rotation: Array, frame: Frame, width: float) -> None:
    links = [(a.record.data.name, a.position) for a in atoms if a.record and a.record.data.name[3] in _LONGEST_LINK]
    chains = {chain: place for place, chain in enumerate(dict.fromkeys(name[0] for name, _ in links))}
    points = [frame(place) for place in turned([position for _, position in links], rotation)]
    for n, ((name, start), (other, end)) in enumerate(pairwise(links)):
        if name[0] == other[0] and dist(start, end) < _LONGEST_LINK[name[3]]:
            panel.line(points[n : n + 2], _CHAINS[chains[name[0]] % len(_CHAINS)], width)


def _draw_sequence(panel: Panel, residues: list[Residue]) -> float:
    per_line, step = 40, 14
    top = _STAGE.y + _STAGE.height
    for place, ((chain, position, name), records) in enumerate(residues):
        x, y = 20 + place % per_line * step, top + place // per_line * 32
        if place % 10 == 0:
            panel.text((x, y + 9), f"{chain}{position}", 9, FAINT)
        known = gemmi.find_tabulated_residue(name) if name.isascii() else None
        letter = known.one_letter_code.strip().upper() if known else ""
        panel.text((x + step / 2, y + 24), letter or "·", 13, anchor="middle")
        for record in records:
            panel.spot(record, Box(x, y + 11, step, 17))
    return top + ((len(residues) - 1) // per_line + 1) * 32
