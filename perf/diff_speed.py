"""`docrelay diff`: finding a format, a small file from start to finish, and a folder of source code."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from docrelay.core.files import text_files
from docrelay.dataset.loading import bundled_environments
from perf import Figure
from perf.workload import ROOT

_FILES = 1_000
_DETECT = "from docrelay.grading.detect import suggest_domain; suggest_domain(['a.yaml'])"


def measure() -> Iterator[Figure]:
    yield "Finding a file's domain, in a new process", min(_seconds("-c", _DETECT) for _ in range(5)), 0.2, "s"
    with tempfile.TemporaryDirectory() as scratch:
        seed, candidate = Path(scratch, "a.yaml"), Path(scratch, "b.yaml")
        seed.write_text("a: 1\nb: 2\n")
        candidate.write_text("a: 1\nb: 3\n")
        quickest = min(_seconds("-m", "docrelay", "diff", seed, candidate) for _ in range(5))
        yield "diff of a two-line YAML file", quickest, 0.2, "s"

        (code,) = text_files(bundled_environments()["source"].seed).values()
        for side in ("before", "after"):
            Path(scratch, side).mkdir()
            for number in range(_FILES):
                text = code.replace("lateFee", "fine") if side == "after" and number % 100 == 0 else code
                Path(scratch, side, f"{number}.ts").write_text(text, encoding="utf-8")
        seconds = _seconds("-m", "docrelay", "diff", Path(scratch, "before"), Path(scratch, "after"))
        yield f"diff of {_FILES:,} TypeScript files of 170 lines, ten of them changed", seconds, 0, "s"


def _seconds(*arguments: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - started
