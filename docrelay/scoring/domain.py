"""The contract between a format and the engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename
from typing import Any, Protocol

from docrelay.core.files import Files
from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.scoring.records import Document, Record

Metadata = Mapping[str, Any]
"""An environment's metadata. A domain reads only the keys that its `settings` name."""
Components = dict[str, float]
"""What a formula returns: `score`, and the named parts that it was made from."""

# Raised when a change to the shared kit can move the scores of all domains. For one domain, see `Domain.version`.
KIT_VERSION = 2


class ParseError(Exception):
    """Nothing can be read. The message says what is wrong and where."""


class Judge(Protocol):
    """A model that an `Examiner` can ask for a verdict."""

    def ask(self, prompt: str, usable: Callable[[dict[str, Any]], bool]) -> dict[str, Any]:
        """A `usable` JSON answer from the judge model, or `Outage`. Each is paid for once and kept with the results."""


@dataclass(frozen=True)
class Exam:
    """One candidate, with all that tests or a judge need to grade it."""

    seed: Files
    candidate: Files
    state_id: str
    metadata: Metadata
    environment_files: Mapping[str, bytes]
    judge: Judge | None = None
    unsafe_no_sandbox: bool = False


@dataclass(frozen=True)
class Examiner:
    """Grades every step, forward ones too, where the published score is no formula.

    `check` costs nothing and raises `Unscorable` when grading cannot work here. `grade` returns `score` and its
    components; it raises `Outage` or `ScorerFailure` when the fault is not the candidate's.
    """

    check: Callable[[Exam], None]
    grade: Callable[[Exam], dict[str, Any]]
    needs_judge: bool = False


@dataclass(frozen=True, kw_only=True)
class Domain:
    """A parser and a formula, and the words of the domain's page.

    `parse` fills the document from the files that `reads` matches (lower-case wildcards on the base name). They
    come in name order, with lower-case extensions, `\\n` line ends, composed accents and no byte-order mark.
    Loop over them with `document.each_file(files)`, so that each record knows its file.
    With `binary`, they come as `bytes`, exactly as they were saved. A text over `max_characters` is a parse error.
    `lists` says, for each kind of record, what is compared; `ordered` names the kinds whose order matters.
    `keyed` names the kinds that only their keys identify: two with different keys are never one changed record.
    `tables` names the kinds whose fields are columns, so that a lost, new or renamed column is one entry.
    With `strict_spaces`, a no-break space or its like is a syntax fault wherever the parser takes it for a space.
    `formula` returns `score` and its components; with none, fidelity is the score.
    `weighs` names the kinds that the formula rests on. For a seed with none of them, fidelity is the score too.
    `is_weighed` tells which records of those kinds count, where some do not.
    `typical` are the file names that suggest this domain. With none, it is chosen only when asked for.
    `spans` are the names that are read as one document when a folder holds a typical file, as the tables of a feed.
    `reconcile` may rewrite the candidate's records in the seed's terms first, so that one renaming is one fault.
    `fold_repeats` follows it, and makes one record of a change that is repeated all through. An edit's progress is
    measured without it, since there each repeat is work to be done.
    `is_well_formed` takes a name and a text, and says sooner than `parse` could that there is no syntax fault.
    `in_words` gives, by kind, copies of a document's records with the labels and fields that damage entries should
    show, where those that are compared would mean little to a user. No score sees them.
    `settings` are the keys of an environment's metadata that the parser or the examiner reads.
    `drawing` names a function that draws the records, as `module:function`. It is imported only for a picture.
    `version` is raised whenever a change can move this domain's score or fidelity.
    """

    title: str
    about: str
    reads: tuple[str, ...]
    typical: tuple[str, ...] = ()
    spans: tuple[str, ...] = ()
    lists: Mapping[str, str]
    ordered: tuple[str, ...] = ()
    keyed: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    strict_spaces: bool = False
    parse: Callable[[Mapping[str, Any], Document], None]  # It takes `Files`, or with `binary`, `BinaryFiles`.
    binary: bool = False
    max_characters: int = MAX_FILE_CHARS
    reconcile: Callable[[Document, Document], None] | None = None
    fold_repeats: Callable[[Document, Document], None] | None = None
    in_words: Callable[[Document], Mapping[str, list[Record]]] | None = None
    formula: Callable[[Document, Document], Components] | None = None
    weighs: tuple[str, ...] = ()
    is_weighed: Callable[[Record], bool] | None = None
    is_well_formed: Callable[[str, str], bool] | None = None
    examiner: Examiner | None = None
    scored_by: str
    departures: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    drawing: str | None = None
    version: int = 1

    def matches(self, name: str) -> bool:
        """Whether `reads` matches this file's name."""
        return any(fnmatchcase(basename(name).lower(), pattern) for pattern in self.reads)

    @property
    def scorer_version(self) -> int:
        """Grows with the kit's version and with the domain's. Scores of different versions are not comparable."""
        return KIT_VERSION + self.version - 1
