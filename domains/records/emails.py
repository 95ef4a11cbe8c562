"""Mail threads: RFC 5322 messages with a rule of hyphens between them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from email import message_from_string
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_tz
from hashlib import sha256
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

SEPARATOR = 60
_LONGEST_ADDRESS_LIST = 4_000  # The standard library takes quadratic time over a malformed one.
_RULE = re.compile(r"-{30,}")
_FIRST_HEADER = r"(?:From|To|Cc|Subject|Date|Message-ID|In-Reply-To|Received|Return-Path|MIME-Version|X-[\w-]{1,60}):"
_MESSAGE_AHEAD = re.compile(rf"[ \t]*+\n(\s*+){_FIRST_HEADER}", re.IGNORECASE)
_HEADER = re.compile(rf"^{_FIRST_HEADER}", re.IGNORECASE | re.MULTILINE)
_HEADER_LINES = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*+")
_ENCODED = re.compile(r"=\?[^?\s]{1,40}\?[bqBQ]\?[^?]{0,1000}\?=")
_DATE = re.compile(r"(?:(\w{3}), ?)?0?(\d\d? \w{3} \d{4}) 0?(\d\d?:\d\d)(:\d\d)? ([+-]\d{4}|GMT|UTC?)(?: \([A-Z]+\))?")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ADDRESSED = {"from", "to", "cc", "bcc", "reply-to", "sender"}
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
    for text in files.values():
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
    message = message_from_string(source)
    fields = _headers(message)
    plain: list[str] = []
    for n, part in enumerate(message.walk()):
        for defect in part.defects:
            document.problem(f"malformed message ({type(defect).__name__})", line)
        kind = part.get_content_type()
        content = _lines(f"{part.preamble or ''}\n{part.epilogue or ''}") if part.is_multipart() else _content(part)
        name = "body" if not n or (kind == "text/plain" and not plain) else f"{kind} part"
        name += f" {n}" * (name in fields and bool(fields[name]))
        fields |= {name: content} | {f"{name} {key}": value for key, value in _headers(part).items() if n}
        plain += [content] * (not part.is_multipart() and (not n or kind == "text/plain") and bool(content))
    parent = re.search(r"<[^<>]*>", fields.get("in-reply-to", ""))
    sender, to = (re.sub(r"[<>]|(?<=>),", "", fields.get(name, "")) for name in ("from", "to"))
    texts = sender, to, fields.get("subject", ""), str(message.get("date", "")), fields.get("message-id", "")
    mail = Mail(
        *map(str.lower, (*texts, parent[0] if parent else fields.get("in-reply-to", ""), squeeze("".join(plain[:1]))))
    )
    label = f"from {fields.get('from', 'nobody').partition(' <')[0]}, {fields.get('date', 'undated')}"
    document.add("message", mail.message_id.strip("<>"), fields, line, data=mail, label=label)


def _headers(message: Message) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, value in message.items():
        name, value = name.lower(), squeeze(str(value))
        if name in _ADDRESSED:
            value = _addresses(value)
        elif name == "date":
            value = _date(value)
        elif name == "content-type":  # The boundary and the character set only say how the content is packed.
            value = re.sub(r'; ?(?:boundary|charset)=(?:"[^"]*"|[^;]*)', "", value, flags=re.IGNORECASE)
        if name not in ("content-transfer-encoding", "mime-version") and (name, value) != (
            "content-type",
            "text/plain",
        ):
            values.setdefault("body header" if name == "body" else name, []).append(_decoded(value))
    return {name: " | ".join(texts) for name, texts in values.items()}


def _decoded(value: str) -> str:
    def word(found: re.Match[str]) -> str:
        try:
            content, charset = decode_header(found[0])[0]
            return content.decode(charset or "ascii") if isinstance(content, bytes) else found[0]
        except (MessageError, LookupError, ValueError):
            return found[0]

    return squeeze(_ENCODED.sub(word, value.replace("?= =?", "?==?")))


def _addresses(value: str) -> str:
    """`Name <address>` for each, or the text itself where that would leave out a word."""
    if len(value) > _LONGEST_ADDRESS_LIST:
        return value
    try:
        spelled = ", ".join(f"{name} <{address}>".strip() for name, address in getaddresses([value]))
    except RecursionError:
        return value
    return spelled if sorted(re.findall(r"\w+", spelled)) == sorted(re.findall(r"\w+", value)) else value


def _date(value: str) -> str:
    """One spelling, in which the weekday stands only if it is wrong."""
    found, parts = _DATE.fullmatch(value), _moment(value)
    try:
        if not found or not parts or found[1] not in (None, _WEEKDAYS[date(*parts[:3]).weekday()]):
            return value
    except ValueError:
        return value
    return f"{found[2]} {found[3]:0>5}{found[4] or ':00'} {'+0000' if found[5].isalpha() else found[5]}"


def _moment(value: str) -> tuple[int, ...]:
    return tuple((parsedate_tz(value) or ())[:6])


def _content(part: Message) -> str:
    if str(part.get("content-transfer-encoding", "")).strip().lower() not in ("base64", "quoted-printable"):
        return _lines(str(part.get_payload()))
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        if part.get_content_maintype() == "text":
            return _lines(content.decode(part.get_content_charset("utf-8")))
    except (LookupError, ValueError):
        pass
    return f"{len(content)} bytes, SHA-256 {sha256(content).hexdigest()}"


def _lines(text: str) -> str:
    """Line breaks and indentation count: patches and tables depend on them."""
    return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")


def _ids(a: Mail, b: Mail) -> float:
    return 0.15 * (a.message_id == b.message_id) + 0.10 * (a.parent == b.parent)


def _header_accuracy(a: Mail, b: Mail) -> float:
    return _ids(a, b) + sum(weight * ratio(getattr(a, name), getattr(b, name)) for name, weight in _WEIGHTS.items())


def _similarities(ours: Sequence[Mail], theirs: Sequence[Mail]) -> Any:
    headers: Any = sum(weight * on_text(attrgetter(name))(ours, theirs) for name, weight in _WEIGHTS.items())
    return 0.3 * (headers + [[_ids(a, b) for b in theirs] for a in ours]) + 0.7 * on_text(attrgetter("body"))(
        ours, theirs
    )


def _key(mail: Mail) -> object:
    return mail.message_id.strip("<>") or (mail.subject, mail.date, mail.sender.rpartition(" ")[2])


def _ranks(mails: list[Mail]) -> list[int]:
    moments = [(not (moment := _moment(mail.date)), not mail.date, moment or mail.date) for mail in mails]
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
    scored_by="0.20 Message-IDs kept + 0.25 six headers + 0.40 body ratio + 0.15 order by date.",
    departures=(
        "A rule of another length separates messages where headers follow it, and nowhere else.",
        "Text without headers is not a message, so a refusal scores 0.",
        "A single-part body in base64 or quoted-printable is decoded.",
    ),
)
