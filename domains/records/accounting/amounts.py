"""Ledger amounts: one spelling for each, and the one that balances a transaction."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from docrelay.scoring import number, plain_number, squeeze
from domains.readers.decimals import from_comma_style, lead_of_commas

_SYMBOL = r'"[^"]{1,80}"|[^\d\s.,@=(){}\[\]"+*/-]{1,30}'
_AMOUNT = re.compile(rf"(-?)(?:({_SYMBOL}) ?)?(-?)(\d[\d,.]*|\.\d+)(?: ?({_SYMBOL}))?")
_AMOUNT_OR_LOT_DATE = re.compile(rf"\[[\d/.-]+\]|{_AMOUNT.pattern}")
_NEEDLESS = re.compile(r"(?<=[{(]) | (?=[})])|^\+|(?<=[$€£])\+")
_OPERATOR = re.compile(r"(@@?|=+\*?)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?|\d+(?:,\d+)+\.\d*")
_DECIMAL_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:\.\d{3})+),\d+")


def with_decimal_commas(texts: Iterable[str]) -> set[str]:
    """The commodities whose amounts in these texts have decimal commas, so that `1.500` is fifteen hundred."""
    numbers = defaultdict(list)
    for text in texts:
        for amount in _AMOUNT.finditer(squeeze(text)):
            numbers[_symbol(amount)].append(amount[4])
    return {symbol for symbol, written in numbers.items() if lead_of_commas(written) > 0}


def spell_amounts(text: str, comma_style: Collection[str] = ()) -> str:
    """All that follows an account: an amount, and perhaps its lot, price and balance assertion."""
    spelled = _AMOUNT_OR_LOT_DATE.sub(lambda amount: _spell(amount, comma_style), _NEEDLESS.sub("", squeeze(text)))
    return squeeze(" ".join(_OPERATOR.split(spelled)))


def balance(amounts: Sequence[str]) -> str | None:
    """The amount that brings these spelled ones to zero, where a plain sum gives it."""
    total, symbols = Decimal(0), set()
    for amount in amounts:
        found = _AMOUNT.fullmatch(amount)
        if not found or number(digits := found[1] + found[3] + found[4]) is None:
            return None
        total -= Decimal(digits)
        symbols.add(found[2] or found[5] or "")
    return spell_amounts(f"{total:f} {symbols.pop()}") if len(symbols) == 1 else None


def _symbol(amount: re.Match[str]) -> str:
    return (amount[2] or "") + (amount[5] or "")


def _spell(amount: re.Match[str], comma_style: Collection[str]) -> str:
    """One spelling for `-$1,200.5` and `$ -1200.50`, and for `EUR 4` and `4,00 EUR`."""
    if not (digits := amount[4]):
        return re.sub(r"[.-]", "/", amount[0])
    if _symbol(amount) in comma_style and from_comma_style(digits) != digits:
        digits = from_comma_style(digits)
    elif _THOUSANDS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    if number(digits) is not None:
        whole, _, cents = plain_number(digits).partition(".")
        digits = f"{whole}.{cents:0<2}"
    value, symbol = amount[1] + amount[3] + digits, _symbol(amount)
    return f"{value} {symbol}" if symbol.isalpha() or symbol.startswith('"') else symbol + value
