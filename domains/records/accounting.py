"""Ledger journals."""

import re
from collections import Counter
from decimal import Decimal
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
    divide,
    each_pair,
    indel,
    jaccard,
    mean,
    number,
    numbered,
    plain_number,
    proportion,
    ratio,
    squeeze,
)

_DATE = r"(?:(\d{4})[/.-])?(\d\d?)[/.-](\d\d?)"
_HEADER = re.compile(rf"{_DATE}(?:=(\S+))?(?:\s+|$)([*!]?)\s*(.*)")
_DIRECTIVE = re.compile(
    r"[~=]|Y ?\d|[!@]?(?:account|alias|apply|assert|bucket|capture|check|commodity|decimal-mark|define|end|include"
    r"|payee|tag|year|[ACDNP])(?:\s|$)"
)
_GAP = re.compile(r"\s\s|\t")
_SYMBOL = r"[^\d\s.,@=(){}\[\]\"+*/-]{1,30}"
_AMOUNT = re.compile(rf"(-?)(?:({_SYMBOL}) ?)?(-?)(\d[\d,.]*|\.\d+)(?: ?({_SYMBOL}))?")
_AMOUNT_OR_LOT_DATE = re.compile(rf"\[[\d/.-]+\]|{_AMOUNT.pattern}")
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
    for text in files.values():
        year = ""
        scopes: list[str] = []
        for line, head, body in _entries(text, document):
            if header := _HEADER.match(head):
                _add_transaction(document, line, header, body, year, "".join(scopes[-1:]))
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
        elif body is not None and content.strip() and (content[0] in " \t" or _is_receipt(content)):
            body.append(content.strip())
        elif content.lstrip().startswith((";", "#", "%", "|", "*")):
            document.comment(content.lstrip()[1:], line)
        else:
            body = None
            document.unread(content, line)
    return entries


def _directive(text: str) -> str:
    """A price or a posting has amounts to spell; other lines are text."""
    if price := re.match(rf"P\s+{_DATE}((?:\s+\d\d:\S+)?\s+\S+)\s+(.*)", text):
        return squeeze(f"P {_date(price, '')} {price[4]} {_amount(price[5])}")
    account, *rest = _GAP.split(text, maxsplit=1)
    return squeeze(f"{account} {_amount(''.join(rest)) if ':' in account and ';' not in text else ''.join(rest)}")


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
    notes = {"comment": (current := [remark])}  # A comment belongs to the posting above it, if there is one.
    whole_line_notes, accounts, amounts, postings = [], [], [], []
    seen = Counter(_HEADER_FIELDS)
    for content in body:
        posting, _, note = ("", "", content) if _is_receipt(content) else content.partition(";")
        if posting:
            account, *rest = map(squeeze, _GAP.split(posting, maxsplit=1))
            seen[account] += 1
            postings.append(name := account + f" ({seen[account]})" * (seen[account] > 1))
            fields[name] = _amount("".join(rest)) or _ELIDED
            notes[f"comment on {name}"] = current = []
            accounts.append("".join(account.lower().split()))
            amounts.append(number(_CURRENCY.sub("", "".join(rest))) or 0.0)
        else:
            whole_line_notes.append(note.strip().lower().replace('"', "").replace("'", ""))
            if _is_receipt(content):
                document.problem("a comment has no semicolon", line)
        current.append(note)
    fields |= {name: "; ".join(sorted(filter(None, map(squeeze, texts)))) for name, texts in notes.items()}
    main = next((amount for amount in amounts if amount > 0), 0.0)
    data = Transaction(date, payee.lower(), tuple(accounts), main, frozenset(whole_line_notes), tuple(postings))
    document.add("transaction", f"{date} {payee}", fields, line, data=data)


def _amount(text: str) -> str:
    return squeeze(re.sub(r"@@?|=+\*?", r" \g<0> ", _AMOUNT_OR_LOT_DATE.sub(_spell, text)))


def _spell(amount: re.Match[str]) -> str:
    """One spelling for `-$1,200.5` and `$ -1200.50`, and for `EUR 4` and `4.00 EUR`."""
    if not amount[4]:
        return amount[0]
    digits = amount[4].replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", amount[4]) else amount[4]
    if number(digits) is not None:
        whole, _, cents = plain_number(digits).partition(".")
        digits = f"{whole}.{cents:0<2}"
    value, symbol = amount[1] + amount[3] + digits, (amount[2] or "") + (amount[5] or "")
    return f"{value} {symbol}" if symbol.isalpha() else symbol + value


def _balanced(transaction: Record) -> object:
    """Its identity with the one amount that is left out filled in, where a plain sum gives it."""
    amounts = {name: transaction[name] for name in transaction.data.postings if not name.startswith("(")}
    elided = [name for name, amount in amounts.items() if amount == _ELIDED]
    given = [_AMOUNT.fullmatch(amount) for amount in amounts.values() if amount != _ELIDED]
    plain = [found for found in given if found and number(found[3] + found[4]) is not None]
    symbols = {found[2] or found[5] or "" for found in plain}
    if len(elided) != 1 or len(plain) != len(given) or len(symbols) != 1:
        return transaction.identity
    rest = -sum((Decimal(found[1] + found[4]) * (-1 if found[3] else 1) for found in plain), Decimal(0))
    return transaction.key, frozenset((transaction.fields | {elided[0]: _amount(f"{rest:f} {symbols.pop()}")}).items())


def _by_balance(document: Document) -> dict[object, Record]:
    return {_balanced(transaction): transaction for transaction in document["transaction"]}


def reconcile(seed: Document, candidate: Document) -> None:
    """Writing out the balancing amount, or leaving it out, changes nothing."""
    known = {transaction.identity for transaction in seed["transaction"]}
    for transaction in candidate["transaction"]:
        if transaction.identity not in known and (same := seed.view(_by_balance).get(_balanced(transaction))):
            transaction.fields = same.fields


def _postings(a: Transaction, b: Transaction) -> float:
    best = (
        1.0 if ours in b.accounts else max((ratio(ours, x) for x in b.accounts), default=0.0) for ours in a.accounts
    )
    return mean(best, empty=float(not b.accounts))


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
    coverage = divide(len(pairs), len(seed["transaction"]))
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
        "directive": "a declaration, price, or periodic or automated transaction, with the lines under it",
    },
    ordered=("transaction",),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    scored_by="Transactions found² x account names x first positive amount x (0.5 + 0.5 √comments).",
    departures=(
        "A tab may stand before an amount, and a comment after it.",
        "A date may lack its year or leading zeros, and a `comment` block holds no transactions.",
    ),
)
