"""Start-up time, and the size of an install."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from docrelay.cli import COMMANDS
from perf import Figure
from perf.workload import ROOT


def measure() -> Iterator[Figure]:
    commands = [["run_relay.py"], ["run_single.py"], *(["-m", "docrelay", name] for name in COMMANDS)]
    yield "--help, the slowest command's", max(min(_help(command) for _ in range(3)) for command in commands), 0.5, "s"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", folder, "install", "-qq", "-r", "requirements.txt", "."]
        subprocess.run(pip, cwd=ROOT, check=True)
        size = sum(path.lstat().st_size for path in Path(folder).rglob("*"))
    yield "A fresh virtual environment with docrelay and no extra", size / 1e6, 750, "MB"


def _help(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *command, "--help"], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - started
