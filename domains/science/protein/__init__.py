"""Structures in the PDB format."""

from functools import lru_cache
from math import dist
from typing import NamedTuple

import gemmi

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    banded,
    by_key,
    divide,
    exact,
    jaccard,
    mean,
    ratio,
    squeeze,
    weighted,
)
from domains.readers.precedence import EVERYTHING, every, keep_precedence
from domains.science.protein.pdb import Atom, read_pdb

_HEADER_ITEMS = ("_struct_keywords.pdbx_keywords", "_entry.id", "_struct.title")


class Summary(NamedTuple):
    helices: set[str]
    strands: set[str]
    disulphides: set[frozenset[str]]
    cell: tuple[float, ...]
    space_group: str
    resolution: float
    header: dict[str, str]


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        read_pdb(text, document)


def reconcile(seed: Document, candidate: Document) -> None:
    keep_precedence(seed, candidate, _model_bounds, every("atom"))


def _model_bounds(document: Document) -> list[tuple[Record, str]]:
    return [(record, EVERYTHING) for record in document["annotation"] if record.key in ("MODEL", "ENDMDL")]


@lru_cache(maxsize=1024)
def _read_annotation(text: str) -> Summary:
    """One annotation at a time, so that a line which gemmi rejects costs only itself."""
    try:
        structure = gemmi.read_pdb_string(text.encode("ascii", "replace") + b"\n")
    except (RuntimeError, ValueError):
        structure = gemmi.Structure()
    strands = ((sheet.name, strand) for sheet in structure.sheets for strand in sheet.strands)
    return Summary(
        {f"{_residue(helix.start)} {helix.end.res_id.seqid.num}" for helix in structure.helices},
        {f"{name} {_residue(strand.start)} {strand.end.res_id.seqid.num}" for name, strand in strands},
        {frozenset(map(_residue, (bond.partner1, bond.partner2))) for bond in structure.connections},
        structure.cell.parameters if text.startswith("CRYST1") else (),
        structure.spacegroup_hm,
        structure.resolution,
        {name: squeeze(value).upper() for name, value in structure.info.items() if name in _HEADER_ITEMS},
    )


def _residue(address: gemmi.AtomAddress) -> str:
    return f"{address.chain_name} {address.res_id.seqid.num}"


def _summary(document: Document) -> Summary:
    scored = ("HEADER", "TITLE", "REMARK 2", "HELIX", "SHEET", "SSBOND", "CRYST1")
    parts = [_read_annotation(record.data) for record in document["annotation"] if record.key in scored]
    cell, space_group = next(((part.cell, part.space_group) for part in parts if part.cell), ((), ""))
    return Summary(
        {helix for part in parts for helix in part.helices},
        {strand for part in parts for strand in part.strands},
        {bond for part in parts for bond in part.disulphides},
        cell,
        space_group,
        next((part.resolution for part in parts if part.resolution > 0), 0.0),
        {name: value for part in parts for name, value in part.header.items()},
    )


def _first_model(document: Document) -> list[Atom]:
    """Last to first, so that of alternate locations the first counts."""
    atoms = list(filter(None, document.data("atom")))
    return [atom for atom in reversed(atoms) if atom.model == atoms[0].model]


def _metadata(a: Summary, b: Summary) -> float:
    cell, resolution = exact(a.cell, b.cell), exact(a.resolution, b.resolution)
    if a.cell and b.cell:
        lengths = mean(abs(ours - theirs) < 0.1 for ours, theirs in zip(a.cell, b.cell, strict=True))
        cell = 0.7 * lengths + 0.3 * exact(a.space_group, b.space_group)
    if a.resolution and b.resolution:
        resolution = banded(a.resolution - b.resolution, {0.05: 1, 0.2: 0.5})
    return mean([cell, resolution, mean(exact(a.header.get(name), b.header.get(name)) for name in a.header | b.header)])


def formula(seed: Document, candidate: Document) -> Components:
    atoms = by_key(seed.view(_first_model), _first_model(candidate), lambda atom: atom.name)
    chains = by_key(seed["sequence"], candidate["sequence"], lambda chain: chain.key)
    sequence = chains.jaccard * chains.mean(lambda a, b: ratio(a["residues"].split(), b["residues"].split()))
    ours, theirs = seed.view(_summary), _summary(candidate)
    helices, strands = max(len(ours.helices), len(theirs.helices)), max(len(ours.strands), len(theirs.strands))
    folds = helices * jaccard(ours.helices, theirs.helices) + strands * jaccard(ours.strands, theirs.strands)
    components = weighted(
        coordinate_accuracy_score=(0.34, atoms.mean(lambda a, b: max(0.0, 1 - dist(a.position, b.position) / 2))),
        bfactor_accuracy_score=(0.13, atoms.mean(lambda a, b: max(0.0, 1 - abs(a.b_factor - b.b_factor) / 20))),
        seqres_score=(0.20, sequence),
        secondary_structure_score=(0.13, divide(folds, helices + strands)),
        ssbond_score=(0.07, jaccard(ours.disulphides, theirs.disulphides)),
        metadata_score=(0.13, _metadata(ours, theirs)),
    )
    return components | {"score": atoms.jaccard * components["score"], "atom_coverage_score": atoms.jaccard}


DOMAIN = Domain(
    title="Protein structures in PDB",
    about="Fixed-column records: a header, the sequence, secondary structure, the cell, then a line for each atom.",
    reads=("*.pdb", "*.ent"),
    typical=("*.pdb",),
    lists={
        "atom": "its model, residue, position, occupancy, B, element, charge and anisotropy; not its serial. Also TER",
        "sequence": "a chain's residues and stated length",
        "connection": "the two atoms that a CONECT line joins, by name",
        "annotation": "any other record, with its continuation lines joined",
    },
    ordered=("atom",),
    strict_spaces=True,
    drawing="domains.pictures.protein:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("atom",),
    scored_by="Atoms kept x (0.34 positions + 0.13 B factors + 0.20 sequence + 0.13 helices and strands "
    "+ 0.07 disulphides + 0.13 cell, resolution and header).",
    departures=(
        "An atom line that cannot be read costs that atom, not all of them.",
        "The order of atom lines never changes which atoms are found.",
    ),
)
