"""`docrelay check` of two folders in which every file has changed, and two in five have an accident."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from docrelay.core.files import text_files
from docrelay.dataset.loading import bundled_environments
from perf import Figure
from perf.workload import ROOT

_FILES = 1_650
_DOMAINS = ("source", "source", "source", "python", "text", "infra", "toml")
_CHANGES: list[Callable[[str], str]] = [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: f"```\n{text}```\n",
    lambda text: text[: len(text) * 2 // 3].rstrip(),
    lambda text: text.replace(" ", "\xa0", 3),
    *[lambda text: text] * 6,
]


def measure() -> Iterator[Figure]:
    seeds = [next(iter(text_files(bundled_environments()[domain].seed).items())) for domain in _DOMAINS]
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before"), Path(scratch, "after")
        before.mkdir()
        after.mkdir()
        for number in range(_FILES):
            name, text = seeds[number % len(seeds)]
            edited = _CHANGES[number % len(_CHANGES)](text.replace("1", "2", 1))
            (before / f"{number}{name}").write_bytes(text.encode())
            (after / f"{number}{name}").write_bytes(edited.encode())
        for flags in ([], ["--fix"]):
            command = [sys.executable, "-m", "docrelay", "check", str(before), str(after), *flags]
            started = time.perf_counter()
            done = subprocess.run(command, cwd=ROOT, env=os.environ | {"XDG_STATE_HOME": scratch}, capture_output=True)
            if not done.stdout:
                raise RuntimeError(done.stderr)
            yield f"{' '.join(['check', *flags])} of {_FILES:,} changed files", time.perf_counter() - started, 20, "s"
