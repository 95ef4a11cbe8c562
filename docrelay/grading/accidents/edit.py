"""What a rule is given, and what it gives back."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.grading.accidents.languages import Context, Contexts, ending_of, language_of

_DEFINED = re.compile(r"\b(?:def|class|func|fn|function) (\w{3,})")


def split_lines(text: str) -> list[str]:
    """At `\\n` alone, which stays on its line."""
    return io.StringIO(text, newline="\n").readlines()


class Edit:
    """Two versions of a text, as lines that end in `\\n`. The last line may have no end."""

    def __init__(self, name: str, old: list[str], new: list[str]) -> None:
        self.name, self.old, self.new = name, old, new
        self.old_text, self.new_text = "".join(old), "".join(new)
        self.ending, self.language = ending_of(name), language_of(name, self.old_text)
        self._had: dict[str, bool] = {}

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        return equal_pairs(self.old, self.new)

    @cached_property
    def hunks(self) -> list[Hunk]:
        return list(gaps(self.pairs, Hunk(range(len(self.old)), range(len(self.new)))))

    @cached_property
    def known(self) -> set[str]:
        """The earlier lines, without their ends."""
        return {line.removesuffix("\n") for line in self.old}

    @cached_property
    def written(self) -> dict[int, str]:
        """The lines that the earlier text has nowhere, by their places. A line that only moved is not among them."""
        return {place: line for place, line in enumerate(self.new) if line.removesuffix("\n") not in self.known}

    @cached_property
    def written_text(self) -> str:
        return "".join(self.written.values())

    @cached_property
    def removed_text(self) -> str:
        return "".join(self.old[place] for hunk in self.hunks for place in hunk.old)

    @cached_property
    def _contexts(self) -> tuple[Contexts, list[int]]:
        return Contexts(self.language, self.new_text), [0, *accumulate(map(len, self.new))]

    def context(self, place: int, column: int = 0) -> Context:
        """What a character of the new text is part of."""
        contexts, line_starts = self._contexts
        return contexts.at(line_starts[place] + column)

    def needs_what_stood_at(self, places: range) -> bool:
        """Whether these earlier lines defined a function or class that is still called, and now defined nowhere."""
        if self.language.kind != "code":
            return False
        return not self._undefined.isdisjoint(_DEFINED.findall("".join(self.old[places.start : places.stop])))

    @cached_property
    def _undefined(self) -> set[str]:
        """A name on a written line may have been imported there."""
        called = set(re.findall(r"(?<![\w.])(?:self\.|this\.)?(\w++)\(", self.new_text))
        return called - {*_DEFINED.findall(self.new_text), *re.findall(r"\w+", self.written_text)}

    def had(self, pattern: str) -> bool:
        """Whether the earlier text has a match. The answer is kept, since a rule may ask for every line."""
        if pattern not in self._had:
            self._had[pattern] = bool(re.search(pattern, self.old_text))
        return self._had[pattern]

    def has_fewer(self, pattern: str) -> bool:
        """Whether some match of the pattern stands less often than it did."""
        removed = Counter(re.findall(pattern, self.removed_text))
        added = "".join(self.new[place] for hunk in self.hunks for place in hunk.new) if removed else ""
        return bool(removed - Counter(re.findall(pattern, added)))

    @cached_property
    def fenced(self) -> set[int]:
        """The places of the new lines that are in Markdown's code blocks."""
        is_inside, places = False, set()
        for place, line in enumerate(self.new):
            if line.lstrip().startswith(("```", "~~~")):
                is_inside = not is_inside
            elif is_inside:
                places.add(place)
        return places


@dataclass(frozen=True)
class Accident:
    """`lines` are places in the new text, and `repair` is what should stand there. None says that it is not known."""

    rule: str
    message: str
    lines: range
    repair: list[str] | None = None


Rule = Callable[[Edit], Iterable[Accident]]


def one_line(place: int) -> range:
    return range(place, place + 1)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def excerpt(line: str) -> str:
    text = line.strip().encode(errors="replace").decode()
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'
