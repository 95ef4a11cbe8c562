"""Reading the publisher's `task.json` files and `tools.json`, wherever they stand under a folder."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.core.limits import MAX_ROW_BYTES
from docrelay.dataset.loading import HUB
from docrelay.models.messages import ToolDefinition
from docrelay.suites.dealbench.reads import READS
from docrelay.suites.dealbench.task import RELEASE, DealTask
from docrelay.suites.dealbench.verdict import verdict
from docrelay.suites.dealbench.world import replay
from docrelay.suites.dealbench.writes import WRITES
from docrelay.suites.options import STARTER
from docrelay.suites.protocol import Case, Data

log = logging.getLogger(__name__)

PUBLISHED_TASKS = 100
_PUBLISHED_DIGEST = "c2b6d7271c26308713c5753198c00c086038f98d6bd7816a28a34259d1fc257d"
_WHERE = (
    "Give --input_path a folder with task.json files and a tools.json under it, such as benchmark/dealbench100/release "
    "of github.com/blobfishai/deal-agent-simulation, or `starter` for the bundled tasks."
)


@dataclass(frozen=True)
class Deal:
    task: DealTask
    tools: tuple[ToolDefinition, ...]


class _Tool(BaseModel):
    name: str
    description: str
    inputSchema: Json


class _ToolsFile(BaseModel):
    tools: list[_Tool]


def load(input_path: str | Path, revision: str | None) -> Data[Deal]:
    if input_path == HUB:
        raise InputError(f"the hub's copy of DealBench-100 lacks what a run needs. {_WHERE}")
    if revision not in (None, RELEASE, f"v{RELEASE}"):
        raise InputError(f"only release {RELEASE} of DealBench-100 can be run, since others have other checks")
    folder = Path(__file__).with_name("starter") if input_path == STARTER else Path(input_path).expanduser()
    task_files, tool_files = sorted(folder.rglob("task.json")), sorted(folder.rglob("tools.json"))
    if not task_files or not tool_files:
        lacking = "tools.json" if task_files else "task.json"
        raise InputError(f"{folder} is no folder with a {lacking} under it. {_WHERE}")
    cases: dict[str, Case[Deal]] = {}
    places: dict[str, Path] = {}
    tasks = [(path, _read(path)) for path in task_files]
    for path, content in tasks:
        _check_release(path, content)
    tools = _tools(tool_files[0])
    for path, content in tasks:
        task_id, digest = str(content.get("task_id")), _digest(content)
        if task_id not in cases:  # A package holds its task twice.
            task = _task(path, content)
            deal = Deal(task, _with_answer_schema(tools, task.answer_schema))
            cases[task_id], places[task_id] = Case(task_id, task.metadata.category, digest, deal), path
        elif cases[task_id].digest != digest:
            raise InputError(f"{places[task_id]} and {path} are both the task {task_id}, and differ")
    ordered = [cases[task_id] for task_id in sorted(cases)]
    whole = hashlib.sha256("".join(case.digest for case in ordered).encode()).hexdigest()
    if len(ordered) == PUBLISHED_TASKS and whole != _PUBLISHED_DIGEST:
        log.warning("These tasks have the digest %s, not the release's: scores may not be comparable.", whole)
    any_answer = {"type": "object", "description": "As the answer_schema of benchmark.get_task has it."}
    return Data(ordered, folder.resolve().name, RELEASE, _with_answer_schema(tools, any_answer))


def _read(path: Path) -> Json:
    try:
        if path.stat().st_size > MAX_ROW_BYTES:
            raise InputError(f"over the limit of {MAX_ROW_BYTES:,} bytes")
        return decode_object(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _digest(content: Json) -> str:
    """As the publisher's catalogue has it, so however the file is saved."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _check_release(path: Path, content: Json) -> None:
    release = content.get("benchmark_version")
    if release is None:
        raise InputError(f"{path} has no benchmark_version, so it is no task of DealBench-100")
    if release != RELEASE:
        raise InputError(f"{path} is of release {release!r}, which has other checks; only {RELEASE} can be run")


def _task(path: Path, content: Json) -> DealTask:
    """Scoring the oracle shows before any call that the task has all that its world and checks need."""
    try:
        task = DealTask.model_validate(content)
        failed = [check["id"] for check in verdict(replay(task, task.oracle_steps))["checks"] if not check["passed"]]
    except ValidationError as error:
        raise _invalid(path, error) from None
    except KeyError as error:
        raise InputError(f"{path} lacks the field {error}, or has a check of that name which is not known") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path} has a value of the wrong type ({error})") from None
    if failed:
        log.warning("%s: its own oracle fails %s, so no agent may reach 100.", path, ", ".join(failed))
    return task


def _tools(path: Path) -> tuple[ToolDefinition, ...]:
    try:
        tools = _ToolsFile.model_validate(_read(path)).tools
    except ValidationError as error:
        raise _invalid(path, error) from None
    different = {tool.name for tool in tools} ^ {*READS, *WRITES}
    if different:
        raise InputError(f"{path} does not list the tools of release {RELEASE}: see {', '.join(sorted(different)[:5])}")
    return tuple(ToolDefinition(tool.name, tool.description, tool.inputSchema) for tool in tools)


def _with_answer_schema(tools: tuple[ToolDefinition, ...], schema: Json) -> tuple[ToolDefinition, ...]:
    """A `tools.json` has the schema of its own package's task."""

    def fitted(tool: ToolDefinition) -> ToolDefinition:
        properties = tool.parameters.get("properties", {}) | {"answers": schema}
        return replace(tool, parameters=tool.parameters | {"properties": properties})

    return tuple(fitted(tool) if tool.name == "benchmark.submit_answer" else tool for tool in tools)


def _invalid(path: Path, error: ValidationError) -> InputError:
    fault = error.errors()[0]
    return InputError(f"{path}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}")
