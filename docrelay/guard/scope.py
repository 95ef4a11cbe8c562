"""What an edit may change, from `--allow` and `--protect`."""

from collections.abc import Sequence
from dataclasses import dataclass

from docrelay.guard.patterns import Pattern, RecordName

PROTECTED, OUT_OF_SCOPE = "protected", "out-of-scope"


@dataclass(frozen=True)
class FileScope:
    """The scope of one file.

    `rule` is the one that any change to the file breaks. If there is none, the patterns of records decide: a change
    must be to none of `protected` and, unless `allowed` is empty, to one of those.
    """

    rule: str | None = None
    allowed: tuple[Pattern, ...] = ()
    protected: tuple[Pattern, ...] = ()

    @property
    def names_records(self) -> bool:
        return bool(self.allowed or self.protected)

    def rule_for(self, record: RecordName) -> str | None:
        """The rule that a change to this record breaks, if any."""
        if self.rule:
            return self.rule
        if any(pattern.has_record(record) for pattern in self.protected):
            return PROTECTED
        if self.allowed and not any(pattern.has_record(record) for pattern in self.allowed):
            return OUT_OF_SCOPE
        return None


@dataclass(frozen=True)
class Scope:
    """With nothing in `allow`, all is allowed. `protect` wins over it."""

    allow: Sequence[Pattern] = ()
    protect: Sequence[Pattern] = ()

    def of(self, name: str) -> FileScope:
        allowed = tuple(pattern for pattern in self.allow if pattern.has_file(name))
        protected = tuple(pattern for pattern in self.protect if pattern.has_file(name))
        if any(not pattern.record for pattern in protected):
            return FileScope(PROTECTED)
        if self.allow and not allowed:
            return FileScope(OUT_OF_SCOPE)
        if any(not pattern.record for pattern in allowed):
            allowed = ()
        return FileScope(None, allowed, protected)
