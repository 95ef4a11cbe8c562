"""Grades a reply by its environment's `testing.py`, run in the sandbox.

`runner` and `utils_eval` are copied into the sandbox, and run only there.
"""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from docrelay import sandbox
from docrelay.core.errors import InputError, ScorerFailure, Unscorable, how_to_install
from docrelay.scoring import Exam, Files, divide
from domains.code.python.modules import imported, intruders, not_installed

Result = dict[str, Any]
TESTS = "testing.py"
# A reply gets the longer of LEAST_SECONDS and SLOWDOWN times what the seed took.
SEED_SECONDS, LEAST_SECONDS, SLOWDOWN = 600.0, 60.0, 10
_EXTRAS = {"Levenshtein": "python-samples"}
_MOST_KEYS, _LONGEST_KEY, _LONGEST_VALUE, _LONGEST_CAUSE = 50, 100, 1_000, 500
# What reports take for the engine's own figures. A test's key of such a name gets the prefix `test_`.
_ENGINE_KEYS = {"fidelity", "precision", "recall", "f1", "seed_records", "candidate_records", "score_source"}
_ENGINE_KEYS |= {"damage", "damage_counts", "problems"}


@dataclass(frozen=True)
class Suite:
    files: tuple[tuple[str, bytes], ...]
    seed: tuple[tuple[str, str], ...]
    start: str
    unsafe: bool

    def imports(self, *, anywhere: bool) -> list[str]:
        tests = [data for name, data in self.files if name == TESTS]
        return imported([*tests, *(text for name, text in self.seed if name.endswith(".py"))], anywhere=anywhere)


class Run(NamedTuple):
    result: Result
    seconds: float
    untouched: list[str]


def check(exam: Exam) -> None:
    if TESTS in exam.environment_files:
        sandbox.check(exam.unsafe_no_sandbox)
        _trial(_suite(exam))


def grade(exam: Exam) -> Result:
    if TESTS not in exam.environment_files:
        return {}
    suite = _suite(exam)
    try:
        trial = _trial(suite)
    except Unscorable as error:
        raise ScorerFailure(str(error)) from None
    if exam.candidate == exam.seed and exam.state_id == suite.start:
        result = trial.result
    else:
        seconds = max(LEAST_SECONDS, SLOWDOWN * trial.seconds)
        result = _run(suite, exam.candidate, exam.state_id, seconds, trial.untouched).result
    ignored = [name[:_LONGEST_KEY] for name in intruders(exam.candidate, exam.environment_files)[:_MOST_KEYS]]
    return result | _growth(exam.seed, exam.candidate) | ({"ignored_files": ignored} if ignored else {})


def _suite(exam: Exam) -> Suite:
    start = exam.metadata.get("start_state", "basic_state")
    return Suite(tuple(exam.environment_files.items()), tuple(exam.seed.items()), start, exam.unsafe_no_sandbox)


@lru_cache(maxsize=64)
def _trial(suite: Suite) -> Run:
    """The seed's own run. It shows that the tests work here, how long they take, and which files they do not write."""
    if hidden := [name for name in intruders(dict(suite.seed), dict(suite.files)) if name != "__init__.py"]:
        raise Unscorable(f"the seed's {hidden[0]} has the name of one of the tests' own files, so it is never tested")
    _require(suite, anywhere=False)
    run = _run(suite, dict(suite.seed), suite.start, SEED_SECONDS, [])
    if run.result["score"] < 1 - 1e-9:
        _require(suite, anywhere=True)
        cause = "".join(f": {run.result[key]}" for key in ("error", "detailed_error") if run.result.get(key))
        raise Unscorable(f"the seed scores {run.result['score']:g} on its own {TESTS}, not 1{cause}")
    return run


def _require(suite: Suite, *, anywhere: bool) -> None:
    if missing := not_installed(suite.imports(anywhere=anywhere), dict(suite.files)):
        advice = "".join(f"; {how_to_install(_EXTRAS[name])} adds {name}" for name in missing if name in _EXTRAS)
        raise Unscorable(f"the seed or its tests import what is not installed: {', '.join(missing)}{advice}")


