"""The master files of RFC 1035, read one record at a time so that a bad line costs only itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import dns.exception
import dns.name
import dns.rdata
import dns.rdatatype
import dns.ttl

from docrelay.scoring import Document, numbered, squeeze

_TOKEN = re.compile(r';.*|[()]|(?:"(?:[^"\\]|\\.)*+"?|\\.?|[^\s;()"\\]++)++')
_PLAINLY_NEW = re.compile(
    r"\$[A-Z]|\S*+\s++(?:\d\w*+\s++)?IN\s+[A-Z]|\S++\s++(?:\d\w*+\s++)?(?:A|AAAA|CNAME|MX|NS|TXT)\s"
)
_CLASSES = {"IN", "CH", "HS"}
_CASELESS_DATA = {"AFSDB", "CNAME", "DNAME", "KX", "MX", "NS", "PTR", "RP", "RT", "SOA", "SRV"}
_LONGEST_WORD = 1_024  # Longer than any name or TTL, on which dnspython would take quadratic time.
_FAULTS = (dns.exception.DNSException, ValueError)


@dataclass
class Statement:
    line: int
    indented: bool
    words: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


@dataclass
class Resource:
    owner: str = ""
    ttl: int | None = None
    family: str = "IN"
    kind: str = ""
    data: str = ""


def statements(text: str, document: Document) -> Iterator[Statement]:
    """Lines, joined while a parenthesis is open."""
    current, depth = Statement(0, False), 0
    for line, content in numbered(text):
        if depth and _PLAINLY_NEW.match(content):
            document.problem("a closing ) is missing", current.line)
            depth = 0
            yield current
        if not depth:
            current = Statement(line, content[:1].isspace())
        for token in _TOKEN.findall(content):
            if token[0] == ";":
                current.comments.append(squeeze(token.lstrip(";")))
            elif token == ")" and not depth:
                document.problem("a ) too many", line)
            elif token in "()":
                depth += 1 if token == "(" else -1
            else:
                current.words.append(token)
        if not depth:
            yield current
    if depth:
        document.problem("a closing ) is missing", current.line)
        yield current


def resource(words: list[str], *, owned: bool) -> Resource | None:
    """The parts of a record as they are written, if the words are one."""
    found = Resource(words[0] if owned else "")
    for place, word in enumerate(words[owned : owned + 3], owned + 1):
        if word.upper() in _CLASSES:
            found.family = word.upper()
        elif found.ttl is None and (ttl := seconds(word)) is not None:
            found.ttl = ttl
        else:
            found.kind, found.data = _kind(word), " ".join(words[place:])
            break
    return found if found.kind and (found.data or found.kind == "APL") else None


def seconds(word: str) -> int | None:
    if word[0].isdigit() and len(word) <= _LONGEST_WORD:
        with suppress(*_FAULTS):
            return dns.ttl.from_text(word)
    return None


def _kind(word: str) -> str:
    with suppress(*_FAULTS):
        return dns.rdatatype.to_text(dns.rdatatype.from_text(word))
    return ""


@lru_cache(maxsize=4096)
def resolve(name: str, origin: str, apex: str = ".") -> str | None:
    """A name in lower case: relative to `apex` where it lies under one, else absolute."""
    if len(name) > _LONGEST_WORD:
        return None
    with suppress(*_FAULTS):
        full = dns.name.from_text(name, dns.name.from_text(origin))
        return (full if apex == "." else full.relativize(dns.name.from_text(apex))).to_text().lower()
    return None


@lru_cache(maxsize=4096)
def canonical(family: str, kind: str, data: str, origin: str, apex: str) -> str | None:
    """One spelling of a record's data, if it is valid."""
    with suppress(*_FAULTS):
        read = dns.rdata.from_text(family, kind, data, dns.name.from_text(origin), True, dns.name.from_text(apex))
        return read.to_text().lower() if kind in _CASELESS_DATA else read.to_text()
    return None
