"""Ledger journals."""

import re
from collections import Counter
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_assignment,
    by_key,
    distinct,
    divide,
    each_pair,
    indel,
    jaccard,
    mean,
    number,
    numbered,
    proportion,
    ratio,
    squeeze,
)
from domains.readers.precedence import EVERYTHING, keep_precedence
from domains.records.accounting.amounts import balance, spell_amounts, with_decimal_commas

_DATE = r"(?:(\d{4})[/.-])?(\d\d?)[/.-](\d\d?)"
_HEADER = re.compile(rf"{_DATE}(?:=(\S+))?(?:\s+|$)([*!]?)\s*(.*)")
_DIRECTIVE = re.compile(
    r"[~=]|Y ?\d|[!@]?(?:account|alias|apply|assert|bucket|capture|check|commodity|decimal-mark|define|end|include"
    r"|payee|tag|year|[ACDNP])(?:\s|$)"
)
_ALIAS = re.compile(r"(?:^[!@]?|; )alias ([^=;]+)")
_FROM_HERE_ON = re.compile(r"=|[!@]?(?:bucket|capture|decimal-mark|define|end aliases|[AD])\b")
_GAP = re.compile(r"\s\s|\t")
_POSTING = re.compile(r"[\w\[(][^\s:]*:\S")
_TAG = re.compile(r"\S*:(?: |$)")
_CURRENCY = re.compile(r"[$€£,]|USD|EUR|GBP")
_HEADER_FIELDS = ("date", "status", "payee", "description", "comment", "under")
_ELIDED = "balance"


class Transaction(NamedTuple):
    date: str
    payee: str
    accounts: tuple[str, ...]
    amount: float
    comments: frozenset[str]
    postings: tuple[str, ...]  # The names of their fields.


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        year = ""
        scopes: list[str] = []
        entries = _entries(text, document)
        amounts = (_posting(content.partition(";")[0])[1] for _, _, body in entries for content in body)
        document.extra["decimal commas"] = with_decimal_commas(amounts)
        for line, head, body in entries:
            if header := _HEADER.match(head):
                _add_transaction(document, line, header, body, year, scopes[-1] if scopes else "")
                continue
            words = head.split()
            if found := re.match(r"(?:Y|year|apply year) *(\d{4})", head):
                year = found[1]
            if words[0] == "apply":
                scopes.append(squeeze(head))
            elif words[0] == "end":
                del scopes[-1:]
            document.add("directive", _directive(head), {"lines": "; ".join(map(_directive, body))}, line)


def _entries(text: str, document: Document) -> list[tuple[int, str, list[str]]]:
    """Each transaction or directive, with its line and the indented lines under it."""
    entries: list[tuple[int, str, list[str]]] = []
    body: list[str] | None = None
    in_comment = False
    for line, content in numbered(text):
        if in_comment or content.rstrip() in ("comment", "test"):
            if in_comment and not content.startswith(("end comment", "end test")):
                document.comment(content, line)
            else:
                body, in_comment = None, not in_comment
        elif _HEADER.match(content) or _DIRECTIVE.match(content):
            entries.append((line, content, body := []))
        elif not content.strip():
            body = None
        elif body is not None and (content[0] in " \t" or _is_receipt(content)):
            body.append(content.strip())
        elif body is not None and _POSTING.match(content):
            document.problem("a posting is not indented", line)
            body.append(content.strip())
        elif content.lstrip().startswith((";", "#", "%", "|", "*")):
            document.comment(content.lstrip()[1:], line)
        else:
            document.unread(content, line)
    return entries


def _directive(text: str) -> str:
    """A price or a posting has amounts to spell; other lines are text."""
    if price := re.match(rf"P\s+{_DATE}((?:\s+\d\d:\S+)?\s+\S+)\s+(.*)", text):
        return squeeze(f"P {_date(price, '')} {price[4]} {spell_amounts(price[5])}")
    account, amount = _posting(text)
    return squeeze(f"{account} {spell_amounts(amount)}" if ":" in account and ";" not in text else text)


