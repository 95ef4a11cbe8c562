"""One parse, two scores: a seed, read once, that candidates are compared with."""

from copy import deepcopy
from dataclasses import replace
from hashlib import sha256
from posixpath import splitext
from unicodedata import normalize

from docrelay.core.errors import InputError, Unscorable
from docrelay.core.files import AnyFiles, as_bytes, text_or_bytes
from docrelay.core.limits import MAX_BINARY_BYTES, MAX_DEPTH
from docrelay.scoring.columns import COLUMN, trace_table
from docrelay.scoring.comments import Layout, trace_comments
from docrelay.scoring.comparison import MAX_DAMAGE, Comparison, Evaluation, Scale, describe_fault, record_count
from docrelay.scoring.domain import Domain, Metadata, ParseError
from docrelay.scoring.locating import assign_only_file, infer_files
from docrelay.scoring.pairing import equal_places, unpaired
from docrelay.scoring.records import COMMENT, SYNTAX, UNREAD, Document, Record
from docrelay.scoring.strays import note_odd_spaces, placeholders, restore_line_numbers, without_lines
from docrelay.scoring.tracing import Trace, trace
from docrelay.scoring.weighing import growth

__all__ = ["MAX_DAMAGE", "OTHER_FILE", "Comparison", "Evaluation", "Reference"]

OTHER_FILE = "other file"


class Reference:
    """A parsed seed. Raises `Unscorable` if the domain finds nothing in it."""

    def __init__(self, domain: Domain, files: AnyFiles, metadata: Metadata | None = None) -> None:
        self.domain = domain
        self._metadata = metadata
        self._unharmed: Evaluation | None = None
        # A seed with an unusual name is still meant to be read.
        self._seed_names = set() if any(map(domain.matches, files)) else set(_tidy_names(files))
        self._files, given_names = self._tidy(files)
        try:
            self.seed = self._parse(self._files, given_names)
        except ParseError as error:
            raise Unscorable(f"the seed cannot be read: {error}") from None
        self.faults = self.seed.lists.pop(SYNTAX, [])
        if not set(self.seed.lists) - {COMMENT, UNREAD, OTHER_FILE}:
            cause = f" ({describe_fault(self.faults[0])})" if self.faults else ""
            raise Unscorable(f"the seed holds nothing that reads as {domain.title}{cause}")
        self.scale = Scale(domain, self.seed, sum(map(len, self._files.values())))
        self._layout = _layout(self.seed, self._files, given_names)

    @property
    def understood(self) -> float:
        """The share of the seed's records that are more than text."""
        return 1 - (len(self.seed[UNREAD]) + len(self.seed[OTHER_FILE])) / record_count(self.seed)

    def compare(self, files: AnyFiles, max_damage: int | None = MAX_DAMAGE) -> Evaluation:
        """The score, its components, fidelity and the first `max_damage` damage entries."""
        tidy, given_names = self._tidy(files)
        if tidy != self._files:
            return self._comparison(tidy, given_names).evaluation(max_damage)
        if self._unharmed is None:  # The commonest candidate of all needs no parsing.
            self._unharmed = Comparison(self.domain, self.seed, self.seed, {}, self.scale).evaluation()
        return deepcopy(self._unharmed)

    def comparison(self, files: AnyFiles) -> Comparison:
        """Parse a candidate and pair its records with the seed's. The formula is not run."""
        return self._comparison(*self._tidy(files))

    def _comparison(self, files: AnyFiles, given_names: dict[str, str]) -> Comparison:
        """A placeholder line is one fault. Where it has spoiled the records round it, they are read without it."""
        whole = self._as_written(files, given_names)
        entries = sum(whole.damage_counts().values())
        lines = placeholders(self._files, files) if entries > 2 else {}
        if not lines:
            return whole
        rest = self._as_written(without_lines(files, lines), given_names)
        candidate = rest.candidate
        for name, left_out in candidate.each_file(lines):
            restore_line_numbers(candidate, given_names[name], left_out)
            for line, content in left_out.items():
                candidate.unread(content, line)
        candidate.lists[SYNTAX] = candidate[SYNTAX] or whole.candidate[SYNTAX][:1]
        added = {kind: trace(self.seed[kind], candidate[kind], ordered=False) for kind in (UNREAD, SYNTAX)}
        rest = replace(rest, traces={**rest.traces, **added})
        return rest if sum(rest.damage_counts().values()) < entries and not rest.parse_error else whole

    def read(self, files: AnyFiles) -> tuple[Document, str | None]:
        """A candidate's records in the seed's terms, and the error if none could be read. Nothing is paired."""
        return self._read(*self._tidy(files))

    def _read(self, files: AnyFiles, given_names: dict[str, str]) -> tuple[Document, str | None]:
        parse_error = None
        try:
            candidate = self._parse(files, given_names)
        except ParseError as error:
            candidate, parse_error = Document(self._metadata), str(error)
        if self.domain.reconcile:
            self.domain.reconcile(self.seed, candidate)
            read = [name for name in files if self._reads(name)]
            if len(read) == 1:  # For the records that it has added.
                assign_only_file(candidate, given_names[read[0]])
        candidate.lists[SYNTAX] = self._new_faults(candidate[SYNTAX])
        return candidate, parse_error

    def _as_written(self, files: AnyFiles, given_names: dict[str, str]) -> Comparison:
        candidate, parse_error = self._read(files, given_names)
        if self.domain.fold_repeats:
            self.domain.fold_repeats(self.seed, candidate)
        kinds = dict.fromkeys([*self.domain.lists, *self.seed.lists, *candidate.lists])
        traces = {
            kind: self._trace(kind, candidate) for kind in kinds if kind != COMMENT or kind in self.domain.ordered
        }
        if COMMENT in kinds and COMMENT not in traces:
            traces[COMMENT] = trace_comments(self._layout, _layout(candidate, files, given_names), traces)
        in_order = {kind: traces[kind] for kind in kinds}
        gained = growth(self._files, files) if candidate[SYNTAX] else 0
        return Comparison(self.domain, self.seed, candidate, in_order, self.scale, parse_error, gained)

    def _trace(self, kind: str, candidate: Document) -> Trace:
        ordered = kind in self.domain.ordered
        if kind not in self.domain.tables:
            return trace(self.seed[kind], candidate[kind], ordered, kind in self.domain.keyed)
        ours, theirs = self.seed[COLUMN], candidate[COLUMN]
        columns = trace(ours, theirs, ordered=False)
        headings = [*(ours[n] for n in columns.lost), *(theirs[n] for n in columns.invented)]
        return trace_table(self.seed[kind], candidate[kind], ordered, {heading.key.lower() for heading in headings})

    def _new_faults(self, faults: list[Record]) -> list[Record]:
        """A fault that the seed has too is no damage, whether it is kept or mended."""
        old = equal_places(enumerate(f.key for f in self.faults), enumerate(f.key for f in faults))
        return [faults[place] for place in unpaired(old, len(self.faults), len(faults))[1]]

    def _reads(self, name: str) -> bool:
        return name in self._seed_names or self.domain.matches(name)

    def _parse(self, files: AnyFiles, given_names: dict[str, str]) -> Document:
        document = Document(self._metadata, given_names)
        for name, content in files.items():
            _check_size(name, content, self.domain.max_characters)
        read = {name: text for name, text in files.items() if self._reads(name)}
        try:
            self.domain.parse(read, document)
        except RecursionError:
            raise ParseError(f"nested deeper than the limit of {MAX_DEPTH}") from None
        if len(read) == 1:
            assign_only_file(document, given_names[next(iter(read))])
        else:
            infer_files(document, read, self.domain.parse, given_names)
        if self.domain.strict_spaces:
            note_odd_spaces(read, document)
        for name, content in files.items():
            if name not in read:
                document.add(OTHER_FILE, name, _opaque_fields(content), file=given_names[name])
        return document

    def _tidy(self, files: AnyFiles) -> tuple[AnyFiles, dict[str, str]]:
        """Take away how a text was saved, so that no parser has to. Gives files and given names, by tidy name."""
        given_names = _tidy_names(files)
        tidy: dict[str, str | bytes] = {}
        for name, given in given_names.items():
            content = files[given]
            if not isinstance(content, str | bytes):
                raise InputError(f"{given} is given as {type(content).__name__}; give a file's text or its bytes")
            if self._reads(name) and self.domain.binary:
                tidy[name] = as_bytes(content)  # An editor can write text under any name.
            elif self._reads(name) and isinstance(content, bytes):
                raise InputError(f"{given} is given as bytes, but {self.domain.title} is text; decode it first")
            else:
                content = text_or_bytes(content) if isinstance(content, bytes) else content
                tidy[name] = _tidy_text(content) if isinstance(content, str) else content
        return tidy, given_names


