"""What a domain draws on: panels, and notes on what they leave out."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from docrelay.core.errors import the_extra
from docrelay.core.files import AnyFiles
from docrelay.drawing.panel import WIDTH, Panel
from docrelay.scoring import Document, Record

Item = TypeVar("Item")


class CannotDraw(Exception):
    """The message says why, and is shown in the picture's place."""


@dataclass
class Context:
    """What the pictures of the two sides share. `wanted` has the identities of records that an excerpt shows."""

    sides: list[Document]
    damaged: Collection[Record] = ()
    wanted: set[Hashable] = field(default_factory=set)


class Picture:
    """`seed` is there so that both sides can be drawn to one scale and from one angle.

    `files` are those of the document that is being drawn, for what its records only describe.
    """

    def __init__(self, files: AnyFiles, context: Context) -> None:
        self.files = files
        self.seed = context.sides[0]
        self.panels: list[Panel] = []
        self.notes: list[str] = []
        self.is_excerpt = False
        self.follows_damage = False  # While it does not, a seed's picture serves for every result.
        self._context = context

    def panel(self, title: str = "", width: float = WIDTH, height: float = 400) -> Panel:
        """A new panel. It is shown beside the other side's panel of the same title."""
        self.panels.append(Panel(title, width, height))
        return self.panels[-1]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def sides(self) -> list[Document]:
        """The seed and, if there is one, the result."""
        self.follows_damage = True
        return self._context.sides

    def is_damaged(self, record: Record) -> bool:
        """For choosing what to show. The marks themselves come from each panel's spots."""
        self.follows_damage = True
        return record in self._context.damaged

    def excerpt(
        self, items: Sequence[Item], most: int, what: str, records: Callable[[Item], Iterable[Record]]
    ) -> list[Item]:
        """All the items if there are at most `most`. Else the damaged ones, their neighbours and the first.

        An item goes by its first record, and is also shown if the other side shows it for the sake of damage.
        """
        if len(items) <= most:
            return list(items)
        names = [next((record.identity for record in records(item)), None) for item in items]
        damaged = [place for place, item in enumerate(items) if any(map(self.is_damaged, records(item)))][:most]
        near = [other for place in damaged for other in (place - 1, place + 1) if 0 <= other < len(items)]
        twins = [place for place, name in enumerate(names) if name and name in self._context.wanted]
        self._context.wanted.update(names[place] for place in damaged + near)
        chosen = list(dict.fromkeys([0, *damaged, *twins, *near, *range(most)]))[:most]
        self.is_excerpt = True
        self.note(f"Of over {most:,} {what}, only the first and those round the damage are drawn.")
        return [items[place] for place in sorted(chosen)]

    @staticmethod
    def limit(count: int, most: int, what: str) -> None:
        if count > most:
            raise CannotDraw(f"it has {count:,} {what}, and the limit for a picture is {most:,}")

    @staticmethod
    def library(module: str, extra: str = "pictures") -> ModuleType:
        try:
            return import_module(module)
        except (ImportError, OSError):
            raise CannotDraw(f"it needs {the_extra(extra)}") from None
