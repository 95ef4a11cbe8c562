"""The lines of a PDB file, as records. Atoms are cut by column: gemmi misreads slipped numbers, with no error."""

import re
from functools import lru_cache
from typing import NamedTuple

from docrelay.scoring import Document, Record, number, numbered, plain_number, squeeze

# Text that runs on over lines, with the column where it starts.
_RUNNING = dict.fromkeys(("TITLE", "COMPND", "SOURCE", "KEYWDS", "EXPDTA", "AUTHOR", "MDLTYP", "SPLIT", "CAVEAT"), 10)
_RUNNING |= {"JRNL": 19, "REMARK": 10, "SEQRES": 17, "HETNAM": 15, "HETSYN": 15}
# Which columns tell one run from another of the same record type.
_SUBJECTS = {"JRNL": (12, 16), "REMARK": (6, 10), "SEQRES": (11, 12), "HETNAM": (11, 14), "HETSYN": (11, 14)}
_COUNTED = ("HELIX", "SSBOND", "CISPEP")
_FIXED = re.compile(
    r"HEADER|OBSLTE|NUMMDL|REVDAT|SPRSDE|DBREF[12]?|SEQADV|MODRES|HET|FORMUL|HELIX|SHEET|TURN|SSBOND|LINK|CISPEP|SITE"
    r"|CRYST1|(?:ORIGX|SCALE|MTRIX)[123]|MODEL|ENDMDL|MASTER|END"
)
_ALIGNED = re.compile(r"(?:[ 0-9-]{4}\.[0-9]{3}){3}(?:[ 0-9-]{3}\.[0-9]{2}| {6}){2}")
_NUMBER = r"\s*+(-?[0-9]{1,9}+(?:\.[0-9]{1,9})?+)"
_NUMBERS = re.compile(_NUMBER * 3 + f"(?:{_NUMBER})?" * 2 + "(.*)")
_SPACED = re.compile(r"\w+ \S+ (\S{1,4}) (\S?)(\S{3}) (?:([A-Za-z]) ?)?(-?[0-9]{1,4})([A-Z]?) (.*)")
_MEASURES = ("x", "y", "z", "occupancy", "B")


class Atom(NamedTuple):
    model: str
    name: tuple[str, str, str, str]  # Chain, residue number, residue and atom.
    position: tuple[float, ...]
    b_factor: float


def read_pdb(text: str, document: Document) -> None:
    runs: dict[str, tuple[int, list[str]]] = {}
    serials: dict[str, Record] = {}
    partners: list[tuple[int, str]] = []
    model, chain, ended = "1", "", False
    for line, content in numbered(text):
        content = content.rstrip()
        kind = content[:6].partition(" ")[0]
        if ended and kind in ("ATOM", "HETATM"):
            document.problem("atoms follow END, where readers stop", line)
            ended = False
        ended = ended or kind == "END"
        if kind in ("ATOM", "HETATM") and (found := _read_atom(content, model)):
            key, fields, atom = found
            serial = content[len(kind) : 11].strip().partition(" ")[0]
            serials.setdefault(serial, document.add("atom", key, fields, line, data=atom))
            chain = atom.name[0]
        elif kind == "ANISOU" and document["atom"] and _anisotropy_fits(content, document["atom"][-1]):
            document["atom"][-1].fields["anisotropy"] = squeeze(content[28:])
        elif kind == "TER":
            document.add("atom", squeeze(f"end of chain {chain}") + _in_model(model), line=line)
        elif kind == "CONECT":
            partners.append((line, content))
        elif kind in _RUNNING:
            subject = squeeze(f"{kind} {content[slice(*_SUBJECTS.get(kind, (0, 0)))]}")
            runs.setdefault(subject, (line, []))[1].append(content)
        elif _FIXED.fullmatch(kind):
            model = content[6:].strip()[:10] if kind == "MODEL" else model
            document.add("annotation", kind, {"text": _after_name(kind, content)}, line, data=content)
        else:
            document.unread(content, line)
    for subject, (line, lines) in runs.items():
        _add_run(document, subject, line, lines)
    _add_bonds(document, partners, serials)


