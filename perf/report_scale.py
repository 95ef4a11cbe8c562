"""Time and memory of `docrelay report` and `docrelay view` on a simulated full run of three models.

The folder has the size of a run on the public dataset: 234 environments, 10 round trips each, 14,040 steps. Its
environments are the starters of all domains in turn, binary ones included. A forward step rewrites every line, and a
backward one wears the document as `control-lossy` does. No two relays wear alike, and each result is scored for real,
so making the folder takes longer than reading it.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from docrelay.core.disk import Appender
from docrelay.core.fences import write_files
from docrelay.core.files import AnyFiles, as_shown
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment, State
from docrelay.dataset.loading import load_dataset
from docrelay.dataset.registry import get_domain
from docrelay.editors.controls import damaged
from docrelay.results import FORMAT_VERSION
from docrelay.results.blobs import Blobs
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules
from docrelay.results.rows import file_keys
from docrelay.scoring.reference import Reference

ENVIRONMENTS, ROUND_TRIPS = 234, 10
# The share of round trips in which each model does harm.
WEAR = {"simulated-careful": 0.4, "simulated-middling": 0.7, "simulated-careless": 1.0}


def measure() -> list[tuple[str, float, float, str]]:
    """Name, value, the most it should be, and unit."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        simulate(ResultsFolder(folder))
        report_seconds, _, report_megabytes = _watch("report", folder)
        view_seconds, view_cpu_seconds, view_megabytes = _watch("view", folder)
        size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    return [
        ("report of 14,040 simulated steps: time", report_seconds, 10, "s"),
        ("report of 14,040 simulated steps: peak memory", report_megabytes, 1000, "MB"),
        ("view of 14,040 simulated steps: time", view_seconds, 90, "s"),
        ("view of 14,040 simulated steps: CPU time, workers included", view_cpu_seconds, 0, "s"),
        ("view of 14,040 simulated steps: peak memory, workers included", view_megabytes, 1000, "MB"),
        ("view of 14,040 simulated steps: size of the site", size / 1e6, 300, "MB"),
    ]


def simulate(folder: ResultsFolder) -> None:
    starters = [each for name in ("starter", "starter-files") for each in load_dataset(name).environments.values()]
    environments = [
        Environment.from_row(starter.to_row() | {"sample_id": f"simulated{number}"})
        for number, starter in enumerate(islice(cycle(starters), ENVIRONMENTS))
    ]
    plan = {"distractors": {environment.sample_id: [ROUND_TRIPS] for environment in environments}}
    Manifest(
        rules=Rules(),
        models={model: {"simulated": True} for model in WEAR},
        environments={environment.sample_id: environment.digest for environment in environments},
        plan=dict.fromkeys(WEAR, plan),
    ).save(folder)
    dice = random.Random(0)
    for environment in environments:
        folder.store(environment)
        reference = Reference(get_domain(environment.sample_type), environment.seed, environment.metadata)
        for model, wear in WEAR.items():
            rows = _rows(environment, model, list(_course(environment, reference, wear, dice, folder.blobs)))
            Appender(folder.row_file(f"results_{environment.sample_type}", model)).append(*rows, sync=False)


def _course(
    environment: Environment, reference: Reference, wear: float, dice: random.Random, blobs: Blobs
) -> Iterator[Json]:
    """The replies of one relay."""

    def reply(files: AnyFiles, state: State, instruction: str) -> Json:
        text = write_files(as_shown(files))
        keys = {"raw_llm_response": text, "target_state_id": state.state_id, "edit_prompt": instruction}
        return keys | file_keys(text, files, state.names, blobs)

    files = environment.seed
    evaluation = reference.compare(files)
    for trip, edit in enumerate(islice(cycle(environment.edits), ROUND_TRIPS)):
        edited = {name: _rewritten(content, trip) for name, content in files.items()}
        yield reply(edited, edit.state, edit.forward) | {"evaluation": {}, "shortcut": False, "edit_size": 1.0}
        if dice.random() < wear:
            files = damaged(files, dice.getrandbits(32))
            evaluation = reference.compare(files)
        yield reply(files, environment.start, edit.backward) | {"evaluation": evaluation, "shortcut": None}


def _rewritten(content: str | bytes, trip: int) -> str | bytes:
    if isinstance(content, bytes):
        return content
    return "".join(f"{trip} {line}" for line in content.splitlines(keepends=True))


def _rows(environment: Environment, model: str, course: list[Json]) -> Iterator[Json]:
    ids = [hashlib.sha256(f"{environment.sample_id} {model} {k}".encode()).hexdigest()[:24] for k in range(len(course))]
    for place, reply in enumerate(course):
        yield reply | {
            "format_version": FORMAT_VERSION,
            "sample_id": environment.sample_id,
            "sample_type": environment.sample_type,
            "model_name": model,
            "simulated": True,
            "distractor_included": True,
            "relay_id": ids[0][:16],
            "response_id": ids[place],
            "rid_chain": ids[: place + 1],
            "round_trip_num": place // 2 + 1,
            "round_trip_direction": "backward" if place % 2 else "forward",
            "status": "ok",
            "llm_latency": 60.0,
            "prompt_tokens": 15_000,
            "completion_tokens": 5_000,
            "reasoning_tokens": 0,
            "total_tokens": 20_000,
            "total_usd": 0.02,
        }


def _watch(command: str, folder: Path) -> tuple[float, float, float]:
    """Seconds from start to exit, CPU seconds, and the most resident memory seen in megabytes, with its workers'."""
    started, peak = time.monotonic(), 0
    cpu_seconds: dict[int, float] = {}
    process = psutil.Popen([sys.executable, "-m", "docrelay", command, str(folder)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu_seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.1)
    if process.wait():
        raise RuntimeError(f"docrelay {command} failed")
    return time.monotonic() - started, sum(cpu_seconds.values()), peak / 1e6


if __name__ == "__main__":
    for name, value, target, unit in measure():
        print(f"{name}: {value:,.1f} {unit} (target: {target:,} {unit})")
