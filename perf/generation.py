"""How long `docrelay generate` takes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from perf import Figure
from perf.workload import ROOT


def measure() -> Iterator[Figure]:
    for tokens in (3_000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--count", "1000", "--tokens", str(tokens), "--output", f"{folder}/tasks.jsonl"]
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "docrelay", "generate", *flags], cwd=ROOT, check=True, capture_output=True
            )
            seconds = time.perf_counter() - started
        yield f"Generating 1,000 tasks of {tokens:,} tokens", seconds, 60, "s"
