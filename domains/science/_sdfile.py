"""MDL SD files: V2000 and V3000 connection tables, and their data items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from docrelay.scoring import Document, numbered, plain_number, squeeze

_COUNTS = re.compile(r"[ 0-9]{5,33}(?: ?V[23]000)?\s*")
_COORDINATE = r"\s*+(-?[0-9]{0,5}\.[0-9]{1,8})"
_ATOM = re.compile(_COORDINATE * 3 + r"\s+([A-Za-z*]\S{0,2})((?: *+-?[0-9]{1,3}+)*+)\s*")
_BOND = re.compile(r"([ 0-9]{2}[0-9])([ 0-9]{2}[0-9])  ([0-9])((?: *+[0-9]{1,3}+)*+)\s*")
_SLIPPED_BOND = re.compile(r"\s*+([0-9]{1,3})\s+([0-9]{1,3})\s+([0-9])((?: ++[0-9]{1,3}+)*+)\s*")
_ATOM_LIST = re.compile(r"M +(CHG|ISO|RAD) +([0-9])((?: +[0-9]{1,3} +-?[0-9]{1,3})+)\s*")
_ITEM = re.compile(r">([^<]*)<(.*)>(.*)")
_ATOM_COLUMNS = ("mass difference", "charge", "parity", "hydrogens", "stereo care", "valence")
_CHARGES = {"1": "3", "2": "2", "3": "1", "4": "radical", "5": "-1", "6": "-2", "7": "-3"}
_PROPERTIES = {"CHG": "charge", "ISO": "isotope", "MASS": "isotope", "RAD": "radical"}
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
    header = [squeeze(content) for _, content in lines[:start]]
    if start != 3:
        document.problem(f"a header has {start} lines, not 3", lines[0][0])
        for line, content in lines[: max(0, start - 3)]:
            document.unread(content, line)
    molecule = Molecule(lines[0][0], dict(zip(("name", "program", "comment"), header[-3:], strict=False)))
    line, counts = lines[start]
    end = next((n for n in range(start, len(lines)) if squeeze(lines[n][1]) == "M END" or lines[n][1][:1] == ">"), None)
    table, rest = lines[start + 1 : end], lines[end:] if end else []
    if not rest or rest[0][1].startswith(">"):
        document.problem("M  END is missing", line)
    else:
        rest = rest[1:]
    if "V3000" in counts:
        _read_v3000(molecule, table)
    else:
        _read_v2000(molecule, table, document)
        molecule.header["chiral flag"] = counts[12:15].strip(" 0")
        if (counts[:3].strip(), counts[3:6].strip()) != (str(len(molecule.atoms)), str(len(molecule.bonds))):
            document.problem("a counts line does not match its atoms and bonds", line)
    _read_items(molecule, rest, document)
    return molecule


def _read_v2000(molecule: Molecule, lines: Lines, document: Document) -> None:
    for line, content in lines:
        if fields := _atom_fields(content):
            molecule.atoms.append(Atom(line, dict(fields)))
        elif bond := _BOND.fullmatch(content) or _SLIPPED_BOND.fullmatch(content):
            stereo, *flags = bond[4].split() or ["0"]
            ends = (int(end.replace(" ", "")) - 1 for end in bond.group(1, 2))
            molecule.bonds.append(Bond(line, next(ends), next(ends), bond[3], stereo.strip("0"), _flags(flags)))
            if bond.re is _SLIPPED_BOND:
                document.problem("a bond line is out of its columns", line)
        elif not ((listed := _ATOM_LIST.fullmatch(content)) and _set_properties(molecule, listed)):
            molecule.others.append((line, content))


@lru_cache(maxsize=8192)
def _atom_fields(content: str) -> dict[str, str]:
    if not (atom := _ATOM.fullmatch(content)):
        return {}
    columns = atom[5].split()
    fields = {name: value for name, value in zip(_ATOM_COLUMNS, columns, strict=False) if value != "0"}
    if "charge" in fields:
        fields["charge"] = _CHARGES.get(fields["charge"], f"code {fields['charge']}")
    fields |= {"element": atom[4], "position": " ".join(map(plain_number, atom.group(1, 2, 3)))}
    return fields | {"flags": _flags(columns[len(_ATOM_COLUMNS) :]), "columns": "slipped" * (atom.start(4) != 31)}


def _flags(columns: list[str]) -> str:
    return " ".join(columns).rstrip(" 0") and " ".join(columns)


def _set_properties(molecule: Molecule, listed: re.Match[str]) -> bool:
    numbers, name = list(map(int, listed[3].split())), _PROPERTIES[listed[1]]
    if len(numbers) != 2 * int(listed[2]) or not all(0 < place <= len(molecule.atoms) for place in numbers[::2]):
        return False
    for place, value in zip(numbers[::2], numbers[1::2], strict=True):
        fields = molecule.atoms[place - 1].fields
        if fields.get(name, str(value)) != str(value):
            fields[f"overruled {name}"] = fields[name]
        fields[name] = str(value or "")
    return True


def _read_v3000(molecule: Molecule, lines: Lines) -> None:
    block, places = "", dict[str, int]()
    for line, content in _joined(lines):
        words = content.removeprefix("M  V30").split()
        settings = dict(word.partition("=")[::2] for word in words if "=" in word)
        if words[:1] in (["BEGIN"], ["END"]) and words[1:] in (["ATOM"], ["BOND"], ["CTAB"]):
            block = words[1] if words[0] == "BEGIN" else ""
        elif words[:1] == ["COUNTS"]:
            molecule.header["chiral flag"] = "".join(words[5:]).strip("0")
        elif block == "ATOM" and len(words) >= 6:
            places[words[0]] = len(molecule.atoms)
            fields = {"element": words[1], "position": " ".join(map(plain_number, words[2:5]))}
            fields |= {name: settings[key] for key, name in _PROPERTIES.items() if settings.get(key, "0") != "0"}
            flags = [word for word in words[5:] if word.partition("=")[0] not in _PROPERTIES]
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
        if item := _ITEM.match(content):
            items.append((line, item[2], values := []))
            if note := re.sub(r"[\s0-9()]", "", item[1] + item[3]):  # Numbers there only count the records.
                molecule.others.append((line, f"{item[2]} {note}"))
        elif not content.strip():
            values = None
        elif values is None:
            document.unread(content, line)
        else:
            values.append(content.strip())
    molecule.items = [(line, name, "\n".join(values)) for line, name, values in items]
