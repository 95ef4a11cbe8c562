"""What a domain's generator provides, and the kinds of edit that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from posixpath import splitext
from typing import Any, ClassVar, Generic, TypeVar

from docrelay.relay.generate import wording
from docrelay.relay.generate.draw import Draw
from docrelay.relay.generate.writing import csv_text, in_words, slug

R = TypeVar("R")
Template = str | Sequence[str]
_SPARE_RECORDS = 8


@dataclass(frozen=True)
class Edit:
    """`files` is the exact result, and `domain` reads it if the seed's does not. `wildcard` stands for its names."""

    name: str
    tags: Sequence[str]
    files: Mapping[str, str]
    forward: str
    backward: str
    domain: str | None = None
    wildcard: str | None = None


class Generator(ABC, Generic[R]):
    """One document: a list of records, and the edits that can be made to it.

    Each instruction must leave one right answer to someone who sees only its input files. So an edit loses nothing that
    its backward instruction does not give, and the seed's order follows from what its records say.
    """

    # By cl100k_base, on this generator's seeds. Counting for real would make the bytes depend on a download.
    characters_a_token: ClassVar[float]
    # What the records are called, and their order in the seed, as it reads after "sorted".
    noun: ClassVar[str]
    order: ClassVar[str]
    # What each part of a split document repeats, if anything.
    frame: ClassVar[str] = ""

    title: str
    file: str
    head = ""
    separator = ""
    tail = ""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.records: list[R] = []
        self.begin()

    @abstractmethod
    def begin(self) -> None:
        """Choose the title, the file's name and all else that the records share."""

    @abstractmethod
    def invent(self) -> R:
        """The next record. It may be thrown away, so it can refer only to those in `records`."""

    @abstractmethod
    def spell(self, record: R) -> str: ...

    @abstractmethod
    def distractors(self) -> dict[str, str]: ...

    @abstractmethod
    def edits(self) -> Iterator[Edit | None]:
        """None stands for an edit that this document gives no occasion for."""

    def arrange(self) -> None:
        """Put the records in the seed's order, if they are not invented in it."""

    def write(self, records: Sequence[R]) -> str:
        return self.head + self.separator.join(map(self.spell, records)) + self.tail

    def grow(self, tokens: int) -> None:
        frame = len(self.write([]))

        def size(record: R) -> int:
            return len(self.write([record])) - frame + len(self.separator)

        room = tokens * self.characters_a_token - frame
        record = self.invent()
        while size(record) <= room:
            self.records.append(record)
            room -= size(record)
            record = self.invent()
        # One record can be a tenth of a small document, so the last is chosen to fit.
        last = min([record, *(self.invent() for _ in range(_SPARE_RECORDS))], key=lambda spare: abs(size(spare) - room))
        if size(last) < 2 * room:
            self.records.append(last)
        self.arrange()

    @property
    def stem(self) -> str:
        return splitext(self.file)[0]

    def edit(
        self,
        name: str,
        tags: Sequence[str],
        result: Sequence[R] | Mapping[str, str],
        forward: Template,
        backward: Template,
        /,
        **values: object,
    ) -> Edit:
        """An edit that gives these records or files. Its templates may also use file, noun and order."""
        files = result if isinstance(result, Mapping) else {self.file: self.write(result)}
        values = {"file": self.file, "noun": self.noun, "order": self.order, **values}
        there, back = (self._instruction(template, values) for template in (forward, backward))
        return Edit(name, tags, files, there, back)

    def sort(self, name: str, key: Callable[[R], Any], by: str) -> Edit:
        """`by` reads after "sorted"."""
        records = sorted(self.records, key=key)
        return self.edit(f"sorted_by_{name}", ["sorting"], records, wording.SORT, wording.SORT_BACK, by=by)

    def split(self, name: str, key: Callable[[R], str], by: str) -> Edit | None:
        """`by` reads after "for each"."""
        groups: dict[str, list[R]] = {}
        for record in self.records:
            groups.setdefault(key(record), []).append(record)
        if len(groups) < 2:
            return None
        pattern = f"{self.stem}_*{splitext(self.file)[1]}"
        files = {pattern.replace("*", slug(value)): self.write(records) for value, records in groups.items()}
        example = next(iter(groups))
        naming = self.draw.text(wording.NAMING, pattern=pattern, example=example, name=next(iter(files)))
        tags = ["split_and_merge", "classification", "sorting"]
        each, once = "", ""
        if self.frame:
            each, once = (self.draw.text(words, frame=self.frame) for words in (wording.IN_EACH, wording.ONLY_ONCE))
        values = {"by": by, "naming": naming, "pattern": pattern, "each": each, "once": once}
        edit = self.edit(f"split_by_{name}", tags, files, wording.SPLIT, wording.MERGE, **values)
        return replace(edit, wildcard=pattern)

    def rename(self, name: str, old: str, new: str, what: str, where: str) -> Edit:
        """Replace `old` all through the text, so it must stand only `where` the instruction says, and `new` nowhere.

        Choose a frequent one. If it stands in two records, an editor that loses one has made only half of the edit.
        """
        files = {self.file: self.write(self.records).replace(old, new)}
        forward, backward = (
            self.draw.text(wording.RENAME, old=before, new=after, what=what, where=where, file=self.file)
            for before, after in ((old, new), (new, old))
        )
        tags = ["string_manipulation", "referencing"]
        return self.edit(f"{name}_renamed", tags, files, "{there}", "{back}", there=forward, back=backward)

    def unused(self, template: Template) -> str:
        """A name that the seed does not contain."""
        seed = self.write(self.records).lower()
        while True:
            name = self.draw.text(template)
            if name.lower() not in seed:
                return name

    def to_csv(self, columns: Sequence[str], rows: Sequence[Sequence[object]], cells: str, layout: str) -> Edit:
        """`cells` says how the rows are filled, and `layout` how the seed's format is written from them."""
        table = f"{self.stem}.csv"
        edit = self.edit(
            "as_csv",
            ["format_knowledge"],
            {table: csv_text([columns, *rows])},
            wording.TO_CSV,
            wording.CONVERT_BACK,
            other=table,
            columns=",".join(columns),
            cells=cells,
            layout=layout,
        )
        return replace(edit, domain="spreadsheet")

    def to_json(self, text: str, shape: str, layout: str) -> Edit:
        """`shape` says what the JSON holds, and `layout` how the seed's format is written from it."""
        other = f"{self.stem}.json"
        edit = self.edit(
            "as_json",
            ["format_knowledge"],
            {other: text},
            wording.TO_JSON,
            wording.CONVERT_BACK,
            other=other,
            shape=shape,
            layout=layout,
        )
        return replace(edit, domain="json")

    def move_out(
        self, bare: Sequence[R], columns: Sequence[str], rows: Sequence[Sequence[object]], what: str, place: str
    ) -> Edit | None:
        """Move a field to a table of its own, whose columns are a key and the field. `place` reads after "as"."""
        if not rows:
            return None
        side = f"{columns[-1]}s.csv"
        return self.edit(
            f"{columns[-1]}s_apart",
            ["split_and_merge", "referencing"],
            {self.file: self.write(bare), side: csv_text([columns, *rows])},
            wording.MOVE_OUT,
            wording.MOVE_IN,
            side=side,
            columns=",".join(columns),
            key=in_words(columns[:-1]),
            field=columns[-1],
            what=what,
            place=place,
        )

    def _instruction(self, template: Template, values: Mapping[str, object]) -> str:
        request = self.draw.text(template, **values)
        if "\n" in request:  # It ends with lines to copy, which nothing may follow.
            return self.draw.text(wording.OPENING) + request
        return self.draw.text(wording.OPENING) + request + self.draw.text(wording.CLOSING)
