"""Hundreds of relays in flight against a slow server, each of its own 100-cue subtitle file."""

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
    yield from _adaptive()
    yield from _fixed()


def _adaptive() -> Iterator[Figure]:
    """With no `--num_workers` and no retries. A paused relay fails the benchmark."""
    cost = _run(234, steps=20, latency=2, adaptive=True)[0]
    yield "234 relays of 20 steps, adaptive: wall time over the latency alone", cost.seconds / (20 * 2), 1.5, "x"
    for retry_after, header in ((1, "with"), (0, "without")):
        stats = _run(64, "--admit", 8, "--retry-after", retry_after, latency=0.5, adaptive=True)[1]
        refused = 100 * (1 - stats["completions"] / stats["requests"])
        yield f"A server that admits 8, {header} Retry-After: requests refused, no relay paused", refused, 0, "%"
    stats = _run(100, "--slots", 8, latency=0.5, adaptive=True)[1]
    yield (
        "A server that serves 8 and queues the rest: requests in flight, settled",
        stats["settled_concurrency"],
        40,
        "",
    )


def _fixed() -> Iterator[Figure]:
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
    cost, stats = _run(1024)
    yield "1,024 relays: those in flight at the peak", stats["peak_concurrency"], 0, ""
    yield "1,024 relays: wall time over the latency alone", cost.seconds / (_STEPS * _LATENCY), 0, "x"
    yield "1,024 relays: CPU a step", 1000 * cost.cpu_seconds / (1024 * _STEPS), 0, "ms"
    yield "1,024 relays: peak memory of all processes", cost.megabytes, 0, "MB"


def _run(
    relays: int, *server_flags: object, steps: int = _STEPS, latency: float = _LATENCY, adaptive: bool = False
) -> tuple[Cost, dict[str, float]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        server("--latency", latency, *server_flags) as url,
    ):
        places = ("--input_path", write_dataset(Path(folder, "d.jsonl"), relays), "--results_folder", Path(folder, "r"))
        workers = () if adaptive else ("--num_workers", relays)
        size = ("--num_round_trips", steps // 2, *workers)
        cost = run_measured("run_relay.py", *places, *size, "--max_retries", 0, url=url)
        with urlopen(f"{url}/stats") as response:
            return cost, json.load(response)
