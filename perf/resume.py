"""How long a finished run of 14,000 steps takes to say that it is done."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from perf import Figure
from perf.workload import run_measured, server, write_dataset


def measure() -> Iterator[Figure]:
    """Three models over 234 environments, as a full public run has, with replies of about 12,000 characters."""
    with tempfile.TemporaryDirectory() as folder, server("--drop-blocks", 0.005) as url:
        dataset = write_dataset(Path(folder, "d.jsonl"), 234, cues=160)
        command = (
            "run_relay.py",
            "--input_path",
            dataset,
            "--results_folder",
            Path(folder, "r"),
            "--model_names",
            *"abc",
        )
        run_measured(*command, url=url)
        yield (
            "Resuming a finished run of 14,040 steps, to its RS@k table",
            run_measured(*command, url=url).seconds,
            5,
            "s",
        )