def _run(suite: Suite, reply: Files, state_id: str, seconds: float, read_only: Sequence[str]) -> Run:
    ticket, own = secrets.token_hex(16), dict(suite.files)
    ignored = set(intruders(reply, own))
    helpers = {name: Path(__file__).with_name(name).read_bytes() for name in ("runner.py", "utils_eval.py")}
    # Only a name that the seed does not have can shadow a library.
    libraries = suite.imports(anywhere=True) if reply.keys() - dict(suite.seed).keys() else []
    seed_modules = {name.partition("/")[0].removesuffix(".py") for name in [*dict(suite.seed), *own]}
    arguments = ["runner.py", state_id, *(name for name in libraries if name.partition(".")[0] not in seed_modules)]
    try:
        with sandbox.temporary_folder() as folder:
            sandbox.write_files(folder, {**helpers, "ticket": ticket})
            (sample := folder / "sample").mkdir()
            sandbox.write_files(sample, own)
            try:
                sandbox.write_files(sample, {name: text for name, text in reply.items() if name not in ignored})
            except InputError as error:
                return Run(_failure("unwritable_files", str(error)), 0.0, [])
            before = {name: _changed_at(sample / name) for name in own}
            guarded = [*helpers, *(f"sample/{name}" for name in read_only)]
            outcome = sandbox.run_python(
                arguments,
                folder,
                seconds=seconds,
                max_output=2 * _LONGEST_CAUSE,
                unsafe=suite.unsafe,
                read_only=guarded,
            )
            if sandbox.read_file(folder / "ticket") == ticket and not sandbox.read_file(folder / "result.json"):
                raise ScorerFailure(f"the tests could not start: {outcome.output}")
            untouched = [name for name in own if _changed_at(sample / name) == before[name]]
            return Run(_result(outcome, folder, ticket, seconds), outcome.seconds, untouched)
    except OSError as error:
        raise ScorerFailure(f"the tests could not be set up: {error}") from None


def _changed_at(path: Path) -> int | None:
    try:
        return path.lstat().st_mtime_ns
    except OSError:
        return None


def _result(outcome: sandbox.Outcome, folder: Path, ticket: str, seconds: float) -> Result:
    if outcome.altered:
        return _failure("tests_altered", f"it changed {outcome.altered[0].removeprefix('sample/')}")
    if outcome.timed_out:
        return _failure("tests_timed_out", f"the tests did not end in {seconds:g} s")
    try:
        text = sandbox.read_file(folder / "result.json") or ""
        if not text.startswith(ticket):
            return _failure("tests_exited", f"exit status {outcome.status} and no result. {outcome.output[-400:]}")
        answer = json.loads(text.removeprefix(ticket).replace(f"{folder}/sample/", ""))
        if "raised" in answer:
            return _failure("tests_crashed", f"{answer['raised']}: {answer['message']}")
        return _bounded(answer["returned"])
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        return _failure("bad_test_result", str(error))


def _bounded(returned: object) -> Result:
    if not isinstance(returned, dict):
        raise ValueError(f"run_tests returned {returned!r}, not a dict")
    result: Result = {}
    for key, value in islice(returned.items(), _MOST_KEYS):
        text = json.dumps(value, allow_nan=False, ensure_ascii=False).encode().decode()
        if len(text) > _LONGEST_VALUE or (key in ("error", "detailed_error") and not isinstance(value, str)):
            value = (value if isinstance(value, str) else text)[:_LONGEST_VALUE] if value else None
        if value or key not in ("error", "detailed_error"):
            name = f"test_{key}" if key in _ENGINE_KEYS else key
            result[name[:_LONGEST_KEY]] = value
    if not isinstance(score := returned.get("score"), int | float) or score != score:
        return _failure("bad_test_result", f"run_tests gave no score: {result}")
    return result | {"score": float(min(1, max(0, score)))}


def _failure(error: str, cause: str) -> Result:
    return {"score": 0.0, "error": error, "detailed_error": cause.strip()[:_LONGEST_CAUSE]}


def _growth(seed: Files, reply: Files) -> Result:
    result: Result = {}
    for (unit, before), after in zip(_sizes(seed).items(), _sizes(reply).values(), strict=True):
        result |= {f"num_{unit}s": after, f"{unit}_bloat": 100 * divide(after - before, before, empty=0.0)}
    return result


def _sizes(files: Files) -> dict[str, int]:
    return {
        "line": sum(len(text.splitlines()) for text in files.values()),
        "token": sum(len(text.split()) for text in files.values()),
        "char": sum(map(len, files.values())),
    }