def _tidy_names(files: AnyFiles) -> dict[str, str]:
    """The given names in order, each by its spelling with a lower-case extension, if no other file has that."""
    given_names: dict[str, str] = {}
    for name in sorted(files, key=lambda name: (name.lower(), name)):
        stem, extension = splitext(name)
        tidy_name = stem + extension.lower()
        if tidy_name in files or tidy_name in given_names:
            tidy_name = name
        given_names[tidy_name] = name
    return given_names


def _tidy_text(text: str) -> str:
    text = text.encode(errors="replace").decode("utf-8-sig")  # Lone surrogates upset C libraries.
    return normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _check_size(name: str, content: str | bytes, max_characters: int) -> None:
    limit, unit = (max_characters, "characters") if isinstance(content, str) else (MAX_BINARY_BYTES, "bytes")
    if len(content) > limit:
        raise ParseError(f"{name} is over the limit of {limit:,} {unit}")


def _opaque_fields(content: str | bytes) -> dict[str, str]:
    if isinstance(content, bytes):
        return {"content": f"{len(content):,} bytes, SHA-256 {sha256(content).hexdigest()}"}
    return {"text": "\n".join(map(str.rstrip, content.strip().split("\n")))}


def _layout(document: Document, files: AnyFiles, given_names: dict[str, str]) -> Layout:
    return Layout(document, {given_names[name]: text for name, text in files.items() if isinstance(text, str)})
