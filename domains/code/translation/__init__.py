"""GNU gettext catalogues."""

from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_key,
    exact,
    jaccard,
    mean,
    ratio,
    squeeze,
    weighted,
)
from domains.code.translation.catalogue import Message, messages

_MAIN_FIELDS = ("project-id-version", "language", "language-team", "content-type", "plural-forms", "last-translator")
_MINOR_FIELDS = ("mime-version", "content-transfer-encoding", "report-msgid-bugs-to", "x-generator")
_VISIBLE = str.maketrans({"\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r"})


class Entry(NamedTuple):
    key: tuple[str, str]
    strings: dict[str, str]
    references: set[str]
    notes: tuple[str, str]
    flags: set[str]


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        for message in messages(text, document):
            if message.strings and not (message.translated and "msgid" in message.strings):
                document.problem("an entry lacks its msgid or msgstr", message.line)
            if not message.strings:
                _add_comments(document, message)
            elif message.strings.keys() == {"msgid", "msgstr"} and not (message.string("msgid") or message.obsolete):
                _add_header(document, message)
            else:
                _add_entry(document, message)


def _add_comments(document: Document, message: Message) -> None:
    for mark, comments in message.comments.items():
        for comment in comments:
            document.comment(f"#{mark} {comment}" if mark else comment, message.line)


def _add_header(document: Document, message: Message) -> None:
    _add_comments(document, message)
    header = document.extra["header"] = {}
    for content in filter(str.strip, message.string("msgstr").split("\n")):
        name, _, value = map(squeeze, content.partition(":"))
        header[name.lower()] = value.lower()
        document.add("header field", name.lower(), {"value": value}, message.line, label=name)


def _add_entry(document: Document, message: Message) -> None:
    strings = {keyword: message.string(keyword) for keyword in message.strings}
    references = set(message.comment(":").split())
    flags = set(message.comment(",").replace(",", " ").split())
    extracted, remark = squeeze(message.comment(".")), squeeze(message.comment(""))
    fields = {keyword: text.translate(_VISIBLE) or '""' for keyword, text in strings.items()} | {
        "references": " ".join(sorted(references)),
        "flags": ", ".join(sorted(flags)),
        "extracted comment": extracted,
        "translator comment": remark,
        "obsolete": "yes" if message.obsolete else "",
    }
    key = (message.string("msgctxt").strip(), message.string("msgid").strip())
    plain = {keyword: squeeze(text).lower() for keyword, text in strings.items()}
    entry = None if message.obsolete else Entry(key, plain, references, (extracted.lower(), remark.lower()), flags)
    document.add("entry", " | ".join(filter(None, map(squeeze, key))), fields, message.line, data=entry)


def _translation(a: Entry, b: Entry) -> float:
    def compare(keyword: str) -> float:
        return ratio(a.strings.get(keyword, ""), b.strings.get(keyword, ""))

    if "msgid_plural" not in a.strings:
        return compare("msgstr")
    forms = (keyword for keyword in a.strings | b.strings if keyword.startswith("msgstr["))
    return 0.7 * mean(map(compare, forms)) + 0.3 * compare("msgid_plural")


def _comments(a: Entry, b: Entry) -> float:
    notes = [ratio(ours, theirs) for ours, theirs in zip(a.notes, b.notes, strict=True) if ours or theirs]
    references = [jaccard(a.references, b.references)] if a.references or b.references else []
    return mean(notes + references)


def _metadata(ours: dict[str, str], theirs: dict[str, str]) -> float:
    def compare(names: tuple[str, ...]) -> float:
        values = ((ours.get(name, ""), theirs.get(name, "")) for name in names)
        return mean(ratio(a, b) for a, b in values if a or b)

    return 0.7 * compare(_MAIN_FIELDS) + 0.3 * compare(_MINOR_FIELDS) if ours and theirs else exact(ours, theirs)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = ([entry for entry in side.data("entry") if entry] for side in (seed, candidate))
    entries = by_key(ours, theirs, lambda entry: entry.key)
    parts = weighted(
        translation_accuracy_score=(0.40, entries.mean(_translation)),
        entry_coverage_score=(0.15, entries.jaccard),
        comments_score=(0.15, mean(_comments(a, b) for a, b in entries)),
        flags_score=(0.10, mean(jaccard(a.flags, b.flags) for a, b in entries)),
        metadata_score=(0.10, _metadata(seed.extra.get("header", {}), candidate.extra.get("header", {}))),
        sequence_score=(0.10, ratio([entry.key for entry in ours], [entry.key for entry in theirs])),
    )
    return parts | {"score": entries.jaccard**2 * parts["score"]}


DOMAIN = Domain(
    title="gettext catalogues",
    about="A PO file: a header, then source strings with their translations, plural forms, comments and flags.",
    reads=("*.po", "*.pot"),
    typical=("*.po", "*.pot"),
    lists={
        "entry": "every string to the character, its references, flags and comments, obsolete or not; not its wrapping",
        "header field": "its value",
    },
    ordered=("entry",),
    strict_spaces=True,
    parse=parse,
    formula=formula,
    weighs=("entry",),
    is_weighed=lambda entry: entry.data is not None,
    scored_by=(
        "Entries kept² x (0.40 translations + 0.15 entries kept + 0.15 comments + 0.10 each flags, header and order)."
    ),
    departures=("A bad line costs only itself; the published reader gives up on the whole file.",),
)
