"""Small-molecule CIF files."""

import re
from functools import lru_cache

from rapidfuzz.distance import Prefix

from docrelay.scoring import Document, Domain, Files, plain_number
from domains.science._cif import Table, read_cif
from domains.science._crystal_formula import formula

_OLDER_TAGS = {
    "_space_group_name_h-m_alt": "_symmetry_space_group_name_h-m",
    "_space_group_name_hall": "_symmetry_space_group_name_hall",
    "_space_group_symop_operation_xyz": "_symmetry_equiv_pos_as_xyz",
    "_space_group_symop_id": "_symmetry_equiv_pos_site_id",
}
_SITE = "atom_site_label_"
# For each kind of row: what its tags start with, and the columns that name it.
_KINDS = {
    "displacement": ("_atom_site_aniso_", ("label",)),
    "atom": ("_atom_site_", ("label",)),
    "bond": ("_geom_bond_", (f"{_SITE}1", f"{_SITE}2", "site_symmetry_2")),
    "angle": ("_geom_angle_", (f"{_SITE}1", f"{_SITE}2", f"{_SITE}3", "site_symmetry_1", "site_symmetry_3")),
    "hydrogen bond": ("_geom_hbond_", (f"{_SITE}d", f"{_SITE}h", f"{_SITE}a", "site_symmetry_a")),
    "symmetry operation": ("_symmetry_equiv_pos_", ("as_xyz",)),
    "author": ("_publ_author_", ("name",)),
}
_MEASURED = re.compile(r"([+-]?)([0-9]*+\.?[0-9]*+)(\([0-9]+\))")


def parse(files: Files, document: Document) -> None:
    for text in files.values():
        for table in read_cif(text, document):
            tags = [_OLDER_TAGS.get(tag, tag) for tag in (tag.replace(".", "_") for tag in table.tags)]
            block = "" if not table.block or table.block == document["data block"][0].key else table.block
            if table.looped or tags[0] in ("_publ_author_name", "_symmetry_equiv_pos_as_xyz"):
                _add_rows(document, table, tags, block)
                continue
            line, (value,) = table.rows[0]
            value = value.replace(" ", "") if tags[0] == "_symmetry_space_group_name_h-m" else _spell(value)
            document.add("item", tags[0], {"value": value, "block": block}, line, data=table.block, label=table.tags[0])


def _add_rows(document: Document, table: Table, tags: list[str], block: str) -> None:
    known = (kind for kind, (prefix, naming) in _KINDS.items() if prefix + naming[0] in tags)
    kind = next(known, "row")
    prefix, naming = _KINDS.get(kind) or (_category(tags), ())
    columns = [tag.removeprefix(prefix) for tag in tags]
    naming = naming or tuple(sorted(column for column in columns if "label" in column))
    if len(set(columns)) < len(columns):
        document.problem("a loop has the same tag twice", table.rows[0][0] if table.rows else None)
    for line, values in table.rows:
        fields = {column: _spell(value) for column, value in zip(columns, values, strict=True)}
        names = [fields.pop(column, ".") for column in naming]
        if kind == "symmetry operation":
            names = [",".join(part.removeprefix("+") for part in names[0].replace(" ", "").lower().split(","))]
        elif kind == "bond" and names[2] == "." and fields.get("site_symmetry_1", ".") == ".":
            fields.pop("site_symmetry_1", None)
            names[:2] = sorted(names[:2])
        key = " ".join([prefix.strip("_")] * (kind == "row") + names).rstrip(" .") if kind != "author" else names[0]
        document.add(kind, key, fields | {"block": block}, line, data=table.block)


def _category(tags: list[str]) -> str:
    """The words that all the tags of a loop start with."""
    first, last = min(tags), max(tags)
    return first[: Prefix.similarity(first, last)].rpartition("_")[0] + "_"


@lru_cache(maxsize=16_384)
def _spell(value: str) -> str:
    """Before an uncertainty, trailing zeros say which digits it applies to."""
    if found := _MEASURED.fullmatch(value):
        return f"{found[1].strip('+')}{'0' * found[2].startswith('.')}{found[2]}{found[3]}"
    return plain_number(value)


def reconcile(seed: Document, candidate: Document) -> None:
    """Only the seed's first block goes unnamed, wherever the candidate has put it."""
    ours, theirs = ([block.key for block in side["data block"]] for side in (seed, candidate))
    if ours[:1] != theirs[:1] and set(ours) & set(theirs):
        renamed = theirs[0] not in ours and ours[0] not in theirs
        for record in (record for records in candidate.lists.values() for record in records if record.data):
            record.fields.pop("block", None)
            if record.data != (theirs[0] if renamed else ours[0]):
                record.fields["block"] = record.data


DOMAIN = Domain(
    title="Crystal structures in CIF",
    about="A small-molecule structure: tagged items, and loops of atoms, displacements, bonds and angles.",
    reads=("*",),
    typical=("*.cif",),
    lists={
        "data block": "its name",
        "item": "its value with its uncertainty; the older and newer symmetry tags are equal",
        **dict.fromkeys(_KINDS, "every column of its row"),
        "row": "every column of a row in any other loop",
    },
    ordered=("symmetry operation", "author"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    scored_by="0.05 cell + 0.05 symmetry + 0.30 atoms + 0.10 metadata "
    "+ atoms found x (0.10 displacements + 0.20 bonds + 0.10 angles + 0.10 hydrogen bonds), within tolerance bands.",
    departures=(
        "Any syntax error costs the item or row it is in, not the file.",
        "Every data block is read, not only the first.",
        "The newer `_space_group_*` tags count as the `_symmetry_*` tags that they replace.",
    ),
)
