"""Listings of a repository's tree."""

import re
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_key,
    exact,
    mean,
    number,
    numbered,
    plain_number,
    proportion,
    weighted,
)

_ENTRY = re.compile(r"([0-9]{5,6})\s+(\S+)\s+(.+)")
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})++")


class Entry(NamedTuple):
    path: str
    mode: str
    kind: str
    size: float | None


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        for line, content in numbered(text):
            content = content.strip()
            if entry := _ENTRY.match(content):
                _add_entry(document, entry, line)
            elif content.startswith("#"):
                document.comment(content[1:], line)
            else:
                document.unread(content, line)


def _add_entry(document: Document, entry: re.Match[str], line: int) -> None:
    mode, path = entry[1].zfill(6), entry[3].removeprefix("./")
    size = plain_number(entry[2].replace(",", "") if _GROUPED.fullmatch(entry[2]) else entry[2])
    if mode.startswith("040"):
        kind, path = "directory", path.removesuffix("/")
    else:
        kind = "executable" if mode == "100755" else "file"
    document.add("entry", path, {"mode": mode, "size": size}, line, data=Entry(path, mode, kind, number(size)))


def formula(seed: Document, candidate: Document) -> Components:
    entries = by_key(seed.data("entry"), candidate.data("entry"), lambda entry: entry.path)
    sizes = mean(proportion(a.size, b.size) for a, b in entries if a.size is not None and b.size is not None)
    parts = weighted(
        path_coverage=(0.30, entries.jaccard),
        type_accuracy=(0.25, entries.mean(lambda a, b: exact(a.kind, b.kind))),
        size_accuracy=(0.25, sizes),
        mode_accuracy=(0.20, entries.mean(lambda a, b: exact(a.mode, b.mode))),
    )
    return parts | {"score": entries.recall * parts["score"]}


DOMAIN = Domain(
    title="File tree listings",
    about="A repository's tree under a header of `#` comments: one git mode, size and path a line.",
    reads=("*.txt",),
    lists={"entry": "its path, mode and size"},
    parse=parse,
    formula=formula,
    weighs=("entry",),
    scored_by="Paths found x (0.30 paths kept + 0.25 kinds + 0.25 sizes (smaller / larger) + 0.20 modes).",
    departures=("`./` before a path, a slash after a directory, `40000` and thousands separators are only spelling.",),
)
