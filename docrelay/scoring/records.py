"""What a parser makes of files: named lists of records."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from docrelay.scoring.text import squeeze

View = TypeVar("View")
COMMENT = "comment"
UNREAD = "unread text"
SYNTAX = "syntax fault"


@dataclass(slots=True, eq=False)
class Record:
    """What a practitioner would count: a cue, a transaction, an atom. The key and the fields are compared."""

    key: str
    fields: dict[str, str]
    line: int | None
    data: Any
    label: str

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    @property
    def identity(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.key, frozenset(self.fields.items())


class Document:
    def __init__(self, metadata: Mapping[str, Any] | None = None) -> None:
        self.metadata = metadata or {}
        self.lists: dict[str, list[Record]] = {}
        self.extra: dict[str, Any] = {}  # What only the formula needs and no record holds.
        self._views: dict[object, object] = {}

    def add(
        self,
        kind: str,
        key: str,
        fields: Mapping[str, str | None] | None = None,
        line: int | None = None,
        *,
        data: Any = None,
        label: str = "",
    ) -> Record:
        """Append a record to the list `kind`.

        `key` names it by its content, never by its position, and may be empty. An empty field is an absent one.
        Not compared: `data`, for what only the formula needs, and `label`, which replaces the key in reports.
        """
        record = Record(key, {name: value for name, value in (fields or {}).items() if value}, line, data, label)
        self.lists.setdefault(kind, []).append(record)
        return record

    def comment(self, text: str, line: int | None = None) -> None:
        if text := squeeze(text):
            self.add(COMMENT, "", {"text": text}, line)

    def unread(self, text: str, line: int | None = None) -> None:
        """Keep what the parser does not understand, to be compared as text."""
        if text := squeeze(text):
            self.add(UNREAD, "", {"text": text}, line)

    def problem(self, what: str, line: int | None = None) -> None:
        """Note a fault that the format's own tools would reject, and that was read past. It counts as one record."""
        self.add(SYNTAX, what, line=line)

    def __getitem__(self, kind: str) -> list[Record]:
        return self.lists.get(kind, [])

    def data(self, kind: str) -> list[Any]:
        return [record.data for record in self[kind]]

    def view(self, build: Callable[["Document"], View]) -> View:
        """`build(self)`, worked out once: a seed meets many candidates. Pass a named function."""
        if build not in self._views:
            self._views[build] = build(self)
        return cast(View, self._views[build])
