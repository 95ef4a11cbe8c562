"""Time and memory of `docrelay report` and `docrelay view` on a simulated full run of three models.

The folder has the shape of the public dataset: 234 environments in 48 domains, 10 round trips each, 14,040 steps.
Documents are captions of about 11,000 characters that wear a little at each round trip. Each is scored for real once,
and its rows are used again in other environments.
"""

import hashlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import docrelay
from docrelay.core.disk import Appender
from docrelay.core.fences import write_files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment
from docrelay.results import FORMAT_VERSION
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules
from docrelay.scoring.reference import MAX_DAMAGE
from domains import DOMAIN_NAMES

ENVIRONMENTS, DOMAINS, EDITS, ROUND_TRIPS, CUES = 234, 48, 7, 10, 120
# The share of cues that each model harms in a round trip.
WEAR = {"simulated-careful": 0.01, "simulated-middling": 0.03, "simulated-careless": 0.08}
_COURSES = 8
_TAGS = ("sorting", "split_and_merge", "classification", "format_knowledge", "numerical_reasoning", "referencing")
_WORDS = ("the", "ferry", "left", "before", "dawn", "and", "nobody", "saw", "its", "lantern", "cross", "harbour")


def measure() -> list[tuple[str, float, float, str]]:
    """Name, value, the most it should be, and unit."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        simulate(ResultsFolder(folder))
        report_seconds, report_megabytes = _watch("report", folder)
        view_seconds, view_megabytes = _watch("view", folder)
        size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    return [
        ("report of 14,040 simulated steps: time", report_seconds, 10, "s"),
        ("report of 14,040 simulated steps: peak memory", report_megabytes, 1000, "MB"),
        ("view of 14,040 simulated steps: time", view_seconds, 60, "s"),
        ("view of 14,040 simulated steps: peak memory", view_megabytes, 1000, "MB"),
        ("view of 14,040 simulated steps: size of the site", size / 1e6, 150, "MB"),
    ]


def simulate(folder: ResultsFolder) -> None:
    dice = random.Random(0)
    seed = {number: " ".join(dice.choices(_WORDS, k=11)) for number in range(CUES)}
    environments = [_environment(number, _captions(seed), dice) for number in range(ENVIRONMENTS)]
    plan = {"distractors": {environment.sample_id: [ROUND_TRIPS] for environment in environments}}
    Manifest(
        rules=Rules(),
        models={model: {"simulated": True} for model in WEAR},
        environments={environment.sample_id: environment.digest for environment in environments},
        plan=dict.fromkeys(WEAR, plan),
    ).save(folder)
    courses = {model: [list(_course(seed, wear, dice)) for _ in range(_COURSES)] for model, wear in WEAR.items()}
    for environment in environments:
        folder.store(environment)
        for model in WEAR:
            rows = _rows(environment, model, dice.choice(courses[model]))
            Appender(folder.row_file(f"results_{environment.sample_type}", model)).append(*rows, sync=False)


def _captions(cues: dict[int, str]) -> str:
    starts = {number: f"00:{number // 20:02}:{number % 20 * 3:02}" for number in cues}
    return "\n".join(f"{n + 1}\n{starts[n]},000 --> {starts[n]},900\n{text}\n" for n, text in cues.items())


def _environment(number: int, seed: str, dice: random.Random) -> Environment:
    def state(name: str, targets: list[str]) -> Json:
        prompts = [{"target_state": to, "prompt": " ".join(dice.choices(_WORDS, k=70))} for to in targets]
        return {"state_id": name, "context": ["film.srt"], "prompts": prompts}

    edits = [f"edit{place}" for place in range(EDITS)]
    edited = [state(name, ["basic_state"]) | {"semantic_operations": dice.sample(_TAGS, 2)} for name in edits]
    files = {"basic_state/film.srt": seed, "distractor_context/notes.md": " ".join(dice.choices(_WORDS, k=8000))}
    names = {"sample_id": f"simulated{number}", "sample_type": DOMAIN_NAMES[number % DOMAINS]}
    return Environment.from_row(names | {"states": [state("basic_state", edits), *edited], "files": files})


def _course(seed: dict[int, str], wear: float, dice: random.Random) -> Iterator[Json]:
    """The replies of one relay. A forward step rewrites every cue, and a backward one loses or alters a few."""
    cues = seed
    for trip in range(ROUND_TRIPS):
        edited = {"film.srt": _captions({number: f"[{trip}] {text.upper()}" for number, text in cues.items()})}
        yield {"raw_llm_response": write_files(edited), "evaluation": {}, "shortcut": False, "edit_size": 0.25}
        kept = {number: text for number, text in cues.items() if dice.random() > wear}
        cues = {number: text + " again" * (dice.random() < wear) for number, text in kept.items()}
        files = {"film.srt": _captions(cues)}
        evaluation = docrelay.compare("subtitles", {"film.srt": _captions(seed)}, files)
        evaluation["damage"] = evaluation["damage"][:MAX_DAMAGE]
        yield {"raw_llm_response": write_files(files), "evaluation": evaluation, "shortcut": None, "edit_size": None}


def _rows(environment: Environment, model: str, course: list[Json]) -> Iterator[Json]:
    ids = [hashlib.sha256(f"{environment.sample_id} {model} {k}".encode()).hexdigest()[:24] for k in range(len(course))]
    for place, reply in enumerate(course):
        edit, forward = environment.edits[place // 2 % EDITS], place % 2 == 0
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
            "round_trip_direction": "forward" if forward else "backward",
            "target_state_id": edit.state.state_id if forward else "basic_state",
            "edit_prompt": edit.forward if forward else edit.backward,
            "status": "ok",
            "llm_latency": 60.0,
            "prompt_tokens": 15_000,
            "completion_tokens": 5_000,
            "reasoning_tokens": 0,
            "total_tokens": 20_000,
            "total_usd": 0.02,
        }


def _watch(command: str, folder: Path) -> tuple[float, float]:
    """Seconds from start to exit, and the most resident memory seen, in megabytes."""
    started, peak = time.monotonic(), 0
    process = psutil.Popen([sys.executable, "-m", "docrelay", command, str(folder)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            break
        time.sleep(0.02)
    if process.wait():
        raise RuntimeError(f"docrelay {command} failed")
    return time.monotonic() - started, peak / 1e6


if __name__ == "__main__":
    for name, value, target, unit in measure():
        print(f"{name}: {value:,.1f} {unit} (target: {target:,} {unit})")
