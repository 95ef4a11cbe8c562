"""A made-up dataset, a loopback server, and a command run under measurement."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from docrelay.dataset.drafting import Draft, assemble

ROOT = Path(__file__).parent.parent
_WORDS = "the a river lamp went over quiet winter before nobody harbour asked twice stone we could not find her road"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_dataset(path: Path, environments: int, cues: int = 100) -> Path:
    drafts = [Draft(name=f"edit{n}", files=["doc.srt"], forward="Edit it.", backward="Edit it.") for n in range(5)]
    rows = (
        assemble(f"e{n}", "subtitles", {"doc.srt": _captions(n, cues)}, {}, drafts, {}) for n in range(environments)
    )
    path.write_text("".join(json.dumps(row.to_row()) + "\n" for row in rows))
    return path


def _captions(seed: int, count: int) -> str:
    dice, words = random.Random(seed), _WORDS.split()
    times = (f"00:{n // 20:02}:{n % 20 * 3:02}" for n in range(count))
    return "\n".join(
        f"{n}\n{t},000 --> {t},900\n{' '.join(dice.choices(words, k=8))}\n" for n, t in enumerate(times, 1)
    )


@contextmanager
def server(*flags: object) -> Iterator[str]:
    command = [sys.executable, str(ROOT / "tests" / "fake_openai.py"), *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip() if process.stdout else ""
        finally:
            process.kill()


def run_measured(*arguments: object, url: str = "") -> Cost:
    """Runs `python ARGUMENTS`. CPU and memory are summed over the process and all its children."""
    settings = {name: value for name, value in os.environ.items() if "OPENAI" not in name} | {"OPENAI_BASE_URL": url}
    before, started, peak = os.times(), time.perf_counter(), 0
    command = [sys.executable, *map(str, arguments)]
    with psutil.Popen(command, cwd=ROOT, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.5)
                break
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
    seconds, after = time.perf_counter() - started, os.times()
    if status:
        raise subprocess.CalledProcessError(status, command)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, peak / 1e6)
