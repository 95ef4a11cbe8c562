"""Carries the changes of value from a dumped YAML file over to the text that was loaded."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import indent
from typing import Any

import yaml

from docrelay.core.limits import MAX_DEPTH

_MOST_VALUES = 500_000  # With aliases written out.
_MERGE = "tag:yaml.org,2002:merge"
Splice = tuple[int, int, str]


class _Unsure(Exception):
    """The change cannot be made in the earlier text."""


class Resaved:
    def __init__(self, old_text: str, new_text: str) -> None:
        self._old_text, self._new_text = old_text, new_text
        self._old, self._new = _documents(old_text), _documents(new_text)
        self._old_values, self._new_values = _leaves(self._old), _leaves(self._new)

    @classmethod
    def read(cls, old_text: str, new_text: str) -> "Resaved | None":
        try:
            return cls(old_text, new_text)
        except (yaml.YAMLError, ValueError, RecursionError, _Unsure):
            return None

    def has_lost_aliases(self) -> bool:
        """Whether a value that was shared still stands in several places."""
        first_paths: dict[int, tuple[Any, ...]] = {}
        for path, node in self._old_values.items():
            first = first_paths.setdefault(id(node), path)
            if first != path and self._has_stayed(path) and first in self._new_values:
                return True
        return False

    def _has_stayed(self, path: tuple[Any, ...]) -> bool:
        return path in self._new_values and _value(self._new_values[path]) == _value(self._old_values[path])

    def is_laid_out_anew(self) -> bool:
        """Whether values that stayed are quoted, indented or ordered differently."""
        stayed = [path for path in self._old_values if self._has_stayed(path)]
        order = [path for path in self._new_values if path in self._old_values and self._has_stayed(path)]
        moved = [path for path in stayed if _layout(self._old_values[path]) != _layout(self._new_values[path])]
        is_sorted = all(
            str(first) <= str(second) for first, second in map(_fork, pairwise(order)) if isinstance(first, tuple)
        )
        return len(stayed) >= len(self._old_values) / 2 and (bool(moved) or (stayed != order and is_sorted))

    def octals(self) -> list[tuple[str, str]]:
        spellings = [
            (node.value, self._new_values[path].value)
            for path, node in self._old_values.items()
            if self._has_stayed(path)
        ]
        return [
            (was, now) for was, now in spellings if re.fullmatch(r"0[0-7]+", str(was)) and now != was and now[0] != "0"
        ]

    def in_the_earlier_layout(self) -> str | None:
        """The earlier text with the new values, if it then loads as the new text does."""
        try:
            if len(self._old) != len(self._new):
                return None
            splices = {
                splice for old, new in zip(self._old, self._new, strict=True) for splice in self._splices(old, new)
            }
            text = self._old_text
            for start, stop, replacement in sorted(splices, reverse=True):
                text = text[:start] + replacement + text[stop:]
            return text if _values(_leaves(_documents(text))) == _values(self._new_values) else None
        except (yaml.YAMLError, ValueError, RecursionError, _Unsure):
            return None

    def _splices(self, old: yaml.Node, new: yaml.Node) -> Iterator[Splice]:
        if _values(_leaves([old])) == _values(_leaves([new])):
            return
        if isinstance(old, yaml.ScalarNode) and isinstance(new, yaml.ScalarNode):
            yield self._scalar_splice(old, new)
        elif isinstance(old, yaml.MappingNode) and isinstance(new, yaml.MappingNode):
            yield from self._mapping_splices(old, new)
        elif isinstance(old, yaml.SequenceNode) and isinstance(new, yaml.SequenceNode):
            yield from self._sequence_splices(old, new)
        else:
            raise _Unsure

    def _scalar_splice(self, old: yaml.ScalarNode, new: yaml.ScalarNode) -> Splice:
        spelling = self._new_text[new.start_mark.index : new.end_mark.index]
        anchor = re.match(r"&\S+\s+", self._old_text[old.start_mark.index : old.end_mark.index])
        if old.style in ("'", '"') and new.tag == old.tag and not re.search(r"""['"\\\n]""", new.value):
            spelling = f"{old.style}{new.value}{old.style}"
        return old.start_mark.index + (anchor.end() if anchor else 0), old.end_mark.index, spelling

    def _mapping_splices(self, old: yaml.MappingNode, new: yaml.MappingNode) -> Iterator[Splice]:
        own = {_value(key): (key, value) for key, value in old.value if key.tag != _MERGE}
        inherited, wanted = _members(old), _members(new)
        added = []
        for name, (key, value) in wanted.items():
            if name in own:
                yield from self._splices(own[name][1], value)
            elif name not in inherited or self._is_overridden(inherited[name][1], value):
                text = self._new_text[key.start_mark.index : _end(value)].rstrip()
                added.append(re.sub(rf"\n {{0,{key.start_mark.column}}}", "\n", text))
        for name in own.keys() - wanted.keys():
            yield self._removal(old, *own[name])
        if added:
            yield self._addition(old, old.value[0][0].start_mark.column if old.value else 0, added)

    def _is_overridden(self, inherited: yaml.Node, value: yaml.Node) -> bool:
        """An inherited value that changed at its anchor too needs no line of its own."""
        changed_at = [path for path, node in self._old_values.items() if node is inherited][:1]
        source = self._new_values.get(changed_at[0], inherited) if changed_at else inherited
        return _values(_leaves([source])) != _values(_leaves([value]))

    def _sequence_splices(self, old: yaml.SequenceNode, new: yaml.SequenceNode) -> Iterator[Splice]:
        if len(old.value) > len(new.value):
            wanted = [_values(_leaves([item])) for item in new.value]
            yield from (self._removal(old, item, item) for item in old.value if _values(_leaves([item])) not in wanted)
            return
        for ours, theirs in zip(old.value, new.value, strict=False):
            yield from self._splices(ours, theirs)
        added = []
        for item in new.value[len(old.value) :]:
            text = self._new_text[item.start_mark.index : _end(item)].rstrip()
            added.append(re.sub(rf"\n {{0,{item.start_mark.column}}}", "\n  ", text))
        if added and old.flow_style and old.value:
            yield _end(old.value[-1]), _end(old.value[-1]), "".join(f", {text}" for text in added)
        elif added:
            yield self._addition(old, old.start_mark.column, [f"- {text}" for text in added])

    def _line_end(self, node: yaml.Node) -> int:
        found = self._old_text.find("\n", max(_end(node) - 1, 0))
        return found if found >= 0 else len(self._old_text)

    def _addition(self, parent: yaml.CollectionNode, column: int, entries: list[str]) -> Splice:
        if parent.flow_style:
            raise _Unsure
        end = self._line_end(parent)
        return end, end, "\n" + indent("\n".join(entries), " " * column)

    def _removal(self, parent: yaml.CollectionNode, first: yaml.Node, last: yaml.Node) -> Splice:
        if parent.flow_style or _end(last) < first.start_mark.index:
            raise _Unsure
        return first.start_mark.index - first.start_mark.column, self._line_end(last) + 1, ""


def _documents(text: str) -> list[yaml.Node]:
    """The Python loader, since a deep text would overflow the C one's stack."""
    return list(yaml.compose_all(text, yaml.SafeLoader))


def _end(node: yaml.Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        parts = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
        return max(map(_end, parts))
    return int(node.end_mark.index)


def _members(mapping: yaml.Node) -> dict[Any, tuple[yaml.Node, yaml.Node]]:
    """With those that `<<` brings in."""
    members: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in mapping.value if isinstance(mapping, yaml.MappingNode) else ():
        if key.tag == _MERGE:
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                members = _members(source) | members
        else:
            members[_value(key)] = key, value
    return members


def _leaves(roots: list[yaml.Node]) -> dict[tuple[Any, ...], yaml.Node]:
    """Each scalar and empty collection, by its path."""
    leaves: dict[tuple[Any, ...], yaml.Node] = {}
    pending: list[tuple[tuple[Any, ...], yaml.Node]] = [((place,), root) for place, root in enumerate(roots)][::-1]
    for _ in range(_MOST_VALUES):
        if not pending:
            return leaves
        path, node = pending.pop()
        if len(path) > MAX_DEPTH:
            break
        if isinstance(node, yaml.ScalarNode) or not node.value:
            leaves[path] = node
        elif isinstance(node, yaml.MappingNode):
            pending += [((*path, name), value) for name, (_, value) in reversed(_members(node).items())]
        else:
            pending += [((*path, place), item) for place, item in enumerate(node.value)][::-1]
    raise _Unsure


def _values(leaves: dict[tuple[Any, ...], yaml.Node]) -> dict[tuple[Any, ...], tuple[str, str]]:
    return {path: _value(node) for path, node in leaves.items()}


def _value(node: yaml.Node) -> tuple[str, str]:
    """As a loader reads it, so that `yes` is `true` and `0644` is 420."""
    constructor = yaml.constructor.SafeConstructor()
    if isinstance(node, yaml.ScalarNode) and node.tag.endswith((":null", ":bool", ":int", ":float", ":timestamp")):
        return node.tag, repr(constructor.construct_object(node))
    return node.tag, node.value if isinstance(node, yaml.ScalarNode) else ""


def _fork(paths: tuple[tuple[Any, ...], tuple[Any, ...]]) -> tuple[Any, Any]:
    """The keys or indices at which two paths part."""
    return next(steps for steps in zip(*paths, strict=False) if steps[0] != steps[1])


def _layout(node: yaml.Node) -> tuple[int, str | None]:
    return node.start_mark.column, getattr(node, "style", None)
