"""Comparing two versions of one file, by the best reading that both allow: records, text, lines of bytes or a hash."""

import codecs
import unicodedata
from posixpath import basename

from docrelay.core.errors import InputError, Unscorable
from docrelay.core.files import AnyFiles, as_bytes, text_or_bytes
from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.core.saved import Saved, describe_saved, is_blank, looks_binary
from docrelay.dataset.registry import get_domain
from docrelay.grading.detect import FALLBACK, typical_domain
from docrelay.grading.diff.byte_lines import BYTE_LINES
from docrelay.grading.diff.result import FileResult, whole_file
from docrelay.scoring import Domain, Metadata
from docrelay.scoring.reference import Reference

BINARY = "binary"
_LEAST_UNDERSTOOD = 0.5
_SAME_RECORDS = "the bytes differ, but the records do not"


def compare_file(
    name: str, before: Saved | None, after: Saved | None, domain: str | None = None, metadata: Metadata | None = None
) -> FileResult:
    """None stands for no file. With no `domain` the name suggests one, and whatever the file holds gives a result."""
    if before is not None and after is not None and not is_blank(before) and not is_blank(after):
        return _by_best_reading(name, before, after, domain, metadata)
    if before is None or (after is not None and is_blank(before)):
        content, kind, side, words = after, "invented", "after", "a new file" if before is None else "it was empty"
    else:
        content, kind, side, words = before, "lost", "before", "deleted" if after is None else "emptied"
    if content is not None and not is_blank(content):
        alone = _by_best_reading(name, content, content, domain, metadata)
        records = alone.evaluation["seed_records"]
        size = describe_saved(content) if alone.domain == BINARY else f"{records:,} record{'' if records == 1 else 's'}"
        return whole_file(name, alone.domain, kind, records, **{side: f"{words}, {size}"})
    domain = domain or typical_domain(name) or FALLBACK
    if before is None or after is None:
        return whole_file(name, domain, kind, 1, **{side: f"{words}, empty"})
    result = whole_file(name, domain, None)
    if before != after:
        result.notes.append(f"{_SAME_RECORDS} (white space)")
    return result


def compare_records(domain: str, seed: AnyFiles, candidate: AnyFiles, metadata: Metadata | None = None) -> FileResult:
    """Files that are one document of this domain. Raises `Unscorable` if the seed is none."""
    return _paired(domain, get_domain(domain), seed, candidate, metadata)


def compare_if_understood(
    domain: str, seed: AnyFiles, candidate: AnyFiles, metadata: Metadata | None = None
) -> FileResult:
    """As `compare_records`, for a domain that only a name suggested. Raises `Unscorable` if it does not fit."""
    try:
        return _paired(domain, get_domain(domain), seed, candidate, metadata, _LEAST_UNDERSTOOD)
    except InputError as error:
        raise Unscorable(str(error)) from None
    except Exception as error:  # One reader's failure must not cost the comparison of a whole folder.
        raise Unscorable(f"the reader of {domain} failed with {error!r}") from error


def _by_best_reading(
    name: str, before: Saved, after: Saved, asked: str | None, metadata: Metadata | None
) -> FileResult:
    if not isinstance(before, bytes) or not isinstance(after, bytes):
        return _by_hash(name, before, after)
    domain, notes = asked or typical_domain(name), []
    old, new = text_or_bytes(before), text_or_bytes(after)
    is_text = isinstance(old, str) and isinstance(new, str)
    if domain:
        compare = compare_records if asked else compare_if_understood
        try:
            if get_domain(domain).binary:
                return compare(domain, {name: before}, {name: after}, metadata)
            if is_text and max(len(old), len(new)) <= get_domain(domain).max_characters:
                return compare(domain, {name: old}, {name: new}, metadata)
        except InputError as error:
            if asked:
                raise
            notes.append(f"not read as {domain}: {error}")
    result = _with_no_format(name, before, after)
    result.notes[:0] = notes if before != after else []
    return result


def _with_no_format(name: str, before: bytes, after: bytes) -> FileResult:
    if looks_binary(before) or looks_binary(after):
        return _by_hash(name, before, after)
    old, new = text_or_bytes(before), text_or_bytes(after)
    if max(len(old), len(new)) > MAX_FILE_CHARS:
        result, note = _by_hash(name, before, after), f"over {MAX_FILE_CHARS:,} characters, so compared by its hash"
    elif isinstance(old, bytes) or isinstance(new, bytes):
        result = _paired(FALLBACK, BYTE_LINES, {name: before}, {name: after})
        note = "not UTF-8, so compared by its bytes' lines"
        if isinstance(old, str) or isinstance(new, str):
            note = f"the {'seed' if isinstance(old, bytes) else 'candidate'} is {note}"
    elif basename(name).startswith(".") or before.startswith(b"#!"):  # Settings and scripts are no prose to rewrap.
        return _paired(FALLBACK, BYTE_LINES, {name: before}, {name: after})
    else:
        try:
            return compare_records(FALLBACK, {name: old}, {name: new})
        except Unscorable as error:
            result, note = _paired(FALLBACK, BYTE_LINES, {name: before}, {name: after}), f"compared by lines: {error}"
    if before != after or result.domain != BINARY:
        result.notes.insert(0, note)
    return result


def _by_hash(name: str, before: Saved, after: Saved) -> FileResult:
    if before == after:
        return whole_file(name, BINARY, None)
    old, new = describe_saved(before), describe_saved(after)
    return whole_file(name, BINARY, "changed", 1, field="content", before=old, after=new)


def _paired(
    domain_name: str,
    domain: Domain,
    seed: AnyFiles,
    candidate: AnyFiles,
    metadata: Metadata | None = None,
    least_understood: float = 0,
) -> FileResult:
    names = list({**seed, **candidate})
    reference = Reference(domain, seed, metadata)
    if reference.understood < least_understood:
        raise Unscorable(f"most of the seed does not read as {domain.title}")
    if seed == candidate:
        return FileResult(names, domain_name, reference.compare(candidate))
    comparison = reference.comparison(candidate)
    evaluation = comparison.evaluation(max_damage=None)
    for entry in evaluation["damage"]:
        entry.setdefault("file", next(iter(candidate if entry["kind"] == "invented" else seed), names[0]))
    notes = [] if evaluation["damage"] else [_same_records(domain, seed, candidate)]
    return FileResult(names, domain_name, evaluation, comparison.surplus(), notes, comparison)


def _same_records(domain: Domain, seed: AnyFiles, candidate: AnyFiles) -> str:
    if domain.binary and domain is not BYTE_LINES:
        return _SAME_RECORDS
    old, new = (b"".join(map(as_bytes, files.values())).decode(errors="ignore") for files in (seed, candidate))
    mark = codecs.BOM_UTF8.decode()
    causes = []
    if old.startswith(mark) != new.startswith(mark):
        causes.append("a byte-order mark")
    if ("\r" in old) != ("\r" in new):
        causes.append("line ends")
    unseen = {letter for letter in set(old) ^ set(new) if not letter.isprintable()} - {mark, "\r", "\n", "\t"}
    causes += [f"U+{ord(letter):04X} {unicodedata.name(letter, '')}".strip() for letter in sorted(unseen)[:5]]
    return f"{_SAME_RECORDS} ({', '.join(causes) or 'layout, or another way to write the same thing'})"
