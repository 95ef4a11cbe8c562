"""JSON and YAML documents."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from datetime import date
from hashlib import sha256
from typing import Any

from docrelay.scoring import Components, Document, Domain, Files, divide, jaccard, mean, weighted
from domains.readers.json_text import Documents, Number, read_json
from domains.readers.numbers import Spellings
from domains.readers.renames import renames

_LONGEST_PATH = 400
Renaming = tuple[str, int | None]  # In words, and its line.


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        if not text.strip():
            continue
        if name.endswith((".yaml", ".yml")):
            from domains.readers.yaml_text import read_yaml

            root = read_yaml(text, document)
        else:
            root = read_json(text, document)
        document.extra[name] = root
    _add_files(document, document.extra)


def _add_files(document: Document, roots: dict[str, Any]) -> None:
    for name, root in document.each_file(roots):
        if isinstance(root, Documents) and root:
            for index, value in enumerate(root):
                if index:
                    document.add("value", "start of another document")
                _add(document, value, "", f"[{index}]", None)
        else:
            _add(document, root, "", "", None)
        if len(roots) > 1:  # So that no value passes from one file to the next unseen.
            document.add("value", f"end of {name}")


def reconcile(seed: Document, candidate: Document) -> None:
    """A member that was only renamed is one fault, and not one in each value that it holds."""
    _follow_seed(seed, candidate, candidate.extra, {name: [] for name in candidate.extra})


def fold_repeats(seed: Document, candidate: Document) -> None:
    """A key that was renamed in every item of an array is one fault, as a table's renamed column is."""
    renamed: dict[str, list[Renaming]] = {name: [] for name in candidate.extra}
    roots = {
        name: _with_seed_keys([seed.extra.get(name)], [root], "", renamed[name])[0]
        for name, root in candidate.extra.items()
    }
    if any(renamed.values()):
        _follow_seed(seed, candidate, roots, renamed)


def _follow_seed(
    seed: Document, candidate: Document, roots: dict[str, Any], renamed: dict[str, list[Renaming]]
) -> None:
    roots = {name: _with_seed_names(seed.extra.get(name), root, "", renamed[name]) for name, root in roots.items()}
    if any(renamed.values()):
        candidate["value"].clear()
        candidate["new name"].clear()
        _add_files(candidate, roots)
        for _, changes in candidate.each_file(renamed):
            for change, line in changes:
                candidate.add("new name", change, line=line)
    spellings = seed.view(_spellings)
    for record in candidate["value"]:
        if record["value"]:
            record.fields["value"] = spellings.of(_column(record.key), record["value"])


def _spellings(document: Document) -> Spellings:
    return Spellings((_column(record.key), record["value"]) for record in document["value"])


def _column(path: str) -> tuple[str, str]:
    return path, path.rpartition(".")[2]


def _with_seed_names(ours: Any, theirs: Any, place: str, renamed: list[Renaming]) -> Any:
    if type(ours) is not type(theirs) or not isinstance(theirs, dict | list) or ours == theirs:
        return theirs
    known, result = dict(_parts(ours)), copy(theirs)
    for name, part in _parts(theirs):
        step = f"[{name}]" if isinstance(theirs, list) else _step(name)
        result[name] = _with_seed_names(known.get(name), part, _bounded(place + step), renamed)
    if isinstance(result, dict):
        lost = {
            repr(part): name for name, part in known.items() if name not in result and isinstance(part, dict | list)
        }
        for name in [name for name in result if name not in known]:
            if (old := lost.pop(repr(result[name]), None)) is not None:
                result[old] = result.pop(name)
                change = f"{name} for {old} in {place}" if place else f"{name} for {old}"
                renamed.append((change, getattr(theirs, "lines", {}).get(name)))
    return result


def _with_seed_keys(ours: list[Any], theirs: list[Any], path: str, renamed: list[Renaming]) -> list[Any]:
    """`theirs` with the seed's keys. Each side is all the values at one path, through every array on the way."""
    if not ours or ours == theirs or not any(isinstance(value, dict | list) for value in theirs):
        return theirs
    results = [copy(value) if isinstance(value, dict | list) else value for value in theirs]
    objects = [value for value in results if isinstance(value, dict)]
    for new, old in _renamed_keys([value for value in ours if isinstance(value, dict)], objects).items():
        holders = [value for value in objects if new in value]
        renamed.append((f"{new} for {old} in {path}", getattr(holders[0], "lines", {}).get(new)))
        for value in holders:
            value[old] = value.pop(new)
    our_slots = _slots(ours)
    for step, slots in _slots(results).items():
        known, parts = ([value[name] for value, name in side] for side in (our_slots.get(step, []), slots))
        parts = _with_seed_keys(known, parts, _bounded(path + step), renamed)
        for (value, name), part in zip(slots, parts, strict=True):
            value[name] = part
    return results