def _in_model(model: str) -> str:
    return f" in model {model}" if model != "1" else ""


def _after_name(kind: str, content: str) -> str:
    """Columns carry the meaning, so the blanks between them are compared."""
    return content[6:].strip() if kind == "MODEL" else content[10 if kind in _COUNTED else 6 :]


@lru_cache(maxsize=16_384)
def _read_atom(content: str, model: str) -> tuple[str, dict[str, str], Atom] | None:
    padded = content.ljust(80)
    parts: tuple[str, ...] = padded[12:16], padded[16], padded[17:21], padded[21], padded[22:26], padded[26]
    fields = {"record": content[:6].partition(" ")[0]}
    if _ALIGNED.match(padded, 30):
        values = [padded[30:38], padded[38:46], padded[46:54], padded[54:60], padded[60:66]]
        fields |= {"segment": padded[66:76].strip(), "element": padded[76:78].strip(), "charge": padded[78:].strip()}
        fields["element"] = fields["element"].upper() or _implied_element(padded[12:16])
    else:
        spaced = None if padded[26:30].isspace() and padded[25].isdigit() else _SPACED.fullmatch(squeeze(content))
        if not (found := _NUMBERS.match(spaced[7] if spaced else padded[30:])):
            return None
        parts = spaced.groups("")[:6] if spaced else parts
        *values, rest = found.groups("")
        fields |= {"element": squeeze(rest), "columns": "slipped"}
    name, location, residue, chain, place, insertion = (part.strip() for part in parts)
    x, y, z, _, b_factor = (number(value) or 0.0 for value in values)
    fields |= {measure: plain_number(value.strip()) for measure, value in zip(_MEASURES, values, strict=True)}
    alternate = f"({location})" if location else ""
    key = squeeze(f"{chain} {residue} {place}{insertion} {name} {alternate}") + _in_model(model)
    return key, fields, Atom(model, (chain, place, residue, name), (x, y, z), b_factor)


def _implied_element(name: str) -> str:
    """A name starts with its element, set flush right in two columns: ` CA ` is carbon and `CA  ` is calcium."""
    if name[0] == "H" and name[3] != " ":  # A hydrogen's name of four characters has no room for that.
        return "H"
    return "".join(filter(str.isalpha, name[:2])).upper()


def _anisotropy_fits(content: str, atom: Record) -> bool:
    name = tuple(part.strip() for part in (content[21:22], content[22:26], content[17:21], content[12:16]))
    return bool(atom.data) and atom.data.name == name and not atom["anisotropy"] and len(content) > 28


def _add_run(document: Document, subject: str, line: int, lines: list[str]) -> None:
    kind = subject.partition(" ")[0]
    parts = [squeeze(content[_RUNNING[kind] :]) for content in lines]
    if any(content[6 : _RUNNING[kind] - 2].strip(" 0123456789") for content in lines if kind not in _SUBJECTS):
        parts = [squeeze(content[len(kind) :]) for content in lines]  # The text starts too early: lose none of it.
    text = squeeze("".join(part if part.endswith("-") else f"{part} " for part in parts))
    if kind == "SEQRES":
        lengths = " ".join(dict.fromkeys(content[12:17].strip() for content in lines))
        document.add("sequence", subject[7:], {"length": lengths, "residues": text}, line)
    else:
        document.add("annotation", subject, {"text": text.replace(", ", ",")}, line, data="\n".join(lines))


def _add_bonds(document: Document, partners: list[tuple[int, str]], serials: dict[str, Record]) -> None:
    """By the atoms' names, so that renumbering them changes nothing."""
    for line, content in partners:
        numbers = filter(None, (content[start : start + 5].strip() for start in range(6, len(content), 5)))
        first, *others = [serials[n].key if n in serials else f"serial {n}" for n in numbers] or [""]
        for other in others or ["nothing"]:
            document.add("connection", f"{first} to {other}", line=line)
