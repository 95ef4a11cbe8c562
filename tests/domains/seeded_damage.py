"""Repeatable damage to a document, made without its parser. A case is named `KIND NUMBER FILE`, as `swap-lines 3 *`."""

import random
import re

ALL_FILES = "*"
SHARES = (0.04, 0.15, 0.5)
_PIECES = {"lines": r".*\n", "words": r"[^\W\d_]+", "numbers": r"\d+", "marks": r"[^\w\s]"}


def drop(pieces, chosen, dice):
    return dict.fromkeys(chosen, "")


def duplicate(pieces, chosen, dice):
    return {n: pieces[n] * 2 for n in chosen}


def swap(pieces, chosen, dice):
    """Each chosen piece changes places with one of the next few."""
    order = list(pieces)
    for n in chosen:
        other = (n + dice.randint(1, 3)) % len(order)
        order[n], order[other] = order[other], order[n]
    return dict(enumerate(order))


def alter(pieces, chosen, dice):
    return {n: _misspelt(pieces[n], dice) for n in chosen}


def rename(pieces, chosen, dice):
    """A few pieces are altered in the same way wherever they stand."""
    names = {pieces[n]: _misspelt(pieces[n], dice) for n in chosen[:6]}
    return {n: names[piece] for n, piece in enumerate(pieces) if piece in names}


def _misspelt(piece, dice):
    places = [n for n, character in enumerate(piece) if character.isalnum()] or [0]
    place = dice.choice(places)
    old = piece[place]
    alphabet = "123456789" if old.isdigit() else "abcdefg" if old.isalpha() else "+-.,:"
    new = dice.choice(alphabet.replace(old.lower(), ""))
    return piece[:place] + (new.upper() if old.isupper() else new) + piece[place + 1 :]


KINDS = {
    f"{action.__name__}-{unit}": (action, unit)
    for unit, actions in {
        "records": (drop, swap, duplicate, alter),
        "lines": (drop, swap, duplicate, alter),
        "words": (drop, swap, alter, rename),
        "numbers": (swap, alter, rename),
        "marks": (drop, alter),
    }.items()
    for action in actions
}


def damaged(seed, record_pattern, case):
    kind, number, target = case.split(" ", 2)
    if kind == "drop-file":
        return {name: text for name, text in seed.items() if name != target}
    action, unit = KINDS[kind]
    pattern = re.compile(_PIECES.get(unit, record_pattern), re.MULTILINE)
    dice, share = random.Random(case), SHARES[int(number) % len(SHARES)]
    files = dict(seed)
    for name in sorted(seed):
        if target in (ALL_FILES, name):
            files[name] = _damaged_text(seed[name], pattern, action, share, dice)
    return files


def _damaged_text(text, pattern, action, share, dice):
    matches = [match for match in pattern.finditer(text) if match[0]]
    if not matches:
        return text
    chosen = dice.sample(range(len(matches)), max(1, round(share * len(matches))))
    changes = action([match[0] for match in matches], chosen, dice)
    parts, end = [], 0
    for n, match in enumerate(matches):
        parts += [text[end : match.start()], changes.get(n, match[0])]
        end = match.end()
    return "".join(parts) + text[end:]
