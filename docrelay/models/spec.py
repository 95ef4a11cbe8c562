"""What a model name stands for: a table of `--models_file`, or the name alone."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from docrelay.core.errors import InputError, unknown_name
from docrelay.models.presets import PRESETS, Api, LimitName

LIMIT_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens")


class ModelSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str
    provider: str | None = None
    api: Api | None = None
    base_url: str | None = Field(default=None, pattern="^https?://")
    azure_endpoint: str | None = Field(default=None, pattern="^https?://")
    api_version: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    entra_id: bool = False
    headers: dict[str, str] = Field(default={}, repr=False)
    usd_per_million_input: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    usd_per_million_cached: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    usd_per_million_output: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    max_tokens: int | None = Field(default=None, gt=0)
    limit_name: LimitName | None = None
    temperature: float | None = Field(default=None, ge=0)
    reasoning_effort: str | None = None
    service_tier: Literal["flex", "priority", "default", "auto"] | None = None
    params: dict[str, Any] = {}
    omit: tuple[str, ...] = ()
    command: tuple[str, ...] | None = Field(default=None, min_length=1)
    python: str | None = Field(default=None, pattern=r"^[\w.]+:[\w.]+$")
    time_limit: float = Field(default=3600, gt=0)

    @property
    def output_limit(self) -> int:
        in_params = next((self.params[name] for name in LIMIT_NAMES if self.params.get(name)), None)
        return int(in_params or self.max_tokens or (16_000 if "gpt-4o" in self.model else 20_000))

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(map(bool, (self.base_url, self.azure_endpoint, self.command, self.python))) > 1:
            raise ValueError("give only one of base_url, azure_endpoint, command and python")
        if self.provider is not None and self.provider not in PRESETS:
            raise unknown_name("provider", self.provider, PRESETS)
        if self.provider and (self.azure_endpoint or self.command or self.python or self.entra_id):
            raise ValueError("provider cannot go with azure_endpoint, entra_id, command or python")
        if self.entra_id and self.api_key_env:
            raise ValueError("give only one of entra_id and api_key_env")
        for name, value in self.headers.items():
            if not (re.fullmatch(r"[A-Za-z0-9_.-]+", name) and re.fullmatch(r"([!-~]+( +[!-~]+)*)?", value)):
                raise ValueError(f"the header {name!r} holds a character that no header can, or ends in a space")
        if (self.usd_per_million_input is None) != (self.usd_per_million_output is None):
            raise ValueError("give both usd_per_million_input and usd_per_million_output, or neither")
        return self

    @model_validator(mode="after")
    def _has_sound_params(self) -> Self:
        fixed = {"input", "messages", "model", "n", "stream"} & set(self.params)
        if fixed:
            raise ValueError(f"params cannot set {', '.join(sorted(fixed))}")
        if not all(isinstance(self.params.get(key, 1), int) for key in LIMIT_NAMES):
            raise ValueError("a token limit in params must be a whole number")
        for key, kind in (("tools", list), ("include", list), ("text", dict), ("output_config", dict)):
            if not isinstance(self.params.get(key, kind()), kind):
                raise ValueError(f"{key} in params must be {'a list' if kind is list else 'a table'}")
        return self


def load_models_file(path: Path) -> dict[str, ModelSpec]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    return {name: _spec(path, name, table) for name, table in tables.items()}


def _spec(path: Path, name: str, table: object) -> ModelSpec:
    if not isinstance(table, dict):
        raise InputError(f"{path}: {name} stands outside a table; begin each model with [its-name]")
    for key, value in table.items():
        if key not in ModelSpec.model_fields:
            dotted = f'a name with a dot needs quotes, as in ["{name}.{key}"]'
            cause = dotted if isinstance(value, dict) else unknown_name("key", key, ModelSpec.model_fields)
            raise InputError(f"{path}, [{name}]: {cause} (extra request parameters go in `params`)")
    model = name.removeprefix(f"{table['provider']}/") if "provider" in table else name
    try:
        return ModelSpec.model_validate({"model": model} | table)
    except ValidationError as error:
        first = error.errors()[0]  # Not the error's own text, which repeats the value, and that may be a key.
        raise InputError(f"{path}, [{name}]: {' '.join([*map(str, first['loc']), first['msg']])}") from None
