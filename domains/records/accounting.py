"""Ledger journals."""

import re
from collections import Counter
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    by_key,
    each_pair,
    jaccard,
    mean,
    number,
    numbered,
    plain_number,
    proportion,
    ratio,
    squeeze,
)

_HEADER = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(=\S+)?(?:\s+|$)([*!]?)\s*(.*)")
_GAP = re.compile(r"\s\s|\t")
_AMOUNT = re.compile(r"(-?)([^\d\s.,@=(){}+-]{0,30}) ?(-?)(\d[\d,]*\.?\d*|\.\d+)(?: ?([^\d\s.,@=(){}+-]{1,30}))?")
_CURRENCY = re.compile(r"[$€£,]|USD|EUR|GBP")


class Transaction(NamedTuple):
    date: str
    payee: str
    accounts: tuple[str, ...]
    amount: float
    comments: frozenset[str]


def parse(files: Files, document: Document) -> None:
    for text in files.values():
        entries: list[tuple[int, re.Match[str], list[str]]] = []
        body: list[str] | None = None
        for line, content in numbered(text):
            if header := _HEADER.match(content):
                entries.append((line, header, body := []))
            elif body is not None and content.strip() and (content[0] in " \t" or _is_receipt(content)):
                body.append(content.strip())
            elif content.lstrip().startswith((";", "#", "%", "|", "*")):
                document.comment(content.lstrip()[1:], line)
            else:
                body = None
                document.unread(content, line)
        for entry in entries:
            _add_transaction(document, *entry)


def _is_receipt(line: str) -> bool:
    return line.lower().startswith("receipt:")


def _add_transaction(document: Document, line: int, header: re.Match[str], body: list[str]) -> None:
    date = f"{header[1]}/{header[2]:0>2}/{header[3]:0>2}"
    title, _, remark = header[6].partition(";")
    payee, _, description = map(squeeze, title.partition("|"))
    fields = {"date": date + (header[4] or ""), "status": header[5], "payee": payee, "description": description}
    notes, whole_line_notes, accounts, amounts = [remark], [], [], []
    seen: Counter[str] = Counter()
    for content in body:
        posting, _, note = ("", "", content) if _is_receipt(content) else content.partition(";")
        notes.append(note)
        if not posting:
            whole_line_notes.append(note.strip().lower().replace('"', "").replace("'", ""))
            continue
        account, *rest = map(squeeze, _GAP.split(posting, maxsplit=1))
        seen[account] += 1
        fields[account + f" ({seen[account]})" * (seen[account] > 1)] = _AMOUNT.sub(_spell, "".join(rest)) or "balance"
        accounts.append("".join(account.lower().split()))
        amounts.append(number(_CURRENCY.sub("", "".join(rest))) or 0.0)
    fields["comment"] = "; ".join(sorted(filter(None, map(squeeze, notes))))
    main = next((amount for amount in amounts if amount > 0), 0.0)
    data = Transaction(date, payee.lower(), tuple(accounts), main, frozenset(whole_line_notes))
    document.add("transaction", f"{date} {payee}", fields, line, data=data)


def _spell(amount: re.Match[str]) -> str:
    """One spelling for `-$1,200.5` and `$ -1200.50`."""
    digits = amount[4].replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", amount[4]) else amount[4]
    whole, _, cents = plain_number(digits).partition(".")
    value = f"{amount[1] or amount[3]}{whole}" + (f".{cents:0<2}" if "," not in whole else cents)
    return f"{amount[2]}{value} {amount[5] or ''}".strip()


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
    coverage = len(pairs) / len(seed["transaction"])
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
    lists={"transaction": "its date, status, payee, description, comments, and the amount of each account"},
    ordered=("transaction",),
    parse=parse,
    formula=formula,
    scored_by="Transactions found² x account names x first positive amount x (0.5 + 0.5 √comments).",
    departures=("A tab may stand before an amount, and a comment after it.",),
)
