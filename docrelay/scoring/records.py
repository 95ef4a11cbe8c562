"""What a parser makes of files: named lists of records."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from docrelay.scoring.normalising import squeeze

View = TypeVar("View")
Content = TypeVar("Content")
COMMENT = "comment"
UNREAD = "unread text"
SYNTAX = "syntax fault"


@dataclass(slots=True, eq=False)
class Record:
    """What a practitioner would count: a cue, a transaction, an atom. The key and the fields are compared.

    The rest says where it stands. `file` is the name as the caller gave it, or None where that cannot be known.
    `line` counts from 1 in that file. `place` is for a position that is no line, such as `Budget!C14`.
    """

    key: str
    fields: dict[str, str]
    line: int | None
    data: Any
    label: str
    file: str | None = None
    place: str = ""

    def __getitem__(self, field: str) -> str:
        """The field's value, or an empty string."""
        return self.fields.get(field, "")

    def reworded(self, word: Callable[[str, str], tuple[str, str]]) -> "Record":
        """A copy with the name and the value of each field put into other words, for `Domain.in_words`."""
        return replace(self, fields=dict(word(name, value) for name, value in self.fields.items()))

    @property
    def identity(self) -> tuple[str, frozenset[tuple[str, str]]]:
        """All that is compared. Records with equal identities are the same."""
        return self.key, frozenset(self.fields.items())


class Document:
    """The records of one or more files, in lists by kind. A parser fills it, and a formula reads it.

    `metadata` is the environment's. `given_names` maps the file names that the parser sees to the caller's own.
    """

    def __init__(self, metadata: Mapping[str, Any] | None = None, given_names: Mapping[str, str] | None = None) -> None:
        self.metadata = metadata or {}
        self.lists: dict[str, list[Record]] = {}
        self.extra: dict[str, Any] = {}  # What only the formula needs and no record holds.
        self.file: str | None = None  # The file that `each_file` has reached.
        self._given_names = given_names or {}
        self._views: dict[object, object] = {}

    def each_file(self, files: Mapping[str, Content]) -> Iterator[tuple[str, Content]]:
        """`files.items()`, such that a record added in the loop belongs to the file that the loop has reached.

        For a record that is added later, keep `document.file` beside its line and pass it to `add`.
        """
        outer = self.file
        try:
            for name, content in files.items():
                self.file = self._given_names.get(name, outer)
                yield name, content
        finally:
            self.file = outer

    def add(
        self,
        kind: str,
        key: str,
        fields: Mapping[str, str | None] | None = None,
        line: int | None = None,
        *,
        data: Any = None,
        label: str = "",
        file: str | None = None,
        place: str = "",
    ) -> Record:
        """Append a record to the list `kind`.

        `key` names it by its content, never by its position, and may be empty. An empty field is an absent one.
        Not compared: `data`, for what only the formula needs, and `label`, which replaces the key in reports.
        `file` and `place` are those of `Record`; inside `each_file`, or with one file, `file` can be left out.
        """
        filled = {name: value for name, value in (fields or {}).items() if value}
        record = Record(key, filled, line, data, label, file or self.file, place)
        self.lists.setdefault(kind, []).append(record)
        return record

    def comment(self, text: str, line: int | None = None) -> None:
        """Keep a comment, to be compared as text. A blank one is left out."""
        text = squeeze(text)
        if text:
            self.add(COMMENT, "", {"text": text}, line)

    def unread(self, text: str, line: int | None = None) -> None:
        """Keep what the parser does not understand, to be compared as text."""
        text = squeeze(text)
        if text:
            self.add(UNREAD, "", {"text": text}, line)

    def problem(self, what: str, line: int | None = None, *, file: str | None = None, place: str = "") -> None:
        """Note a fault that the format's own tools would reject, and that was read past. It counts as one record."""
        self.add(SYNTAX, what, line=line, file=file, place=place)

    def __getitem__(self, kind: str) -> list[Record]:
        """The records of one kind, or an empty list."""
        return self.lists.get(kind, [])

    def data(self, kind: str) -> list[Any]:
        """The `data` of each record of one kind."""
        return [record.data for record in self[kind]]

    def view(self, build: Callable[["Document"], View]) -> View:
        """`build(self)`, worked out once: a seed meets many candidates. Pass a named function."""
        if build not in self._views:
            self._views[build] = build(self)
        return cast(View, self._views[build])
