"""The simulated firm: it takes tool calls, and keeps the trace that is scored."""

import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.editors.toolbox import Answer
from docrelay.models.messages import ToolDefinition
from docrelay.suites.dealbench.reads import READS
from docrelay.suites.dealbench.state import Refusal, State
from docrelay.suites.dealbench.task import DealTask, ToolStep
from docrelay.suites.dealbench.writes import WRITES

_SERVERS = {"benchmark": "dealbench", "sheets": "spreadsheets", "markets": "market_data", "deals": "deal_management"}


class World:
    def __init__(self, task: DealTask, definitions: Sequence[ToolDefinition] = ()) -> None:
        self.task, self.definitions = task, definitions
        self.state = State(task)
        self.trace: list[Json] = []

    def call(self, name: str, arguments: Json) -> Answer:
        entry = self.record(name, arguments)
        return Answer(json.dumps(entry["result"], sort_keys=True, ensure_ascii=False), failed=not entry["success"])

    def record(self, name: str, arguments: Any) -> Json:
        """Make a call, and return its entry in the trace."""
        try:
            result, success = self._result(name, arguments), True
        except Refusal as refusal:
            result, success = {"error": str(refusal)}, False
        prefix = name.partition(".")[0]
        entry = {"index": len(self.trace) + 1, "server": _SERVERS.get(prefix, prefix), "tool": name}
        self.trace.append(entry | {"arguments": arguments, "success": success, "result": result})
        return self.trace[-1]

    def _result(self, name: str, arguments: Any) -> Json:
        if name not in READS and name not in WRITES:
            raise Refusal(f"there is no tool {name[:100]!r}")
        if not isinstance(arguments, dict):
            raise Refusal("the arguments must be an object")
        if name in READS:
            return READS[name](self.state, **_bound(READS[name], arguments, null_is_empty=True))
        if arguments.get("task_id") != self.task.task_id:
            raise Refusal("task_id must be that of this task")
        if name not in self.task.allowed_write_tools:
            raise Refusal("this task may not write with that tool")
        target, result = WRITES[name](self.state, **_bound(WRITES[name], arguments, null_is_empty=False))
        audit = {"audit_id": len(self.state.tables["audit_log"]) + 1, "task_id": self.task.task_id}
        self.state.put("audit_log", audit | {"tool": name, "target": target, "payload": arguments})
        return result


def replay(task: DealTask, steps: Iterable[ToolStep]) -> World:
    world = World(task)
    for step in steps:
        world.record(step.tool, step.arguments)
    return world


def _bound(tool: Callable[..., object], arguments: Json, *, null_is_empty: bool) -> Json:
    """Schemas are not enforced: further arguments are ignored, and only text columns refuse anything."""
    bound = {}
    for name, kind in _parameters(tool).items():
        if name not in arguments:
            raise Refusal(f"the argument {name} is missing")
        value = arguments[name]
        if kind is Any or (value is None and kind is not str):
            bound[name] = value
        elif value is None and null_is_empty:
            bound[name] = ""
        elif value is None or isinstance(value, list | dict):
            raise Refusal(f"{name} must be text")
        else:
            bound[name] = str(int(value) if isinstance(value, bool) else value)
    return bound


@cache
def _parameters(tool: Callable[..., object]) -> dict[str, object]:
    return {name: parameter.annotation for name, parameter in list(inspect.signature(tool).parameters.items())[1:]}
