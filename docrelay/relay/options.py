"""The options of a run of relays, of its two variants, and of an audit."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from docrelay.engine.options import Count, PositiveCount, RunOptions, ServiceOptions


@dataclass(frozen=True, kw_only=True)
class RelayOptions(RunOptions):
    kind: ClassVar[Literal["relay", "single"]] = "relay"

    results_folder: Path = Path("logs/relay")
    num_round_trips: PositiveCount = 10
    num_samples: PositiveCount = 1
    single_edit: bool = False
    keep_going: bool = False
    conversation: Literal["fresh", "continuous"] = "fresh"
    repair: Count = 0
    repair_accidents: bool = False


@dataclass(frozen=True, kw_only=True)
class SingleOptions(RelayOptions):
    """Each edit pair on its own, as a relay of one round trip."""

    kind = "single"
    default_workers = 10

    results_folder: Path = Path("logs/edit_testing")
    num_round_trips: PositiveCount = 1
    num_samples: PositiveCount = 5


@dataclass(frozen=True, kw_only=True)
class McpOptions(RelayOptions):
    """One client takes one task at a time, and may remember the earlier ones."""

    default_workers = 1

    model_names: tuple[str, ...] = ("mcp",)
    results_folder: Path = Path("logs/mcp")
    agent_tools: Literal["basic", "edit"] = "edit"
    conversation: Literal["fresh", "continuous"] = "continuous"


@dataclass(frozen=True, kw_only=True)
class AuditOptions(ServiceOptions):
    judge_model: str = field()  # An audit has no default judge.
    num_steps: PositiveCount = 50
    seed: int = 0
    num_workers: PositiveCount = 5
