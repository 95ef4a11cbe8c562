"""Hundreds of relays in flight against a slow server: each of its own 100-cue subtitle file, for four steps."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.request import urlopen

from perf import Figure
from perf.workload import Cost, run_measured, server, write_dataset

_LATENCY = 10
_STEPS = 4


def measure() -> Iterator[Figure]:
    cost = _run(512)[0]
    yield "512 relays in flight: wall time over the latency alone", cost.seconds / (_STEPS * _LATENCY), 1.2, "x"
    yield "512 relays in flight: peak memory of all processes", cost.megabytes, 500, "MB"
    yield "512 relays in flight: CPU a step, start-up included", 1000 * cost.cpu_seconds / (512 * _STEPS), 15, "ms"
    cost = _run(512, "--chunk", 4)[0]
    yield "The same with four-character chunks: CPU a step", 1000 * cost.cpu_seconds / (512 * _STEPS), 60, "ms"
    cost = _run(512, "--drop-blocks", 0.01)[0]
    yield (
        "The same with a cue in 100 dropped: wall time over the latency alone",
        cost.seconds / (_STEPS * _LATENCY),
        0,
        "x",
    )
    yield "The same with a cue in 100 dropped: CPU a step", 1000 * cost.cpu_seconds / (512 * _STEPS), 15, "ms"
    cost, peak = _run(1024)
    yield "1,024 relays: those in flight at the peak", peak, 0, ""
    yield "1,024 relays: wall time over the latency alone", cost.seconds / (_STEPS * _LATENCY), 0, "x"
    yield "1,024 relays: peak memory of all processes", cost.megabytes, 0, "MB"


def _run(relays: int, *server_flags: object) -> tuple[Cost, int]:
    with (
        tempfile.TemporaryDirectory() as folder,
        server("--latency", _LATENCY, *server_flags) as url,
    ):
        places = ("--input_path", write_dataset(Path(folder, "d.jsonl"), relays), "--results_folder", Path(folder, "r"))
        size = ("--num_round_trips", _STEPS // 2, "--num_workers", relays)
        cost = run_measured("run_relay.py", *places, *size, "--max_retries", 0, url=url)
        with urlopen(f"{url}/stats") as response:
            return cost, json.load(response)["peak_concurrency"]
