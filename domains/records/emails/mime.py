"""One RFC 5322 message as fields: its headers and MIME parts, decoded, with one spelling for each."""

import re
from datetime import date
from email import message_from_string
from email.errors import MessageError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_tz
from hashlib import sha256

from docrelay.scoring import Document, squeeze

_LONGEST_ADDRESS_LIST = 4_000  # The standard library takes quadratic time over a malformed one.
# List archives write " at " for the @.
_ARCHIVED = re.compile(r"([^\s<>]+ at [^\s<>]+) \(([^()]*)\)")
_HIDDEN_AT = re.compile(r"<[^\s<>]+ at ")
_PARAMETER = re.compile(r'(?:"[^"]*"?|[^";])+')
_ENCODED = re.compile(r"=\?[^?\s]{1,40}\?[bqBQ]\?[^?]{0,1000}\?=")
_DATE = re.compile(
    r"(?:(\w{3}), ?)?0?(\d\d? \w{3} \d{4}) 0?(\d\d?:\d\d)(:\d\d)? ([+-]\d{4}|[A-Z]{2,3})(?: \([A-Z]+\))?"
)
# The names that RFC 5322 defines.
_ZONES = dict.fromkeys(("GMT", "UT", "UTC"), "+0000") | {"EDT": "-0400", "EST": "-0500", "CDT": "-0500"}
_ZONES |= {"CST": "-0600", "MDT": "-0600", "MST": "-0700", "PDT": "-0700", "PST": "-0800"}
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ADDRESSED = {"from", "to", "cc", "bcc", "reply-to", "sender"}
# These only say how the content is packed.
_PACKING = {"content-transfer-encoding", "mime-version", "boundary", "charset"}


def read_message(source: str, line: int, document: Document) -> tuple[Message, dict[str, str]]:
    """The field `body` is the only part, or else the first plain text that is not empty."""
    message = message_from_string(_lines(source) + "\n")
    fields = _headers(message)
    for n, part in enumerate(message.walk()):
        for defect in part.defects:
            document.problem(f"malformed message ({type(defect).__name__})", line)
        kind = part.get_content_type()
        content = _lines(f"{part.preamble or ''}\n{part.epilogue or ''}") if part.is_multipart() else _content(part)
        is_body = not part.is_multipart() and (part is message or kind == "text/plain") and not fields.get("body")
        name = "body" if is_body else f"{kind} part"
        if name in fields and not is_body:
            name += f" {n}"
        fields[name] = content
        if part is not message:
            fields |= {f"{name} {header}": value for header, value in _headers(part).items()}
    return message, fields


def addresses(header: str) -> list[str]:
    """`Name <address>` for each, or the text itself where that would leave out a word."""
    value = squeeze(header)
    if len(value) > _LONGEST_ADDRESS_LIST:
        return [_decoded(value)]
    if archived := _ARCHIVED.fullmatch(value):
        return [_decoded(f"{archived[2]} <{archived[1]}>")]
    try:
        mailboxes = [(name, address.rpartition("@")) for name, address in getaddresses([value])]
    except RecursionError:
        return [value]
    spelled = [f"{name} <{user}{at}{host.lower() if at else host}>" for name, (user, at, host) in mailboxes]
    if _HIDDEN_AT.search(value) or _words(" ".join(spelled)) != _words(value):
        spelled = [value]
    return list(map(_decoded, spelled))


def moment(value: str) -> tuple[int, ...]:
    """The local date and time, or nothing."""
    return tuple((parsedate_tz(value) or ())[:6])


def _words(text: str) -> list[str]:
    return sorted(re.findall(r"\w+", text.lower()))


def _headers(message: Message) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for header, value in message.items():
        name = header.lower()
        spelled = _spell(name, squeeze(str(value)))
        if name not in _PACKING and (name, spelled) != ("content-type", "text/plain"):
            values.setdefault("body header" if name == "body" else name, []).append(spelled)
    return {name: " | ".join(texts) for name, texts in values.items()}


def _spell(name: str, value: str) -> str:
    if name in _ADDRESSED:
        return ", ".join(sorted(addresses(value)))
    if name == "date":
        return _date(value)
    if name in ("content-type", "content-disposition"):
        kind, _, rest = value.partition(";")
        pairs = (parameter.replace('"', "").partition("=") for parameter in _PARAMETER.findall(rest))
        settings = [(key.strip().lower(), setting.strip()) for key, _, setting in pairs]
        kept = sorted(f"{key}={setting}" for key, setting in settings if key not in _PACKING)
        value = "; ".join([kind.strip().lower(), *kept])
    elif name in ("references", "in-reply-to"):
        value = value.replace("><", "> <")
    return _decoded(value)


def _decoded(value: str) -> str:
    def word(found: re.Match[str]) -> str:
        try:
            content, charset = decode_header(found[0])[0]
            return content.decode(charset or "ascii") if isinstance(content, bytes) else found[0]
        except (MessageError, LookupError, ValueError):
            return found[0]

    return squeeze(_ENCODED.sub(word, value.replace("?= =?", "?==?")))


def _date(value: str) -> str:
    """One spelling, in which the weekday stands only if it is wrong."""
    found, parts = _DATE.fullmatch(value), moment(value)
    try:
        if not found or not parts or found[1] not in (None, _WEEKDAYS[date(*parts[:3]).weekday()]):
            return value
    except ValueError:
        return value
    return f"{found[2]} {found[3]:0>5}{found[4] or ':00'} {_ZONES.get(found[5], found[5])}"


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
