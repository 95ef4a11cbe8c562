"""The guard's settings: `docrelay.toml`, or `[tool.docrelay]` in pyproject.toml."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from docrelay.core.errors import InputError, unknown_name
from docrelay.grading.accidents.finding import RULES
from docrelay.guard.patterns import Pattern
from docrelay.guard.scope import Scope

_LISTS = ("ignore", "exclude", "allow", "protect")
_PER_FILE = "per_file_ignores"


@dataclass(frozen=True)
class Settings:
    """`file` is the name of the file that holds them, and `above` leads from its folder down to the checked one."""

    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    allow: Sequence[str] = ()
    protect: Sequence[str] = ()
    per_file_ignores: Mapping[str, Sequence[str]] = field(default_factory=dict)
    file: str = ""
    above: str = ""

    @classmethod
    def load(cls, root: Path) -> Self:
        """The nearest, from the root of what is checked up to that of its repository."""
        root = root.resolve()
        for folder in (root, *root.parents):
            for path in (folder / "docrelay.toml", folder / "pyproject.toml"):
                try:
                    table = _table(path) if path.is_file() else None
                    if table is not None:
                        return replace(
                            cls._checked(table), file=path.name, above="/".join(root.relative_to(folder).parts)
                        )
                except ValueError as error:
                    raise InputError(f"{path}: {error}") from None
            if (folder / ".git").exists():
                break
        return cls()

    @classmethod
    def _checked(cls, table: Any) -> Self:
        if not isinstance(table, dict):
            raise InputError("the settings must be a table")
        given = {key.replace("-", "_"): value for key, value in table.items()}
        for key in given.keys() - {*_LISTS, _PER_FILE}:
            raise unknown_name("setting", key, [*_LISTS, _PER_FILE])
        per_file = given.get(_PER_FILE, {})
        if not isinstance(per_file, dict):
            raise InputError(f"{_PER_FILE} must be a table from a pattern of files to a list of rules")
        lists = {key: _strings(key, given.get(key, [])) for key in _LISTS}
        rules = {files: _strings(f"{_PER_FILE}.{files}", names) for files, names in per_file.items()}
        for names in (lists["ignore"], *rules.values()):
            check_rules(names)
        for pattern in [*lists["allow"], *lists["protect"]]:
            Pattern.parse(pattern)
        return cls(lists["ignore"], lists["exclude"], lists["allow"], lists["protect"], rules)

    def excludes(self, name: str) -> bool:
        return any(self._matches(pattern, name) for pattern in self.exclude)

    def ignored_in(self, name: str) -> set[str]:
        here = (rules for pattern, rules in self.per_file_ignores.items() if self._matches(pattern, name))
        return set(self.ignore).union(*here)

    def scope(self) -> Scope:
        allow = [Pattern.parse(text, above=self.above) for text in self.allow]
        return Scope(allow, [Pattern.parse(text, above=self.above) for text in self.protect])

    def _matches(self, files: str, name: str) -> bool:
        return Pattern(files, above=self.above).has_file(name)


def check_rules(names: Iterable[str]) -> None:
    for name in names:
        if name not in RULES:
            raise unknown_name("rule", name, RULES)


def _table(path: Path) -> Any:
    content = path.read_bytes()
    is_shared = path.name == "pyproject.toml"
    if is_shared and b"tool.docrelay" not in content:  # A broken one is then a finding, and no error.
        return None
    import tomli

    table = tomli.loads(content.decode("utf-8-sig"))
    tools = table.get("tool")
    if isinstance(tools, dict) and "docrelay" in tools:
        return tools["docrelay"]
    return None if is_shared else table


def _strings(key: str, value: object) -> list[str]:
    values = [value] if isinstance(value, str) else value
    if not isinstance(values, list) or not all(isinstance(item, str) and item for item in values):
        raise InputError(f"{key} must be a list of strings")
    return values
