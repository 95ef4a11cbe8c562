"""Mail threads: RFC 5322 messages with a rule of hyphens between them."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    jaccard,
    on_text,
    ratio,
    squeeze,
    weighted,
)
from domains.records.emails.mime import addresses, moment, read_message

SEPARATOR = 60
_RULE = re.compile(r"-{30,}")
_FIRST_HEADER = r"(?:From|To|Cc|Subject|Date|Message-ID|In-Reply-To|Received|Return-Path|MIME-Version|X-[\w-]{1,60}):"
_MESSAGE_AHEAD = re.compile(rf"[ \t]*+\n(\s*+){_FIRST_HEADER}", re.IGNORECASE)
_HEADER = re.compile(rf"^{_FIRST_HEADER}", re.IGNORECASE | re.MULTILINE)
_HEADER_LINES = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*+")
_WEIGHTS = {"sender": 0.25, "to": 0.15, "subject": 0.20, "date": 0.15}


class Mail(NamedTuple):
    sender: str
    to: str
    subject: str
    date: str
    message_id: str
    parent: str
    body: str


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        line = 1
        for piece in _pieces(text, document):
            start = len(piece) - len(piece.lstrip())
            if header := _HEADER.search(piece, start):
                if _HEADER_LINES.fullmatch(piece, start, header.start()) is None:
                    document.unread(piece[: header.start()], line)
                    start = header.start()
                _add_message(document, piece[start:], line + piece.count("\n", 0, start))
            else:
                document.unread(piece, line)
            line += piece.count("\n")


def _pieces(text: str, document: Document) -> Iterator[str]:
    """A rule of another length separates only where headers follow. Surplus hyphens end the body before it."""
    start = 0
    for rule in _RULE.finditer(text):
        size, ahead = len(rule[0]), _MESSAGE_AHEAD.match(text, rule.end())
        if size == SEPARATOR or (ahead and (size > SEPARATOR or ahead[1])):
            if size < SEPARATOR:
                document.problem(f"a separator has {size} hyphens, not {SEPARATOR}")
            yield text[start : rule.end() - min(size, SEPARATOR)]
            start = rule.end()
    yield text[start:]


def _add_message(document: Document, source: str, line: int) -> None:
    message, fields = read_message(source, line, document)
    sender, to = (re.sub(r"[<>]", "", " ".join(addresses(str(message.get(name, ""))))) for name in ("from", "to"))
    reply_to = fields.get("in-reply-to", "")
    parent = re.search(r"<[^<>]*>", reply_to)
    mail = Mail(
        sender.lower(),
        to.lower(),
        fields.get("subject", "").lower(),
        str(message.get("date", "")).lower(),
        fields.get("message-id", "").lower(),
        (parent[0] if parent else reply_to).lower(),
        squeeze(fields.get("body", "")).lower(),
    )
    label = f"from {fields.get('from', 'nobody').partition(' <')[0]}, {fields.get('date', 'undated')}"
    document.add("message", mail.message_id.strip("<>"), fields, line, data=mail, label=label)


def _ids(a: Mail, b: Mail) -> float:
    return 0.15 * (a.message_id == b.message_id) + 0.10 * (a.parent == b.parent)


def _header_accuracy(a: Mail, b: Mail) -> float:
    return _ids(a, b) + sum(weight * ratio(getattr(a, name), getattr(b, name)) for name, weight in _WEIGHTS.items())


def _similarities(ours: Sequence[Mail], theirs: Sequence[Mail]) -> Any:
    headers: Any = sum(weight * on_text(attrgetter(name))(ours, theirs) for name, weight in _WEIGHTS.items())
    bodies = on_text(attrgetter("body"))(ours, theirs)
    return 0.3 * (headers + [[_ids(a, b) for b in theirs] for a in ours]) + 0.7 * bodies


def _key(mail: Mail) -> object:
    return mail.message_id.strip("<>") or (mail.subject, mail.date, mail.sender.rpartition(" ")[2])


def _when(mail: Mail) -> tuple[int, tuple[int, ...], str]:
    """Readable dates sort first, by local time; then unreadable ones; then missing ones."""
    if parts := moment(mail.date):
        return 0, parts, ""
    return 1 if mail.date else 2, (), mail.date


def _ranks(mails: list[Mail]) -> list[int]:
    moments = list(map(_when, mails))
    ranks = {place: rank for rank, place in enumerate(sorted(range(len(mails)), key=moments.__getitem__))}
    return [ranks[place] for place in range(len(mails))]


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.data("message"), candidate.data("message")
    mails = by_assignment(ours, theirs, _similarities, identity=tuple)
    sequence = ratio(_ranks([a for a, _ in mails]), _ranks([b for _, b in mails]))
    return weighted(
        message_coverage_score=(0.20, jaccard(map(_key, ours), map(_key, theirs))),
        header_accuracy_score=(0.25, mails.recall * mails.mean(_header_accuracy)),
        body_accuracy_score=(0.40, mails.recall * mails.mean(lambda a, b: ratio(a.body, b.body))),
        sequence_score=(0.15, sequence if mails else 0.0),
    )


DOMAIN = Domain(
    title="Mail threads",
    about="Messages, each with headers, a blank line and a body, separated by 60 hyphens.",
    reads=("*.eml", "*.txt"),
    typical=("*.eml",),
    lists={"message": "every header, the body with its line breaks and indentation, and each MIME part, all decoded"},
    ordered=("message",),
    parse=parse,
    formula=formula,
    weighs=("message",),
    scored_by="0.20 Message-IDs kept + 0.25 six headers + 0.40 body ratio + 0.15 order by date.",
    departures=(
        "A rule of another length separates messages where headers follow it, and nowhere else.",
        "Text without headers is not a message, so a refusal scores 0.",
        "A single-part body in base64 or quoted-printable is decoded.",
        "Messages pair by edit distance, so one that lost its quotes is less often taken for another.",
    ),
)
