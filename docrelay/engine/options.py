"""The options of a run, with their defaults and bounds. A field has the name of its flag and of its keyword.

Nothing heavy is imported here, since `--help` reads the defaults.
"""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from annotated_types import Ge, Gt, Lt, MinLen

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.limits import DEFAULT_MODEL, DEFAULT_RETRIES, DEFAULT_SCORE_TIMEOUT, DEFAULT_TIMEOUT

Count = Annotated[int, Ge(0)]
PositiveCount = Annotated[int, Ge(1)]
Amount = Annotated[float, Ge(0), Lt(math.inf)]
Seconds = Annotated[float, Gt(0), Lt(math.inf)]
Names = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Options:
    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def checked(cls, **given: Any) -> Self:
        """From a user's values. `None` is the default, a path may be text, and one name stands for a list of it."""
        from pydantic import TypeAdapter, ValidationError

        for name in given:
            if name not in cls.names():
                raise unknown_name("option", name, cls.names())
        values = {name: value for name, value in given.items() if value is not None}
        for field in fields(cls):
            if isinstance(field.default, tuple) and isinstance(values.get(field.name), str):
                values[field.name] = (values[field.name],)
        try:
            return TypeAdapter(cls).validate_python(values)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Input ").replace("greater than or equal to", "at least")
            raise InputError(f"--{fault['loc'][0]} {cause}, not {fault['input']!r}") from None


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(Options):
    input_path: str | Path = "huggingface"
    dataset_revision: str | None = None


@dataclass(frozen=True, kw_only=True)
class SelectionOptions(DatasetOptions):
    """What to run. An empty list chooses everything."""

    domains: Names = ()
    skip_domains: Names = ()
    sample_id: Names = ()
    skip_edits: Names = ()
    licenses: Names = ()
    skip_distractor: bool = False
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class ServiceOptions(Options):
    """How models are called and documents are scored."""

    models_file: Path | None = None
    timeout: Seconds = DEFAULT_TIMEOUT
    max_retries: Count = DEFAULT_RETRIES
    max_usd: Amount | None = None
    write_off_unconfirmed: bool = False
    judge_model: str | None = None
    unsafe_no_sandbox: bool = False
    score_timeout: Seconds = DEFAULT_SCORE_TIMEOUT
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class EditorOptions(Options):
    """What all editors of a run are given. `None` leaves it to each model."""

    max_tokens: PositiveCount | None = None
    temperature: Amount | None = None
    reasoning_effort: str | None = None
    service_tier: Literal["flex", "priority", "default", "auto"] | None = None
    prompts_folder: Path | None = None
    agent_tools: Literal["basic", "edit"] = "basic"
    agent_max_turns: PositiveCount = 25
    agent_max_total_tokens: PositiveCount = 500_000
    agent_script_timeout: Seconds = 30.0
    agent_script_output: PositiveCount = 10_000


@dataclass(frozen=True, kw_only=True)
class RunOptions(SelectionOptions, ServiceOptions, EditorOptions):
    """What any benchmark's run has."""

    # Without `num_workers`, for the editors whose load nothing here can measure: commands, Python code and controls.
    default_workers: ClassVar[int] = 5

    model_names: Annotated[Names, MinLen(1)] = (DEFAULT_MODEL,)
    num_workers: PositiveCount | None = None
    dry_run: bool = False
    batch: bool = False
