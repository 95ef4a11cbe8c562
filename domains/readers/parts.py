"""Records that belong to a named owner, such as the columns of a table or the statements of a subroutine."""

from collections.abc import Mapping
from typing import NamedTuple

from docrelay.scoring import Document, Record
from domains.readers.renames import Members, renames


class Part(NamedTuple):
    owner: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.owner}.{self.name}" if self.name else self.owner


def add_part(
    document: Document, kind: str, part: Part, fields: Mapping[str, str], line: int, file: str | None = None
) -> None:
    """The owner must have a record of its own, which shows when it is renamed."""
    document.add(kind, part.key, fields, line, data=part, file=file)


def follow_owners(seed: Document, candidate: Document) -> None:
    """A domain's `reconcile`: the parts of an owner that was renamed or moved are not damaged by that."""
    old_names = renames(seed.view(_members), _members(candidate))
    for records in _lists(candidate):
        for record in records:
            if record.data.owner in old_names:
                record.data = Part(old_names[record.data.owner], record.data.name)
                record.key = record.data.key
    for records in _lists(seed) + _lists(candidate):
        records.sort(key=lambda record: record.data.owner)


def _lists(document: Document) -> list[list[Record]]:
    return [records for records in document.lists.values() if records and isinstance(records[0].data, Part)]


def _members(document: Document) -> Members:
    return [(part.data.owner, (part.data.name, *part.fields.values())) for parts in _lists(document) for part in parts]
