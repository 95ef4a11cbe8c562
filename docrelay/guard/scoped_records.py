"""The records of a file, sorted into those that an edit may change and those that it may not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from docrelay.core.errors import InputError, Unscorable
from docrelay.core.files import text_or_bytes
from docrelay.core.saved import is_blank
from docrelay.dataset.registry import get_domain
from docrelay.grading.detect import FALLBACK, typical_domain
from docrelay.guard.patterns import Pattern, RecordName
from docrelay.guard.record_names import record_names
from docrelay.guard.scope import FileScope
from docrelay.scoring.damage import describe, entries
from docrelay.scoring.records import COMMENT, SYNTAX, Document, Record
from docrelay.scoring.reference import Reference
from docrelay.scoring.tracing import Trace, pair, trace


@dataclass(frozen=True)
class Breach:
    """A change to a record that the scope closes. `before` or `after` is None if the record is new or gone."""

    rule: str
    name: RecordName
    before: Record | None
    after: Record | None
    description: str


@dataclass
class Reading:
    """One version. `closed` holds, by rule and kind, the records that must not change, and `open` the others."""

    names: dict[Record, RecordName]
    faults: int
    document: Document = field(default_factory=Document)
    closed: dict[tuple[str, str], list[Record]] = field(default_factory=lambda: defaultdict(list))
    open: dict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    rules: dict[Record, str | None] = field(default_factory=dict)

    def wanted(self) -> dict[str, list[object]]:
        """What a repair must keep."""
        return {kind: [record.identity for record in records] for kind, records in self.open.items()}


class ScopedRecords:
    """A file as it was, to which later versions are held. Raises `Unscorable` where a version cannot be read."""

    def __init__(self, name: str, before: bytes, scope: FileScope) -> None:
        self._name, self._scope = name, scope
        self._domain_name = typical_domain(name) or FALLBACK
        self._domain = get_domain(self._domain_name)
        self._reference = None if is_blank(before) else self._parsed(before)
        self._seed = self._reference.seed if self._reference else Document()
        self.before = self._sorted(self._seed, before, {})

    @property
    def is_text(self) -> bool:
        return not self._domain.binary

    def read(self, content: bytes) -> Reading:
        if is_blank(content):
            return Reading({}, 0)
        if self._reference is None:
            return self._sorted(self._parsed(content).seed, content, {})
        try:
            document, error = self._reference.read({self._name: self._given(content)})
        except Exception as failure:  # One reader's failure must not cost the check of the other files.
            raise Unscorable(f"the reader of {self._domain_name} failed with {failure!r}") from failure
        if error:
            raise Unscorable(error)
        return self._sorted(document, content, self._earlier_names(document))

    def breaches(self, after: Reading) -> list[Breach]:
        found = []
        for rule, kind in dict.fromkeys([*self.before.closed, *after.closed]):
            old, new = self.before.closed.get((rule, kind), []), after.closed.get((rule, kind), [])
            for change, earlier, later in _each_change(old, new, self._trace(kind, old, new)):
                name = after.names[later] if later else self.before.names[old[change.lost[0]]]
                description = "; ".join(map(describe, entries(kind, old, new, change)))
                found.append(Breach(rule, name, earlier, later, description))
        return found

    def unmatched(self, after: Reading) -> list[Pattern]:
        """The patterns that name this one file, and a record that neither version of it has."""
        names = {*self.before.names.values(), *after.names.values()}
        patterns = [pattern for pattern in (*self._scope.allowed, *self._scope.protected) if "*" not in pattern.files]
        return [pattern for pattern in patterns if not any(map(pattern.has_record, names))]

    def _trace(self, kind: str, old: Sequence[Record], new: Sequence[Record]) -> Trace:
        return trace(old, new, kind in self._domain.ordered and kind != COMMENT, kind in self._domain.keyed)

    def _given(self, content: bytes) -> str | bytes:
        if self._domain.binary:
            return content
        text = text_or_bytes(content)
        return text if isinstance(text, str) else content.decode(errors="backslashreplace")

    def _parsed(self, content: bytes) -> Reference:
        try:
            return Reference(self._domain, {self._name: self._given(content)})
        except InputError as error:
            raise Unscorable(str(error).replace("the seed", "it")) from None
        except Exception as failure:
            raise Unscorable(f"the reader of {self._domain_name} failed with {failure!r}") from failure

    def _earlier_names(self, document: Document) -> dict[Record, RecordName]:
        """Where names are positions, such as `paragraph 4`, a record keeps the name that it had before the edit."""
        names: dict[Record, RecordName] = {}
        for kind, new in document.lists.items() if self._domain.binary or self._domain_name == "notebook" else ():
            old = self._seed[kind]
            same, found = pair(old, new, kind in self._domain.ordered, kind in self._domain.keyed)
            names |= {new[theirs]: self.before.names[old[ours]] for ours, theirs in [*same, *found.changed]}
        if self._domain_name in ("docx", "pptx"):
            from docrelay.guard.office_names import names_of_paragraphs, names_on_slides

            is_deck = self._domain_name == "pptx"
            names |= (
                names_on_slides(document) if is_deck else names_of_paragraphs(self._seed, document, self.before.names)
            )
        return names

    def _sorted(self, document: Document, content: bytes, earlier_names: dict[Record, RecordName]) -> Reading:
        lines = content.splitlines() if self.is_text else []
        reading = Reading(record_names(self._domain_name, document, lines) | earlier_names, len(document[SYNTAX]))
        reading.document = document
        rules: dict[RecordName, str | None] = {}
        for whole, whole_name in list(reading.names.items()):
            if whole_name.kind == SYNTAX:
                continue
            for record, name in self._parts(whole, whole_name):
                if name not in rules:
                    rules[name] = self._scope.rule_for(name)
                rule = rules[name]
                reading.names[record], reading.rules[record] = name, rule
                (reading.closed[rule, name.kind] if rule else reading.open[name.kind]).append(record)
        return reading

    def _parts(self, record: Record, name: RecordName) -> Iterator[tuple[Record, RecordName]]:
        """A table's row is split into its cells, so that a column can be named."""
        if name.kind not in self._domain.tables:
            yield record, name
            return
        row = record.key or next(iter(record.fields.values()), "")
        for column, value in record.fields.items():
            label = f"{row}, {column}"
            yield replace(record, key=label, label=label, fields={"value": value}), RecordName(name.kind, (column, row))


def _each_change(
    old: Sequence[Record], new: Sequence[Record], found: Trace
) -> Iterator[tuple[Trace, Record | None, Record | None]]:
    for ours, theirs in found.changed:
        yield Trace([(ours, theirs)], [], [], []), old[ours], new[theirs]
    for ours in found.lost:
        yield Trace([], [], [ours], []), old[ours], None
    for theirs in found.invented:
        yield Trace([], [], [], [theirs]), None, new[theirs]
    for ours, theirs in found.moved:
        yield Trace([], [(ours, theirs)], [], []), old[ours], new[theirs]
