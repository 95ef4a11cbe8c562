"""How long DealBench's oracle takes over 100 tasks, from the command's start to its table."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from perf import Figure
from perf.workload import ROOT

_STARTER = ROOT / "docrelay" / "suites" / "dealbench" / "starter"


def measure() -> Iterator[Figure]:
    """The tasks are copies of a starter task, which has as many calls and checks as a published one."""
    task = (_STARTER / "starter-1" / "task.json").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as name:
        data = Path(name, "data")
        for number in range(100):
            folder = data / f"copy-{number}"
            folder.mkdir(parents=True)
            (folder / "task.json").write_text(task.replace("starter-1", folder.name), encoding="utf-8")
        shutil.copy(_STARTER / "tools.json", data)
        flags = ["--input_path", str(data), "--results_folder", f"{name}/results", "--model_names", "control-oracle"]
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "docrelay", "suite", "dealbench", *flags], cwd=ROOT, check=True, capture_output=True
        )
        seconds = time.perf_counter() - started
    yield "DealBench: 100 oracle episodes, with their rows", seconds, 10, "s"
