"""MDL SD files: V2000 and V3000 connection tables, and their data items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from docrelay.scoring import Document, numbered, plain_number, squeeze

_COUNTS = re.compile(r"[ 0-9]{5,33}(?: ?V[23]000)?\s*")
_PROGRAM = re.compile(r"(?:[0-9]{10}|  )[23]D")
_COORDINATE = r"\s*+(-?[0-9]{0,5}\.[0-9]{1,8})"
_ATOM = re.compile(_COORDINATE * 3 + r"\s+([A-Za-z*]\S{0,2})((?: *+-?[0-9]{1,3}+)*+)\s*")
_BOND = re.compile(r"([ 0-9]{2}[0-9])([ 0-9]{2}[0-9])  ([0-9])((?: *+[0-9]{1,3}+)*+)\s*")
_SLIPPED_BOND = re.compile(r"\s*+([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9])((?: ++[0-9]{1,3}+)*+)\s*")
_ATOM_LIST = re.compile(r"M +(CHG|ISO|RAD) +([0-9])((?: +[0-9]{1,3} +-?[0-9]{1,3})+)\s*")
_SLIPPED_PROPERTY = re.compile(r"(?!M  \S)\s*+M\s++(?:END|CHG|ISO|RAD|V30)\b")
_VERSION_COLUMN = 34
_ITEM = re.compile(r">([^<]*)<(.*)>(.*)")
_ATOM_COLUMNS = ("mass difference", "charge", "parity", "hydrogens", "stereo care", "valence")
_CHARGES = {"1": "3", "2": "2", "3": "1", "4": "radical", "5": "-1", "6": "-2", "7": "-3"}
_PROPERTIES = {"CHG": "charge", "ISO": "isotope", "MASS": "isotope", "RAD": "radical"}
_V3000_PROPERTIES = _PROPERTIES | {"VAL": "valence", "CFG": "parity", "STBOX": "stereo care"}
Lines = list[tuple[int, str]]


class Atom(NamedTuple):
    line: int
    fields: dict[str, str]


class Bond(NamedTuple):
    line: int
    first: int
    second: int
    order: str
    stereo: str
    flags: str


@dataclass(eq=False)
class Molecule:
    line: int
    header: dict[str, str]
    atoms: list[Atom] = field(default_factory=list)
    bonds: list[Bond] = field(default_factory=list)
    items: list[tuple[int, str, str]] = field(default_factory=list)
    others: Lines = field(default_factory=list)


def read_sdfile(text: str, document: Document) -> Iterator[Molecule]:
    lines: Lines = []
    for line, content in numbered(text + "\n$$$$"):
        if content.strip() != "$$$$":
            lines.append((line, content))
            continue
        if not content.startswith("$"):
            document.problem("$$$$ is indented", line)
        starts = (
            n for n, (_, written) in enumerate(lines) if _COUNTS.fullmatch(written) and (n == 3 or "V" in written)
        )
        if (start := next(starts, None)) is None:
            for n, written in lines:
                document.unread(written, n)
        else:
            yield _read_molecule(lines, start, document)
        lines = []


def _read_molecule(lines: Lines, start: int, document: Document) -> Molecule:
    molecule = Molecule(lines[0][0], _read_header(lines[:start], lines[0][0], document))
    line, counts = lines[start]
    end = next((n for n in range(start, len(lines)) if squeeze(lines[n][1]) == "M END" or lines[n][1][:1] == ">"), None)
    table, rest = lines[start + 1 : end], lines[end:] if end else []
    if not rest or rest[0][1].startswith(">"):
        document.problem("M  END is missing", line)
    else:
        rest = rest[1:]
    slipped = [n for n, content in lines[start : len(lines) - len(rest)] if _SLIPPED_PROPERTY.match(content)]
    if slipped:
        document.problem("a line does not open with M and two spaces", slipped[0])
    if "V" in counts and counts.index("V") != _VERSION_COLUMN:
        document.problem("a counts line is out of its columns", line)
    if "V3000" in counts:
        _read_v3000(molecule, table)
    else:
        _read_v2000(molecule, table, document)
        molecule.header["chiral flag"] = counts[12:15].strip(" 0")
        if (counts[:3].strip(), counts[3:6].strip()) != (str(len(molecule.atoms)), str(len(molecule.bonds))):
            document.problem("a counts line does not match its atoms and bonds", line)
    _read_items(molecule, rest, document)
    return molecule


def _read_header(lines: Lines, line: int, document: Document) -> dict[str, str]:
    if len(lines) != 3:
        document.problem(f"a header has {len(lines)} lines, not 3", line)
        before_program = (n for n, (_, content) in enumerate(lines[1:]) if _PROGRAM.search(content))
        first = next(before_program, next((n for n, (_, content) in enumerate(lines) if content.strip()), 0))
        for n, content in lines[:first] + lines[first + 3 :]:
            document.unread(content, n)
        lines = lines[first:]
    return {name: squeeze(content) for name, (_, content) in zip(("name", "program", "comment"), lines, strict=False)}


def _read_v2000(molecule: Molecule, lines: Lines, document: Document) -> None:
    charges: dict[int, str] = {}
    rest = iter(lines)
    for line, content in rest:
        if content.startswith(("A  ", "G  ")):  # An alias or a group, whose text is on the next line.
            molecule.others.append((line, f"{content} {next(rest, (line, ''))[1]}"))
        elif fields := _atom_fields(content):
            molecule.atoms.append(Atom(line, dict(fields)))
        elif bond := _BOND.fullmatch(content) or _SLIPPED_BOND.fullmatch(content):
            stereo, *flags = bond[4].split() or ["0"]
            first, second = (int(end.replace(" ", "")) - 1 for end in bond.group(1, 2))
            molecule.bonds.append(Bond(line, first, second, bond[3], stereo.lstrip("0"), _flags(flags)))
            if bond.re is _SLIPPED_BOND:
                document.problem("a bond line is out of its columns", line)
        elif not _read_atom_list(molecule, content, charges):
            molecule.others.append((line, content))
    if charges:
        _overrule_charges(molecule, charges)


@lru_cache(maxsize=8192)
def _atom_fields(content: str) -> dict[str, str]:
    if not (atom := _ATOM.fullmatch(content)):
        return {}
    columns = atom[5].split()
    fields = {name: value for name, value in zip(_ATOM_COLUMNS, columns, strict=False) if value != "0"}
    if "charge" in fields:
        fields["charge"] = _CHARGES.get(fields["charge"], f"code {fields['charge']}")
    fields |= {"element": atom[4], "position": " ".join(map(plain_number, atom.group(1, 2, 3)))}
    if atom.start(4) != 31:
        fields["columns"] = "slipped"
    return fields | {"flags": _flags(columns[len(_ATOM_COLUMNS) :])}


def _flags(columns: list[str]) -> str:
    """Zeros at the end of a line may be left out."""
    last = max((place for place, column in enumerate(columns, 1) if column != "0"), default=0)
    return " ".join(columns[:last])


def _read_atom_list(molecule: Molecule, content: str, charges: dict[int, str]) -> bool:
    """Whether the line is a sound list of charges, isotopes or radicals, and says something new."""
    if not (listed := _ATOM_LIST.fullmatch(content)):
        return False
    numbers, name = list(map(int, listed[3].split())), _PROPERTIES[listed[1]]
    if len(numbers) != 2 * int(listed[2]) or not all(0 < place <= len(molecule.atoms) for place in numbers[::2]):
        return False
    values = {place - 1: str(value) for place, value in zip(numbers[::2], numbers[1::2], strict=True)}
    if name == "charge":
        repeated = any(place in charges for place in values)
        charges |= values
    else:
        repeated = any(name in molecule.atoms[place].fields for place in values)
        for place, value in values.items():
            molecule.atoms[place].fields[name] = value.lstrip("0")
    return not repeated


def _overrule_charges(molecule: Molecule, charges: dict[int, str]) -> None:
    """Once there is an `M  CHG` line, an atom that it leaves out has no charge, whatever its own line says."""
    for place, (_, fields) in enumerate(molecule.atoms):
        listed, written = charges.get(place, "0"), fields.get("charge")
        if written and written != listed:
            fields["charge"] = f"{listed} ({written} on the atom's line)"
        elif listed != "0":
            fields["charge"] = listed


def _read_v3000(molecule: Molecule, lines: Lines) -> None:
    block, places = "", dict[str, int]()
    for line, content in _joined(lines):
        words = content.removeprefix("M  V30").split()
        settings = dict(word.partition("=")[::2] for word in words if "=" in word)
        if words[:1] in (["BEGIN"], ["END"]) and words[1:] in (["ATOM"], ["BOND"], ["CTAB"]):
            block = words[1] if words[0] == "BEGIN" else ""
        elif words[:1] == ["COUNTS"]:
            molecule.header["chiral flag"] = _flags(words[5:])
        elif block == "ATOM" and len(words) >= 6:
            places[words[0]] = len(molecule.atoms)
            fields = {"element": words[1], "position": " ".join(map(plain_number, words[2:5]))}
            fields |= {name: settings[key] for key, name in _V3000_PROPERTIES.items() if settings.get(key, "0") != "0"}
            if fields.get("valence") == "-1":  # None at all, which V2000 writes as 15.
                fields["valence"] = "15"
            flags = [word for word in words[5:] if word.partition("=")[0] not in _V3000_PROPERTIES]
            molecule.atoms.append(Atom(line, fields | {"flags": _flags(flags)}))
        elif block == "BOND" and len(words) >= 4:
            stereo = {"1": "1", "2": "4", "3": "6"}.get(settings.get("CFG", ""), "")
            flags = [word for word in words[4:] if not (stereo and word.startswith("CFG="))]
            first, second = (places.get(word, -1) for word in words[2:4])
            molecule.bonds.append(Bond(line, first, second, words[1], stereo, " ".join(flags)))
        else:
            molecule.others.append((line, content))


def _joined(lines: Lines) -> Iterator[tuple[int, str]]:
    parts: list[str] = []
    for line, content in lines:
        parts.append(content.rstrip().removeprefix("M  V30 " if parts else "").removesuffix("-"))
        if not content.rstrip().endswith("-") or line == lines[-1][0]:
            yield line, "".join(parts)
            parts = []


def _read_items(molecule: Molecule, lines: Lines, document: Document) -> None:
    items: list[tuple[int, str, list[str]]] = []
    values: list[str] | None = None
    for line, content in lines:
        item = _ITEM.match(content)
        if item and (values is None or not item[1].strip()):  # A value may begin with `>` too.
            if values is not None:
                document.problem("a data item does not end with a blank line", line)
            values = []
            items.append((line, item[2], values))
            # Bare numbers there only count the records.
            if notes := [word for word in f"{item[1]} {item[3]}".split() if not word.strip("()").isdigit()]:
                molecule.others.append((line, " ".join([item[2], *notes])))
        elif not content.strip():
            values = None
        elif values is None:
            document.unread(content, line)
        else:
            values.append(content.strip())
    molecule.items = [(line, name, "\n".join(values)) for line, name, values in items]