def _renamed_keys(ours: list[dict[Any, Any]], theirs: list[dict[Any, Any]]) -> dict[Any, Any]:
    """Each key that no object of the seed has, with the vanished one whose values it holds."""
    old, new = (Counter(name for value in side for name in value) for side in (ours, theirs))
    gone = [(name, _leaves(part)) for value in ours for name, part in value.items() if name not in new]
    come = [(name, _leaves(part)) for value in theirs for name, part in value.items() if name not in old]
    return {name: former for name, former in renames(gone, come).items() if new[name] > 1 and old[former] > 1}


def _leaves(value: Any) -> frozenset[str]:
    """Without their keys, which may have been renamed too."""
    if not isinstance(value, dict | list):
        return frozenset([_spell(value)])
    return frozenset(leaf for _, part in _parts(value) for leaf in _leaves(part))


def _slots(values: list[Any]) -> dict[str, list[tuple[Any, Any]]]:
    """By the next step of their path: each object or array, with the key or index of a part."""
    slots = defaultdict(list)
    for value in values:
        for name, _ in _parts(value):
            slots["[]" if isinstance(value, list) else _step(name)].append((value, name))
    return slots


def _add(document: Document, value: Any, path: str, place: str, line: int | None) -> None:
    """`path` has no indices, so an item that shifts is still itself; members go in name order, so theirs is free."""
    if not isinstance(value, dict | list):
        document.add("value", path, {"value": _spell(value)}, line, label=place)
        return
    if not value or path.endswith("[]"):
        document.add("value", path, {"value": "{…}" if isinstance(value, dict) else "[…]"}, line, label=place)
    lines, path, place = getattr(value, "lines", {}), _bounded(path), _bounded(place)
    if isinstance(value, list):
        for index, item in enumerate(value):
            _add(document, item, f"{path}[]", f"{place}[{index}]", lines.get(index))
    else:
        for name in sorted(value, key=str):
            _add(document, value[name], path + _step(name), place + _step(name), lines.get(name))


def _step(name: Any) -> str:
    """In YAML a key may be a number, a boolean or null, which a string of the same letters must not be taken for."""
    if not isinstance(name, str):
        return f".{_spell(name)}"
    return f".{name}" if name.isidentifier() and name not in ("true", "false", "null") else f".{name!r}"


def _bounded(path: str) -> str:
    """Every value below holds a copy of the path, so a very long one is known by its digest and its end."""
    return path if len(path) <= _LONGEST_PATH else f"{sha256(path.encode()).hexdigest()[:16]}…{path[-100:]}"


def _spell(value: Any) -> str:
    if isinstance(value, date):  # Without quotes, because YAML tells it from a string.
        return str(value)
    return value.written if isinstance(value, Number) else json.dumps(value, ensure_ascii=False, default=str)


def _parts(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, list):
        return enumerate(value)
    return value.items() if isinstance(value, dict) else ()


def _paths(value: Any, path: str = "") -> Iterator[str]:
    for name, part in _parts(value):
        yield (inner := _bounded(f"{path}/{name!r}"))
        yield from _paths(part, inner)


def _similarity(a: Any, b: Any) -> float:
    if a == b or (a != a and b != b):  # NaN is not equal to itself.
        return 1.0
    if isinstance(a, dict) and isinstance(b, dict):
        return mean(_similarity(a[name], b[name]) if name in a and name in b else 0.0 for name in a.keys() | b.keys())
    if isinstance(a, list) and isinstance(b, list):
        return divide(sum(map(_similarity, a, b)), max(len(a), len(b)))
    return 0.0


def _unwrapped(value: Any, other: Any) -> Any:
    """An object whose only member is an array stands for that array."""
    if isinstance(other, list) and isinstance(value, dict) and len(value) == 1:
        return next((part for part in value.values() if isinstance(part, list)), value)
    return value


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.extra, candidate.extra
    if len(ours) == len(theirs) == 1:
        (a,), (b,) = ours.values(), theirs.values()
        ours, theirs = _unwrapped(a, b), _unwrapped(b, a)
    return weighted(
        key_coverage=(0.3, jaccard(_paths(ours), _paths(theirs))),
        value_score=(0.7, _similarity(ours, theirs)),
    )


DOMAIN = Domain(
    title="JSON and YAML",
    about="A tree of objects, arrays and scalars, such as a dashboard, an API description or a configuration.",
    reads=("*.json", "*.geojson", "*.yaml", "*.yml"),
    typical=("*.json", "*.yaml", "*.yml"),
    lists={"value": "a scalar with its type and path, or the start of an array item; the order of members is free"},
    ordered=("value",),
    parse=parse,
    reconcile=reconcile,
    fold_repeats=fold_repeats,
    formula=formula,
    weighs=("value",),
    scored_by="0.3 paths kept + 0.7 values, averaged level by level with array items paired by position.",
    departures=(
        "Repairs never reach inside strings, and a comment or a cut-off file does not void the rest.",
        "In YAML, `yes`, `no`, `on`, `off`, `0644`, `+33` and `12:30` are text, not booleans or numbers.",
        "Several files are compared by name, and a side file of another format is not fatal.",
    ),
)
