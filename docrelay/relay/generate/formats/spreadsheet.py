"""A wholesaler's consignments, as CSV."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed
from docrelay.relay.generate.writing import csv_text, decimal, filled, in_words, json_text

Row = dict[str, Any]

_GOODS = (
    "[oak|ash|birch|larch] [boards|battens|dowels|offcuts]",
    "[brass|steel|zinc] [hinges|brackets|castors|wall hooks]",
    "[linen|canvas|hessian|felt], [natural|dyed|seconds]",
    "[glazed|quarry|cork] tiles, {number} cm",
    "[jam jars|demijohns|sample bottles] (box of {number})",
)
_REMARKS = (
    "[Two|Three|Some] [cartons|bundles|pallets] arrived [damp|crushed|unlabelled]; {first} has photos.",
    "[Deliver to|Leave at|Collect from] the [side gate|loading bay|yard in {town}], not the [shop|office].",
    "Customer [wants|asked for|was promised] a call [an hour|the day] before.",
    "[Replaces|Completes|Tops up] the order from {month}, which was [short by {few}|sent to {town}|the wrong size].",
    "Price [held|agreed|reduced] by {person} until {month}.",
    "Driver waited {number} minutes [for a forklift|at the barrier|in the rain].",
)
_STATUSES = listed("delivered, in transit, packed, on hold, returned")


class Consignments(Generator[Row]):
    characters_a_token = 2.61
    noun = "rows"
    order = "by ref, lowest number first"
    frame = "the header row"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("Consignments of {firm}")
        self.file = draw.text("[consignments|dispatches|shipments|orders].csv")
        self.depots = draw.distinct("{town}", draw.between(3, 5))
        self.customers = draw.distinct("{firm}", draw.between(8, 20))
        self.day, self.number, self.prefix = draw.day(), draw.between(1000, 6000), draw.text("[CN|DX|SO|WB]")
        middle = draw.shuffled([["customer"], ["depot"], ["goods", "quantity", "unit_price"], ["weight_kg"]])
        self.columns = ["ref", "date", *(name for group in middle for name in group), "status", "remarks"]
        self.head = csv_text([self.columns])

    def invent(self) -> Row:
        draw = self.draw
        self.number += draw.favour_first(range(1, 5))
        self.day += timedelta(days=draw.favour_first(range(4)))
        return {
            "ref": f"{self.prefix}-{self.number}",
            "date": self.day.date() - timedelta(days=draw.pick([0, 0, 0, 0, 6])),
            "customer": draw.favour_first(self.customers),
            "depot": draw.favour_first(self.depots),
            "goods": draw.text(_GOODS),
            "quantity": draw.favour_first([2, 4, 10, 3, 12, 1, 5, 20, 6, 25, 8, 40]),
            "unit_price": decimal(5 * draw.between(12, 1900), 2),
            "weight_kg": decimal(draw.between(30, 24000), 2) if draw.chance(0.9) else "",
            "status": draw.favour_first(_STATUSES),
            "remarks": draw.remark(_REMARKS, 0.5),
        }

    def spell(self, record: Row) -> str:
        return csv_text([[record[column] for column in self.columns]])

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.customers, _REMARKS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("depot", lambda row: row["depot"], "depot")
        yield self.sort("price", lambda row: -row["unit_price"], "by unit_price, highest first")
        yield self.edit(
            "weights_in_grams",
            ["numerical_reasoning"],
            self._with_column("weight_kg", "weight_g", [self._grams(row) for row in self.records]),
            "[The carrier wants|Our new scales give] weights in grams. In {file}, [convert|change] weight_kg to whole "
            "grams and call the column weight_g. Empty cells stay empty.",
            "[Give|Express] the weights in {file} in kilograms with two decimals, and [rename|relabel] weight_g as "
            "weight_kg. Empty cells stay empty.",
        )
        totals = [row["quantity"] * row["unit_price"] for row in self.records]
        yield self.edit(
            "line_totals",
            ["numerical_reasoning"],
            self._with_column("unit_price", "line_total", totals),
            "In {file}, replace the unit_price column with line_total, in the same place: [quantity times unit price|"
            "the unit price multiplied by the quantity], with two decimals.",
            "[Sales|The auditors] want the price of one unit. In {file}, replace the line_total column with "
            "unit_price, in the same place: the total divided by the quantity, with two decimals.",
        )
        yield self._customers_apart()
        yield self._as_json()

    @staticmethod
    def _grams(row: Row) -> int | str:
        return int(row["weight_kg"] * 1000) if row["weight_kg"] else ""

    def _with_column(self, old: str, new: str, cells: Sequence[object]) -> dict[str, str]:
        header = [new if column == old else column for column in self.columns]
        rows = (row | {old: cell} for row, cell in zip(self.records, cells, strict=True))
        return {self.file: csv_text([header]) + "".join(map(self.spell, rows))}

    def _customers_apart(self) -> Edit:
        names = dict.fromkeys(row["customer"] for row in self.records)
        ids = {name: f"C{number:02}" for number, name in enumerate(names, 1)}
        files = self._with_column("customer", "customer_id", [ids[row["customer"]] for row in self.records])
        files["customers.csv"] = csv_text([("customer_id", "customer"), *((ids[name], name) for name in ids)])
        return self.edit(
            "customers_apart",
            ["split_and_merge", "referencing"],
            files,
            "[Number|Give ids to] the customers of {file} in order of first appearance: C01, C02 and so on. List them "
            "in that order in customers.csv, under the header `customer_id,customer`. In {file}, replace the customer "
            "column with customer_id, in the same place.",
            "[Nobody can read the ids|I want names, not ids,] in {file}. Replace its customer_id column with customer, "
            "in the same place, with the names from customers.csv. Then drop customers.csv.",
        )

    def _as_json(self) -> Edit:
        def value(column: str, cell: Any) -> object:
            if column in ("unit_price", "weight_kg") and cell:
                return float(cell)
            return cell if column == "quantity" else str(cell)

        objects = [filled({column: value(column, row[column]) for column in self.columns}) for row in self.records]
        return self.to_json(
            json_text(objects),
            "It is an array with an object for each row, whose keys are the column names. Write quantity, unit_price "
            "and weight_kg as numbers and all else as strings, and leave out the key of an empty cell.",
            f"It is comma-separated, with a header row and a row for each object. The columns are "
            f"{in_words(self.columns)}, in that order. A missing key is an empty cell, and prices and weights have two "
            "decimals.",
        )


GENERATOR = Consignments
