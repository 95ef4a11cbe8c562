"""A building's record of decisions, as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from textwrap import fill

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import SLOTS, listed

_WORKS = (
    "[Repair|Replace|Repaint|Survey|Insulate] the [north|old|upper|garden|shared] [roof|fence|stairs|windows|drains]"
)
_REASONS = (
    "[Several|Two|The new] [tenants|neighbours|cleaners] have [complained|written in|raised it] since {month}.",
    "{firm} [quoted|offered|guessed] [less|more] than last year, but [cannot start until {month}|wants half up front].",
    "[The insurer|The surveyor|{person}] [insists on it|advised against waiting|thinks it can be patched].",
    "It was put off [twice|last winter|in {month}], and [has got worse|the price has risen|nobody remembers why].",
    "The vote was [close|unanimous|postponed once], with {first} [abstaining|in the chair|absent].",
)
_ACTIONS = (
    "{first} to [get a second quote|warn the residents|find the drawings|book the scaffold]",
    "[Ask|Chase|Thank] {firm} [about access|for references|in writing]",
)
_COMMITTEES = listed("Buildings, Finance, Gardens, Safety, Lettings")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_ID = re.compile(r"D-(\d+)")


@dataclass(frozen=True)
class Decision:
    number: int
    title: str
    committee: str
    day: date
    budget: int
    reasons: str
    actions: tuple[str, ...]
    level: str = "##"


def _in_words(day: re.Match[str]) -> str:
    return f"{int(day[3])} {SLOTS['month'][int(day[2]) - 1]} {day[1]}"


class Decisions(Generator[Decision]):
    characters_a_token = 3.5
    noun = "decisions"
    order = "by their D- number, lowest first"
    frame = "the title line"
    separator = "\n"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("Decisions of the {town} [Court|Wharf|Mews] Residents' Association")
        self.file = draw.text("[decisions|resolutions|register].md")
        self.head = f"# {self.title}\n\n"
        self.committees = draw.some(_COMMITTEES, 3, 5)
        self.number, self.day = draw.between(100, 300), draw.day().date()

    def invent(self) -> Decision:
        draw = self.draw
        self.number += draw.pick([1, 1, 1, 2])
        self.day += timedelta(days=draw.between(0, 14))
        sentences = [draw.text(reason) for reason in draw.some(_REASONS, 1, 3)]
        if self.records and draw.chance(0.4):
            earlier = draw.pick(self.records).number
            sentences.append(draw.text("This [follows from|amends|shares its costs with] D-{id}.", id=earlier))
        if draw.chance(0.4):
            due = self.day + timedelta(days=draw.between(20, 200))
            sentences.append(draw.text("[Work must end by|We review it on|The offer lapses on] {due}.", due=due))
        actions = tuple(draw.text(action) for action in draw.some(_ACTIONS, 0, 2))
        title, committee, budget = draw.text(_WORKS), draw.favour_first(self.committees), 50 * draw.between(3, 400)
        return Decision(self.number, title, committee, self.day, budget, " ".join(sentences), actions)

    def spell(self, record: Decision) -> str:
        blocks = [
            f"{record.level} D-{record.number}: {record.title}",
            f"Agreed by {record.committee} on {record.day}, with a budget of £{record.budget:,}.",
            fill(record.reasons, 100, break_on_hyphens=False),
            "\n".join(f"- {action}" for action in record.actions),
        ]
        return "\n\n".join(filter(None, blocks)) + "\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.committees, _REASONS)

    def edits(self) -> Iterator[Edit | None]:
        text = self.write(self.records)
        yield self.split("committee", lambda decision: decision.committee, 'committee (the name after "Agreed by")')
        yield self.sort("budget", lambda decision: -decision.budget, "by budget, largest first, each with all its text")
        yield self.edit(
            "dates_in_words",
            ["string_manipulation", "format_knowledge"],
            {self.file: _DATE.sub(_in_words, text)},
            "[Residents find the dates hard to read|Our house style has changed]. [Write|Spell out] every YYYY-MM-DD "
            "date in {file} in the form 4 March 2021, with no leading zero.",
            "[The dates must be searchable|Our house style has changed]. [Write|Give] every full date in {file}, such "
            "as 4 March 2021, in the form YYYY-MM-DD. A month with no day stays as it is.",
        )
        step = self.draw.between(107, 390)
        yield self.edit(
            "renumbered",
            ["referencing", "numerical_reasoning"],
            {self.file: _ID.sub(lambda found: f"D-{int(found[1]) + step}", text)},
            "[Our numbers clash with an older register|The managing agent counts differently]. Add {step} to every D- "
            "number in {file}, in the headings and wherever the text refers to one.",
            "[There is a gap in our numbering|The managing agent counts differently]. Subtract {step} from every D- "
            "number in {file}, in the headings and wherever the text refers to one.",
            step=step,
        )
        yield self.edit(
            "budgets_with_vat",
            ["numerical_reasoning"],
            [replace(decision, budget=decision.budget * 6 // 5) for decision in self.records],
            "The budgets in {file} [leave out|are net of] VAT. Raise each by 20%, and change only the figure: whole "
            "pounds, with a comma for thousands.",
            "The budgets in {file} [include|contain] VAT at 20%. Divide each by 1.2, and change only the figure: whole "
            "pounds, with a comma for thousands.",
        )
        yield self._grouped()

    def _grouped(self) -> Edit:
        sections = []
        for committee in sorted({decision.committee for decision in self.records}):
            sections.append(f"## {committee}\n")
            sections += [self.spell(replace(item, level="###")) for item in self.records if item.committee == committee]
        return self.edit(
            "grouped_by_committee",
            ["classification", "sorting"],
            {self.file: self.head + "\n".join(sections)},
            "[Group|Organise] the decisions in {file} by the committee that agreed them. Give each committee a `##` "
            "heading of just its name, in alphabetical order. Its decisions follow in their present order, with `###` "
            "headings.",
            "[Rework|Turn] {file} into one list of decisions, sorted {order}. Remove the committees' `##` headings, "
            "and give each decision a `##` heading in place of its `###` one.",
        )


GENERATOR = Decisions
