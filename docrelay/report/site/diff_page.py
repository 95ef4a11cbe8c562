"""The comparison of two files or folders as one page, built from the site's own parts."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from docrelay.core.files import AnyFiles, as_shown, text_or_bytes
from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.core.saved import Saved, describe_saved, read_saved
from docrelay.dataset.registry import domain_names, get_domain
from docrelay.grading.diff.folders import open_folders
from docrelay.grading.pictures import Seed, picture_of_damage
from docrelay.grading.pool import WorkerPool
from docrelay.report.site.line_index import LineIndex, Lines, differences, packed_files
from docrelay.scoring.comparison import Evaluation
from docrelay.scoring.damage import shown_share

MOST_PICTURES = 50
MOST_ENTRIES = 20_000
MOST_CHARACTERS = 4 * MAX_FILE_CHARS
_SCRIPTS = ("dom.js", "data.js", "marks.js", "moves.js", "diff.js", "damage.js", "picture.js", "diff_page.js")
_STYLES = ("page.css", "step.css", "picture.css", "print.css")


class _Document(NamedTuple):
    domain: str
    before: AnyFiles
    after: AnyFiles


def diff_page(seed: Path, candidate: Path, evaluation: Evaluation, reading: str) -> str:
    """All in ASCII, so that it survives any terminal's encoding. Its policy admits its own script and no other."""
    titles = [str(path) if seed.name == candidate.name else path.name or str(path) for path in (seed, candidate)]
    data = {"titles": titles, "reading": reading, "figures": _figures(evaluation)} | _content(
        seed, candidate, evaluation
    )
    script, style = _joined(_SCRIPTS, "\\u{{{:x}}}"), _joined(_STYLES, "\\{:06x}")
    policy = (
        f"default-src 'none'; script-src '{_hash(script)}'; style-src '{_hash(style)}'; img-src data:; base-uri 'none'"
    )
    title = escape(" → ".join(titles)).encode("ascii", "xmlcharrefreplace").decode()
    comparison = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<main><noscript>This page needs JavaScript. It uses no network.</noscript></main>
<script type="application/json" id="comparison">{comparison}</script>
<script>{script}</script>
</html>"""


def _joined(names: tuple[str, ...], escaped: str) -> str:
    text = "\n".join((files(__package__) / "static" / name).read_text(encoding="utf-8") for name in names)
    return "".join(letter if letter.isascii() else escaped.format(ord(letter)) for letter in text)


def _hash(text: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _figures(evaluation: Evaluation) -> list[tuple[str, str]]:
    """Rounded as in the terminal."""
    shares = [(name.capitalize(), shown_share(evaluation[name])) for name in ("fidelity", "score")]
    counts = [(kind.capitalize(), f"{number:,}") for kind, number in evaluation["damage_counts"].items() if number]
    return [*shares, ("Records", f"{evaluation['seed_records']:,}"), *counts]


def _content(seed: Path, candidate: Path, evaluation: Evaluation) -> Json:
    notes = list(evaluation["notes"])
    notes += [
        f"{', '.join(file['names'])} cannot be read: {file['detailed_error']}"
        for file in evaluation["files"]
        if "detailed_error" in file
    ]
    if len(evaluation["damage"]) > MOST_ENTRIES:
        notes.append(
            f"The first {MOST_ENTRIES:,} of {len(evaluation['damage']):,} entries are listed; --format json has all."
        )
    texts, room = LineIndex(), MOST_CHARACTERS
    before: dict[str, Lines] = {}
    after: dict[str, Lines] = {}
    pictures: list[Json] = []
    with closing(WorkerPool(1)) as pool:
        for domain, old, new in _documents(seed, candidate, evaluation):
            name = ", ".join(old or new)
            if old and domain in domain_names() and get_domain(domain).drawing:
                if len(pictures) < MOST_PICTURES:
                    ours, theirs = (
                        (old, new) if seed.is_dir() else _as_compared(old, new, evaluation["files"][0]["names"])
                    )
                    packed = picture_of_damage(pool, Seed(uuid4().hex, domain, ours, {}), theirs)
                    pictures.append({"name": name, "packed": packed})
                else:
                    notes.append(f"Only the first {MOST_PICTURES} documents are drawn.")
            size = sum(len(content) for side in (old, new) for content in side.values() if isinstance(content, str))
            if size > room:
                notes.append(
                    f"The page has room for the lines of {MOST_CHARACTERS:,} characters. Some files are left out."
                )
            else:
                room -= size
                before |= texts.add_files(as_shown(old))
                after |= texts.add_files(as_shown(new))
    return {
        "notes": list(dict.fromkeys(notes)),
        "damage": evaluation["damage"][:MOST_ENTRIES],
        "pictures": pictures,
        "lines": texts.lines,
        "before": packed_files(before),
        "after": packed_files(after),
        "pairs": differences(before, after),
    }


def _documents(seed: Path, candidate: Path, evaluation: Evaluation) -> Iterator[_Document]:
    """Of two folders, only those that differ."""
    if not seed.is_dir():
        old, new = ({path.name: _loaded(read_saved(path, follow_link=True))} for path in (seed, candidate))
        yield _Document(evaluation["domain"], old, new)
        return
    folders = open_folders(seed, candidate)
    for file in evaluation["files"]:
        if file["fidelity"] < 1:
            old, new = ({name: _loaded(folder[name]) for name in file["names"] if name in folder} for folder in folders)
            yield _Document(file["domain"], old, new)


def _as_compared(old: AnyFiles, new: AnyFiles, names: list[str]) -> tuple[AnyFiles, AnyFiles]:
    """Two single files are compared under one name, unless they are in two formats of one domain."""
    [ours], [theirs] = old.values(), new.values()
    return {names[0]: ours}, {names[-1]: theirs}


def _loaded(saved: Saved) -> str | bytes:
    return text_or_bytes(saved) if isinstance(saved, bytes) else describe_saved(saved)