def _posting(text: str) -> tuple[str, str]:
    """The account, with any status mark, and what follows it."""
    if text.startswith(("*", "!")):
        text = f"{text[0]} {text[1:].lstrip()}"
    account, *rest = _GAP.split(text, maxsplit=1)
    return squeeze(account), "".join(rest)


def _date(found: re.Match[str], year: str) -> str:
    return f"{found[1] or year}/{found[2]:0>2}/{found[3]:0>2}".lstrip("/")


def _is_receipt(line: str) -> bool:
    return line.lower().startswith("receipt:")


def _add_transaction(
    document: Document, line: int, header: re.Match[str], body: list[str], year: str, scope: str
) -> None:
    date = _date(header, year)
    effective = re.sub(_DATE, lambda found: _date(found, date[:-6]), f"={header[4]}") if header[4] else ""
    title, _, remark = header[6].partition(";")
    payee, _, description = map(squeeze, title.partition("|"))
    fields = {"date": date + effective, "status": header[5], "payee": payee, "description": description, "under": scope}
    current = [remark]  # A comment belongs to the posting above it, if there is one.
    notes = {"comment": current}
    whole_line_notes, accounts, amounts, postings = [], [], [], []
    seen = Counter(_HEADER_FIELDS)
    for content in body:
        posting, _, note = ("", "", content) if _is_receipt(content) else content.partition(";")
        if posting:
            account, amount = _posting(posting)
            name = distinct(account, seen)
            fields[name] = spell_amounts(amount, document.extra["decimal commas"]) if amount.strip() else _ELIDED
            notes[f"comment on {name}"] = current = []
            postings.append(name)
            accounts.append(account.lower().replace(" ", ""))
            amounts.append(number(_CURRENCY.sub("", amount)) or 0.0)
        else:
            whole_line_notes.append(note.strip().lower().replace('"', "").replace("'", ""))
            if _is_receipt(content):
                document.problem("a comment has no semicolon", line)
        current.append(note)
    fields |= {name: _note(texts) for name, texts in notes.items()}
    main = next((amount for amount in amounts if amount > 0), 0.0)
    data = Transaction(date, payee.lower(), tuple(accounts), main, frozenset(whole_line_notes), tuple(postings))
    document.add("transaction", f"{date} {payee}", fields, line, data=data)


def _note(lines: list[str]) -> str:
    """Prose keeps its order; that of tags is free."""
    if len(lines) < 2:
        return squeeze("".join(lines))
    return "; ".join(sorted(filter(None, map(squeeze, lines)), key=lambda text: text if _TAG.match(text) else ""))


def _balanced(transaction: Record) -> object:
    """Its identity with the one amount that is left out filled in."""
    amounts = {name: transaction[name] for name in transaction.data.postings if not name.lstrip("*! ").startswith("(")}
    elided = [name for name, amount in amounts.items() if amount == _ELIDED]
    if len(elided) == 1 and (rest := balance([amount for amount in amounts.values() if amount != _ELIDED])):
        return transaction.key, frozenset((transaction.fields | {elided[0]: rest}).items())
    return transaction.identity


def _by_balance(document: Document) -> dict[object, Record]:
    return {_balanced(transaction): transaction for transaction in document["transaction"]}


def reconcile(seed: Document, candidate: Document) -> None:
    """Writing out the balancing amount, or leaving it out, changes nothing."""
    known = {transaction.identity for transaction in seed["transaction"]}
    for transaction in candidate["transaction"]:
        if transaction.identity not in known and (same := seed.view(_by_balance).get(_balanced(transaction))):
            transaction.fields = same.fields
    keep_precedence(seed, candidate, _definitions, _uses)
    keep_precedence(seed, candidate, _prices, _prices)


def _prices(document: Document) -> list[tuple[Record, str]]:
    """Of a day's prices for one commodity, the last holds."""
    return [(price, " ".join(price.key.split()[:3])) for price in document["directive"] if price.key.startswith("P ")]


