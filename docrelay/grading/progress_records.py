"""The records of each file, read so that those of an edit's source, its target and a reply can be compared."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from hashlib import sha256
from posixpath import basename, splitext
from typing import NamedTuple

from docrelay.core.errors import Unscorable
from docrelay.core.files import AnyFiles
from docrelay.dataset.registry import get_domain
from docrelay.scoring import Document, Domain, Metadata, Record
from docrelay.scoring.records import SYNTAX, UNREAD
from docrelay.scoring.reference import Reference

# What reads a side file, so that its layout is as free as that of the main files.
_SIDE_DOMAINS = {
    ".csv": "spreadsheet",
    ".tsv": "spreadsheet",
    ".json": "json",
    ".yaml": "json",
    ".yml": "json",
    ".md": "text",
}
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w+")


class Content(NamedTuple):
    """All that is compared of a record. `text` holds its key and the values of its `fields`."""

    kind: str
    ordered: bool
    fields: tuple[str, ...]
    text: str

    def words(self) -> set[str]:
        return set(_WORD.findall(" ".join((*self.fields, self.text)).lower()))

    def blurred(self, unsure: set[str]) -> "Content":
        """Without its numbers and the `unsure` words."""
        words = (word for word in _WORD.findall(self.text) if word not in unsure)
        return self._replace(text=" ".join(_NUMBER.sub("", " ".join(words)).split()))

    def text_words(self) -> list[str]:
        return _WORD.findall(self.text)

    def reworded(self, words: Mapping[str, str]) -> "Content":
        return self._replace(text=_WORD.sub(lambda word: words.get(word[0], word[0]), self.text))


Tally = Counter[Content]


class Reading:
    """A document's records by file, each kind in the order in which it stands, and the count of syntax faults."""

    def __init__(self, files: dict[str, list[Content]], faults: int) -> None:
        self.files = files
        self.faults = faults
        self.tallies = {name: Counter(records) for name, records in files.items()}
        self.tally = Counter(self)

    def __iter__(self) -> Iterator[Content]:
        for records in self.files.values():
            yield from records

    def word_counts(self) -> Counter[str]:
        return Counter(word for record in self for word in _WORD.findall(record.text))


class Reader:
    """Reads each file alone, so that a record's file is known even where the parser pools files.

    A file's name decides how it is read, whichever document it is in. So what a reply leaves alone reads the same.
    """

    def __init__(
        self, source: AnyFiles, target: AnyFiles, domain: str, target_domain: str, metadata: Metadata | None
    ) -> None:
        self._source_only = source.keys() - target.keys()
        self._source_domain, self._target_domain = get_domain(domain), get_domain(target_domain)
        self._metadata = metadata
        # A seed with an unusual name is still meant to be read.
        usual = any(_fits(name, self._source_domain.reads) for name in source)
        self._unusual = set() if usual else set(source)
        self._target = target
        largest_first = sorted(target, key=lambda name: (-len(target[name]), name))
        self._references = {name: self._reference(name, target[name]) for name in largest_first}

    def read(self, files: AnyFiles) -> Reading:
        read = {name: self._read_file(name, files[name]) for name in sorted(files)}
        faults = sum(count for _, count in read.values())
        return Reading({name: records for name, (records, _) in read.items()}, faults)

    def _read_file(self, name: str, text: str | bytes) -> tuple[list[Content], int]:
        partner = self._partner(name)
        reference = self._references[partner] if partner else self._reference(name, text)
        if reference is None or not _can_read(reference.domain, text):
            return _lines(text), 0
        if partner is None or text == self._target[partner]:
            return _records(reference.seed, reference.domain), 0
        # The domain may put the file in the target's terms, such as its wrapping or its numbering.
        document, parse_error = reference.read({partner: text})
        if parse_error is not None:
            return _lines(text), 1
        return _records(document, reference.domain), len(document[SYNTAX])

    def _partner(self, name: str) -> str | None:
        """The target's file of this name, or else its largest of this format."""
        if name in self._references:
            return name
        domain = self._domain(name)
        for other, reference in self._references.items():
            if reference and reference.domain is domain and _extension(other) == _extension(name):
                return other
        return None

    def _reference(self, name: str, text: str | bytes) -> Reference | None:
        domain = self._domain(name)
        try:
            return Reference(domain, {name: text}, self._metadata) if _can_read(domain, text) else None
        except Unscorable:
            return None

    def _domain(self, name: str) -> Domain:
        domain = self._source_domain if name in self._source_only else self._target_domain
        named = [pattern for pattern in (*domain.reads, *domain.typical) if pattern != "*"]
        if name in self._unusual or _fits(name, named):
            return domain
        if _extension(name) in _SIDE_DOMAINS:
            return get_domain(_SIDE_DOMAINS[_extension(name)])
        return domain if "*" in domain.reads else get_domain("text")


class LineReader:
    def read(self, files: AnyFiles) -> Reading:
        return Reading({name: _lines(files[name]) for name in sorted(files)}, faults=0)


def size(records: Tally) -> int:
    """In characters."""
    return sum(len(record.text) * count for record, count in records.items())


def _can_read(domain: Domain, content: str | bytes) -> bool:
    return domain.binary or isinstance(content, str)


def _fits(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(basename(name).lower(), pattern) for pattern in patterns)


def _extension(name: str) -> str:
    return splitext(name)[1].lower()


def _records(document: Document, domain: Domain) -> list[Content]:
    found = []
    for kind, records in document.lists.items():
        if kind == SYNTAX:
            continue
        ordered = kind in domain.ordered
        if not ordered and all(record.line for record in records):  # The parser may have sorted them.
            records = sorted(records, key=lambda record: record.line or 0)
        found += [_content(kind, ordered, record) for record in records]
    return found


def _content(kind: str, ordered: bool, record: Record) -> Content:
    names = sorted(record.fields)
    return Content(kind, ordered, tuple(names), "\0".join([record.key, *map(record.fields.__getitem__, names)]))


def _lines(content: str | bytes) -> list[Content]:
    """For a file that no parser can read."""
    text = content if isinstance(content, str) else sha256(content).hexdigest()
    lines = (" ".join(line.split()) for line in text.removeprefix("\ufeff").splitlines())
    return [Content(UNREAD, False, ("text",), "\0" + line) for line in lines if line]
