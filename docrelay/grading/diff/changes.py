"""What changed within a value, word by word, and which entries repeat one change."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from docrelay.scoring.damage import Entry

_WORD = re.compile(r"\\x[0-9a-f]{2}|\d+(?:[.,]\d+)+|\w+|\s+|.", re.DOTALL)
_CLIPPED = "…"
_FEWEST_REPEATS = 3


class Piece(NamedTuple):
    """A stretch of a value, before and after. The two are equal where nothing changed."""

    before: str
    after: str


def pieces(before: str, after: str) -> list[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    found = [Piece("".join(old[a:b]), "".join(new[c:d])) for _, a, b, c, d in blocks]
    # Long values are clipped at one length, so their ends differ for no other reason.
    is_clipped = before.endswith(_CLIPPED) or after.endswith(_CLIPPED)
    changed = [index for index, piece in enumerate(found) if piece.before != piece.after]
    if is_clipped and len(changed) > 1 and _is_bare_end(found[changed[-1] + 1 :]):
        return [*found[: changed[-1]], Piece(_CLIPPED, _CLIPPED)]
    return found


def _is_bare_end(rest: Sequence[Piece]) -> bool:
    return not "".join(piece.before for piece in rest).strip(_CLIPPED + " ")


def repeats(damage: Sequence[Entry]) -> list[dict[str, Any]]:
    """Each replacement that is all that changed in several entries, with their indices in `damage`."""
    places: dict[Piece, list[int]] = defaultdict(list)
    for index, entry in enumerate(damage):
        if entry["kind"] == "changed":
            parts = pieces(entry.get("before", ""), entry.get("after", ""))
            replacements = {piece for piece in parts if piece.before != piece.after}
            if len(replacements) == 1:
                places[replacements.pop()].append(index)
    return [
        {"before": piece.before, "after": piece.after, "entries": indices}
        for piece, indices in places.items()
        if len(indices) >= _FEWEST_REPEATS
    ]
