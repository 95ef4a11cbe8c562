"""One parse, two scores: a seed, read once, that candidates are compared with."""

from copy import deepcopy
from fnmatch import fnmatchcase
from itertools import chain, islice
from math import isnan
from posixpath import basename, splitext
from typing import Any
from unicodedata import normalize

from docrelay.core.errors import Unscorable
from docrelay.core.files import Files
from docrelay.core.limits import MAX_DEPTH, MAX_FILE_CHARS
from docrelay.scoring.damage import KINDS, entries
from docrelay.scoring.domain import KIT_VERSION, Domain, Metadata, ParseError
from docrelay.scoring.pairing import equal_places, unpaired
from docrelay.scoring.records import COMMENT, SYNTAX, UNREAD, Document, Record
from docrelay.scoring.similarity import divide
from docrelay.scoring.tracing import Trace, trace

Evaluation = dict[str, Any]
SCORER_VERSION = KIT_VERSION
MAX_DAMAGE = 50
OTHER_FILE = "other file"
_MAX_PROBLEMS = 10


class Reference:
    def __init__(self, domain: Domain, files: Files, metadata: Metadata | None = None) -> None:
        self.domain = domain
        self._metadata = metadata
        self._files = tidy = _tidy(files)
        self._unharmed: Evaluation | None = None
        # A seed with an unusual name is still meant to be read.
        self._seed_names = set() if any(map(self._fits, tidy)) else set(tidy)
        try:
            self.seed = self._parse(tidy)
        except ParseError as error:
            raise Unscorable(f"the seed cannot be read: {error}") from None
        self.faults = self.seed.lists.pop(SYNTAX, [])
        if not set(self.seed.lists) - {COMMENT, UNREAD, OTHER_FILE}:
            cause = f" ({_located(self.faults[0])})" if self.faults else ""
            raise Unscorable(f"the seed holds nothing that reads as {domain.title}{cause}")

    @property
    def understood(self) -> float:
        """The share of the seed's records that are more than text."""
        return 1 - (len(self.seed[UNREAD]) + len(self.seed[OTHER_FILE])) / _size(self.seed)

    def compare(self, files: Files, max_damage: int | None = MAX_DAMAGE) -> Evaluation:
        if (tidy := _tidy(files)) != self._files:
            return self._evaluate(tidy, max_damage)
        if self._unharmed is None:  # The commonest candidate of all needs no parsing.
            self._unharmed = self._result(self.seed, {}, {}, max_damage)
        return deepcopy(self._unharmed)

    def _evaluate(self, files: Files, max_damage: int | None) -> Evaluation:
        remarks: Evaluation = {}
        try:
            candidate = self._parse(files)
        except ParseError as error:
            candidate = Document(self._metadata)
            remarks = {"error": "parse_error", "detailed_error": str(error)[:500]}
        if self.domain.reconcile:
            self.domain.reconcile(self.seed, candidate)
        candidate.lists[SYNTAX] = faults = self._new_faults(candidate[SYNTAX])
        if faults:
            remarks["problems"] = [_located(fault) for fault in faults[:_MAX_PROBLEMS]]
        traces = {
            name: trace(self.seed[name], candidate[name], name in self.domain.ordered)
            for name in dict.fromkeys([*self.domain.lists, *self.seed.lists, *candidate.lists])
        }
        return self._result(candidate, traces, remarks, max_damage)

    def _result(
        self, candidate: Document, traces: dict[str, Trace], remarks: Evaluation, max_damage: int | None
    ) -> Evaluation:
        tally = _tally(list(traces.values()), _size(self.seed), _size(candidate))
        damage = chain.from_iterable(entries(name, self.seed[name], candidate[name], traces[name]) for name in traces)
        return self._score(candidate, tally) | tally | remarks | {"damage": list(islice(damage, max_damage))}

    def _new_faults(self, faults: list[Record]) -> list[Record]:
        """A fault that the seed has too is no damage, whether it is kept or mended."""
        old = equal_places(enumerate(f.key for f in self.faults), enumerate(f.key for f in faults))
        return [faults[place] for place in unpaired(old, len(self.faults), len(faults))[1]]

    def _score(self, candidate: Document, tally: Evaluation) -> Evaluation:
        if self.domain.formula is None:
            return {"score": tally["fidelity"]} | ({"score_source": "fidelity"} if self.domain.examiner else {})
        if tally["damage_counts"]["lost"] == _size(self.seed):
            return {"score": 0.0}
        components = self.domain.formula(self.seed, candidate)
        if isnan(components["score"]):
            raise ArithmeticError("the formula gave no number")
        score = 1.0 if tally["fidelity"] == 1 else min(1.0, max(0.0, components["score"]))
        return {name: float(value) for name, value in (components | {"score": score}).items()}

    def _fits(self, name: str) -> bool:
        return any(fnmatchcase(basename(name).lower(), pattern) for pattern in self.domain.reads)

    def _parse(self, files: Files) -> Document:
        document = Document(self._metadata)
        for name, text in files.items():
            if len(text) > MAX_FILE_CHARS:
                raise ParseError(f"{name} is over the limit of {MAX_FILE_CHARS:,} characters")
        read = {name: text for name, text in files.items() if name in self._seed_names or self._fits(name)}
        try:
            self.domain.parse(read, document)
        except RecursionError:
            raise ParseError(f"nested deeper than the limit of {MAX_DEPTH}") from None
        for name, text in files.items():
            if name not in read:
                document.add(OTHER_FILE, name, {"text": "\n".join(map(str.rstrip, text.strip().split("\n")))})
        return document


def _tidy(files: Files) -> dict[str, str]:
    """Take away how a file was saved, so that no parser has to."""
    tidy: dict[str, str] = {}
    for name in sorted(files, key=lambda name: (name.lower(), name)):
        stem, extension = splitext(name)
        usual = stem + extension.lower()
        text = files[name].encode(errors="replace").decode("utf-8-sig")  # Lone surrogates upset C libraries.
        text = normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
        tidy[name if usual in files or usual in tidy else usual] = text
    return tidy


def _located(fault: Record) -> str:
    return (f"line {fault.line}: {fault.key}" if fault.line else fault.key)[:200]


def _size(document: Document) -> int:
    return sum(map(len, document.lists.values()))


def _tally(traces: list[Trace], seed_size: int, candidate_size: int) -> Evaluation:
    counts = {kind: sum(len(getattr(found, kind)) for found in traces) for kind in KINDS}
    intact = seed_size - sum(found.harmed for found in traces)
    return {
        "fidelity": intact / (seed_size + counts["invented"]),
        "precision": divide(intact, candidate_size, empty=0.0),
        "recall": intact / seed_size,
        "f1": 2 * intact / (seed_size + candidate_size),
        "seed_records": seed_size,
        "candidate_records": candidate_size,
        "damage_counts": counts,
    }
