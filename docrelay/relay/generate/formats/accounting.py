"""A small firm's books, as a Ledger journal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from statistics import mode

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed
from docrelay.relay.generate.writing import decimal

_EXPENSES = listed(
    """Expenses:Materials, Expenses:Premises:Rent, Expenses:Premises:Repairs, Expenses:Travel:Rail, Expenses:Postage,
    Expenses:Travel:Fuel, Expenses:Insurance, Expenses:Software, Expenses:Advertising, Expenses:Tools"""
)
_INCOME = listed("Income:Sales, Income:Commissions, Income:Workshops")
_FUNDS = listed("Assets:Current, Liabilities:Card, Assets:Cash, Assets:Savings")
_NOTES = (
    "[Receipt|Invoice|Statement] [is missing|came late|is in the blue folder], {first} [has a copy|is asking for one].",
    "[Covers|Deposit for|Balance of] the {town} [job|fair|order] in {month}.",
    "[Quoted|Budgeted] at {number}% less, but [the price went up|we needed it the same day].",
    "Paid in {few} parts and entered as one.",
    "[Queried|Approved|Spotted] by {person} at the [quarter's end|stocktake].",
)
_VAT = "Assets:Input VAT"

Posting = tuple[str, Decimal]


@dataclass(frozen=True)
class Transaction:
    """Its last posting is to the account that the money came from or went to."""

    day: date
    status: str
    code: int
    payee: str
    note: str
    postings: tuple[Posting, ...]
    currency: str


class Journal(Generator[Transaction]):
    characters_a_token = 3.36
    noun = "transactions"
    order = "by the code in parentheses, lowest first"
    frame = "the opening comment line"
    separator = "\n"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("Books of {firm}")
        self.file = draw.text("[books|journal|accounts|daybook].ledger")
        self.head = f"; {self.title}, kept by {draw.text('{person}')}\n\n"
        self.payees = draw.distinct("{firm}", draw.between(8, 20))
        self.expenses, self.funds = draw.some(_EXPENSES, 5, 9), draw.some(_FUNDS, 3, 4)
        self.currency, self.other_currency = draw.some(["EUR", "GBP", "USD", "CHF", "CAD"], 2, 2)
        self.day, self.code = draw.day().date(), draw.between(1000, 6000)

    def invent(self) -> Transaction:
        draw = self.draw
        self.day += timedelta(days=draw.favour_first(range(6)))
        self.code += draw.favour_first(range(1, 4))
        if self.records and draw.chance(0.25):
            postings = [(draw.favour_first(_INCOME), decimal(-100 * draw.between(40, 2400), 2))]
        else:
            # In steps of 0.60, so that taking out VAT and changing currency both come to whole cents.
            accounts = draw.some(self.expenses, 1, draw.pick([1, 1, 2, 3]))
            postings = [(account, decimal(60 * draw.between(4, 900), 2)) for account in accounts]
        postings.append((draw.favour_first(self.funds), -sum((amount for _, amount in postings), Decimal())))
        status, payee = draw.favour_first(["*", "*", "", "!"]), draw.favour_first(self.payees)
        return Transaction(self.day, status, self.code, payee, draw.remark(_NOTES, 0.4), tuple(postings), self.currency)

    def spell(self, record: Transaction) -> str:
        lines = [" ".join(filter(None, [str(record.day), record.status, f"({record.code})", record.payee]))]
        if record.note:
            lines.append(f"    ; {record.note}")
        lines += [f"    {account:28}{amount:>10.2f} {record.currency}" for account, amount in record.postings]
        return "\n".join(lines) + "\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.payees, _NOTES)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split(
            "account",
            lambda entry: entry.postings[-1][0].rpartition(":")[2],
            "paying or receiving account (that of a transaction's last posting, by the part after the colon)",
        )
        yield self.sort(
            "amount",
            lambda entry: -abs(entry.postings[-1][1]),
            "by the amount of their last posting, largest first and ignoring its sign",
        )
        old = mode(entry.postings[-1][0] for entry in self.records)
        new = self.unused(old.partition(":")[0] + ":{town_start}[gate|bank|side] [Main|Trading|Business]")
        yield self.rename("account", old, new, "the account", "in every posting to it")
        yield self._in_other_currency()
        yield self._vat_apart()
        yield self.move_out(
            [replace(entry, note="") for entry in self.records],
            ["code", "note"],
            [(entry.code, entry.note) for entry in self.records if entry.note],
            "the comments inside transactions (keyed by the code, without its parentheses)",
            "an indented `; ` comment directly under the transaction's first line",
        )

    def _reposted(self, change: Callable[[str, Decimal], list[Posting]]) -> list[Transaction]:
        return [
            replace(entry, postings=tuple(new for posting in entry.postings for new in change(*posting)))
            for entry in self.records
        ]

    def _in_other_currency(self) -> Edit:
        rate = decimal(self.draw.pick([75, 80, 85, 90, 110, 115, 120, 125]), 2)
        converted = self._reposted(lambda account, amount: [(account, amount * rate)])
        return self.edit(
            "other_currency",
            ["numerical_reasoning"],
            [replace(entry, currency=self.other_currency) for entry in converted],
            "[Restate|Express] every posting of {file} in {new}, at 1 {old} = {rate} {new}. Write amounts with two "
            "decimals and {new} after them, with no price annotation.",
            "[Restate|Express] every posting of {file} in {old}: divide each amount by {rate}. Write amounts with two "
            "decimals and {old} after them, with no price annotation.",
            old=self.currency,
            new=self.other_currency,
            rate=rate,
        )

    def _vat_apart(self) -> Edit:
        def net_and_vat(account: str, amount: Decimal) -> list[Posting]:
            if account.startswith("Expenses:"):
                return [(account, amount - amount / 6), (_VAT, amount / 6)]
            return [(account, amount)]

        return self.edit(
            "vat_apart",
            ["numerical_reasoning", "domain_knowledge"],
            self._reposted(net_and_vat),
            "Every posting to an Expenses account in {file} includes VAT at 20%, which is one sixth of its amount. "
            "[Reduce each to|Show each at] its net amount, and directly under each add a posting of its VAT to {vat}.",
            "[We cannot reclaim VAT|Expenses are to be shown gross]. In {file}, add each posting to {vat} to the "
            "expense directly above it, and remove the VAT postings.",
            vat=_VAT,
        )


GENERATOR = Journal
