"""Small-molecule CIF files."""

import re
from fractions import Fraction
from functools import lru_cache

from rapidfuzz.distance import Prefix

from docrelay.scoring import Document, Domain, Files, plain_number
from domains.readers.numbers import is_code, names_a_code
from domains.science.crystal.cif import Table, read_cif
from domains.science.crystal.published_score import formula

_OLDER_TAGS = {
    "_space_group_it_number": "_symmetry_int_tables_number",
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
_DECIMAL = re.compile(r"[0-9]?\.[0-9]{1,9}")


def parse(files: Files, document: Document) -> None:
    written = document.extra["tags"] = set()
    for _, text in document.each_file(files):
        for table in read_cif(text, document):
            written.update(table.tags)
            tags = [_OLDER_TAGS.get(tag, tag) for tag in (tag.replace(".", "_") for tag in table.tags)]
            block = "" if not table.block or table.block == document["data block"][0].key else table.block
            if table.looped or tags[0] in ("_publ_author_name", "_symmetry_equiv_pos_as_xyz"):
                kind = _add_rows(document, table, tags, block)
                if len(table.rows) == 1:
                    document.extra.setdefault("lone rows", []).append((table, tags, document[kind][-1]))
            else:
                _add_items(document, table, tags, block)


def _add_items(document: Document, table: Table, tags: list[str], block: str) -> None:
    line, values = table.rows[0]
    for written, tag, value in zip(table.tags, tags, values, strict=True):
        value = value.replace(" ", "") if tag == "_symmetry_space_group_name_h-m" else _spell(tag, value)
        document.add("item", tag, {"value": value, "block": block}, line, data=table.block, label=written)


def _add_rows(document: Document, table: Table, tags: list[str], block: str) -> str:
    """Says which kind of record they are."""
    known = (kind for kind, (prefix, naming) in _KINDS.items() if prefix + naming[0] in tags)
    kind = next(known, "row")
    prefix, naming = _KINDS.get(kind) or (_category(tags), ())
    columns = [tag.removeprefix(prefix) for tag in tags]
    naming = naming or tuple(sorted(column for column in columns if "label" in column))
    if len(set(columns)) < len(columns):
        document.problem("a loop has the same tag twice", table.rows[0][0] if table.rows else None)
    for line, values in table.rows:
        fields = {column: _spell(column, value) for column, value in zip(columns, values, strict=True)}
        names = [fields.pop(column, ".") for column in naming]
        if kind == "symmetry operation":
            names = [",".join(map(_coordinate, names[0].replace(" ", "").lower().split(",")))]
        elif kind == "bond" and names[2] == "." and fields.get("site_symmetry_1", ".") == ".":
            fields.pop("site_symmetry_1", None)
            names[:2] = sorted(names[:2])
        elif kind == "row":
            names.insert(0, prefix.strip("_"))
        while names[1:] and names[-1] == ".":
            names.pop()
        document.add(kind, " ".join(names), fields | {"block": block}, line, data=table.block)
    return kind


def _coordinate(expression: str) -> str:
    """One spelling for `1/2+y`, `+y+1/2` and `y+0.5`."""
    expression = _DECIMAL.sub(_as_fraction, expression)
    terms = re.findall(r"[+-][^+-]*", expression if expression.startswith(("+", "-")) else f"+{expression}")
    return "".join(sorted(terms, key=lambda term: (not term[-1].isalpha(), term[1:]))).removeprefix("+")


def _as_fraction(decimal: re.Match[str]) -> str:
    """Translations are twelfths or eighths, so 0.333 is a third."""
    fraction = Fraction(round(24 * float(decimal[0])), 24)
    return str(fraction) if abs(fraction - float(decimal[0])) < 0.0005 else decimal[0]


def _category(tags: list[str]) -> str:
    """The words that all the tags of a loop start with."""
    first, last = min(tags), max(tags)
    return first[: Prefix.similarity(first, last)].rpartition("_")[0] + "_"


@lru_cache(maxsize=16_384)
def _spell(tag: str, value: str) -> str:
    """Before an uncertainty, trailing zeros say which digits it applies to."""
    if found := _MEASURED.fullmatch(value):
        sign, digits, uncertainty = found.groups()
        return sign.strip("+") + (f"0{digits}" if digits.startswith(".") else digits) + uncertainty
    return value if is_code(value) or names_a_code(tag) else plain_number(value)


def reconcile(seed: Document, candidate: Document) -> None:
    _follow_lone_rows(seed, candidate)
    _follow_blocks(seed, candidate)


def _follow_lone_rows(seed: Document, candidate: Document) -> None:
    """A loop of one row may be written as items, and the reverse. The candidate takes the seed's form."""
    ours, theirs = ({(item.data, item.key): item for item in side["item"]} for side in (seed, candidate))
    replaced = set()
    for table, tags, _ in seed.extra.get("lone rows", []):
        if all((table.block, tag) in theirs and (table.block, tag) not in ours for tag in tags):
            items = [theirs[table.block, tag] for tag in tags]
            replaced.update(items)
            candidate.file, values = items[0].file, tuple(item["value"] for item in items)
            _add_rows(candidate, table._replace(rows=[(items[0].line or 1, values)]), tags, items[0]["block"])
    for table, tags, row in candidate.extra.get("lone rows", []):
        if all((table.block, tag) in ours for tag in tags):
            replaced.add(row)
            candidate.file = row.file
            _add_items(candidate, table, tags, row["block"])
    candidate.file = None
    for records in candidate.lists.values() if replaced else ():
        records[:] = [record for record in records if record not in replaced]


def _follow_blocks(seed: Document, candidate: Document) -> None:
    """A renamed block is one fault. Only the seed's first block goes unnamed, wherever the candidate has put it."""
    ours, theirs = (dict.fromkeys(block.key for block in side["data block"]) for side in (seed, candidate))
    if not ours or list(ours) == list(theirs):
        return
    new, lost = [name for name in theirs if name not in ours], [name for name in ours if name not in theirs]
    old_names, first = dict(zip(new, lost, strict=False)), next(iter(ours))
    for record in (record for records in candidate.lists.values() for record in records if record.data):
        record.fields["block"] = old_names.get(record.data, record.data)
        if record["block"] == first:
            del record.fields["block"]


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
    strict_spaces=True,
    tables=(*_KINDS, "row"),
    drawing="domains.pictures.crystal:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("atom", "item", "symmetry operation"),
    scored_by="0.05 cell + 0.05 symmetry + 0.30 atoms + 0.10 metadata "
    "+ atoms found x (0.10 displacements + 0.20 bonds + 0.10 angles + 0.10 hydrogen bonds), within tolerance bands.",
    departures=(
        "Any syntax error costs the item or row it is in, not the file.",
        "Every data block is read, not only the first.",
        "A candidate's `_space_group_*` tags count as the `_symmetry_*` tags that they replace.",
    ),
)