def _definitions(document: Document) -> Iterator[tuple[Record, str]]:
    for directive in document["directive"]:
        if _FROM_HERE_ON.match(directive.key):
            yield directive, EVERYTHING
        for alias in _ALIAS.findall(f"{directive.key}; {directive['lines']}"):
            yield directive, EVERYTHING if alias.startswith("/") else alias.partition(":")[0].strip().lower()


def _uses(document: Document) -> Iterator[tuple[Record, str]]:
    for transaction in document["transaction"]:
        roots = {name.strip("*!([]) ").partition(":")[0].lower() for name in transaction.data.postings}
        yield from ((transaction, name) for name in (EVERYTHING, *roots))


def _best_ratio(account: str, others: tuple[str, ...]) -> float:
    return 1.0 if account in others else max((ratio(account, other) for other in others), default=0.0)


def _postings(a: Transaction, b: Transaction) -> float:
    if a.accounts == b.accounts:
        return 1.0
    return mean((_best_ratio(account, b.accounts) for account in a.accounts), empty=0.0)


def _comments(a: Transaction, b: Transaction) -> float:
    return jaccard(a.comments, b.comments) if a.comments else 1.0


def _similarity(a: Transaction, b: Transaction) -> float:
    if a.date != b.date:
        return 0.0
    extended = a.payee.startswith(f"{b.payee} ") or b.payee.startswith(f"{a.payee} ")
    if not extended and indel(a.payee, b.payee) < 0.8:  # Never under the ratio, and far quicker.
        return 0.0
    if (payee := 1.0 if extended else ratio(a.payee, b.payee)) < 0.8:
        return 0.0
    return 0.3 * proportion(a.amount, b.amount) + 0.4 * _postings(a, b) + 0.2 * _comments(a, b) + 0.1 * payee


def _days(document: Document) -> list[list[Transaction]]:
    days: dict[str, list[Transaction]] = {}
    for transaction in document.data("transaction"):
        days.setdefault(transaction.date, []).append(transaction)
    return list(days.values())


def formula(seed: Document, candidate: Document) -> Components:
    pairs = [
        pair
        for ours, theirs in by_key(seed.view(_days), _days(candidate), lambda day: day[0].date)
        for pair in by_assignment(ours, theirs, each_pair(_similarity), identity=tuple, floor=0.5)
    ]
    coverage = divide(sum(a == b or _similarity(a, b) > 0.5 for a, b in pairs), len(seed["transaction"]))
    posting = mean((_postings(a, b) for a, b in pairs), empty=0.0)
    amount = mean((proportion(a.amount, b.amount) for a, b in pairs), empty=0.0)
    comment = mean((_comments(a, b) for a, b in pairs), empty=0.0)
    return {
        "score": coverage**2 * posting * amount * (0.5 + 0.5 * sqrt(comment)),
        "transaction_coverage_score": coverage,
        "posting_accuracy_score": posting,
        "amount_accuracy_score": amount,
        "comment_preservation_score": comment,
    }


DOMAIN = Domain(
    title="Ledger journals",
    about="Plain-text double-entry bookkeeping: a dated header, then indented postings and comments.",
    reads=("*.ledger", "*.journal", "*.dat", "*.txt"),
    typical=("*.ledger", "*.journal"),
    lists={
        "transaction": "its date, status, payee, description, comments, and the amount and comments of each account",
        "directive": "a declaration, price, or periodic or automated transaction, with the lines under it; "
        "an alias or a default must stay above what it applies to",
    },
    ordered=("transaction",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("transaction",),
    scored_by="Transactions found² x account names x first positive amount x (0.5 + 0.5 √comments).",
    departures=(
        "A tab may stand before an amount, and a comment after it; a posting that is not indented is read.",
        "A date may lack its year or leading zeros, and a `comment` block holds no transactions.",
    ),
)
