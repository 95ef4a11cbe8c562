import json
import os
import socket
import subprocess
import sys
import threading

import pytest

from docrelay import parse_reply
from docrelay.core.fences import write_files
from tests.support import captions, environment, read_rows, wait_until, write_jsonl

pytest.importorskip("distributed")


@pytest.fixture
def dask(tmp_path):
    processes = []

    def start(*arguments, **variables):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", tmp_path / "scheduler.json"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(subprocess.Popen(command, env=os.environ | variables, cwd=tmp_path, **quiet))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def scores(folder):
    return sorted(
        (row["sample_id"], len(row["rid_chain"]), row["evaluation"].get("score")) for row in read_rows(folder)
    )


def test_a_worker_dies_halfway_and_the_scores_are_those_of_a_local_run(
    dask, serve, relay, dataset, results, tmp_path, monkeypatch
):
    write_jsonl(dataset, [environment(f"e{n}", text=captions(20 + n)) for n in range(6)])
    workers, joined = {}, threading.Event()

    def drop_the_last_cue(request):
        keys = {headers["Authorization"].split()[1] for headers in server.headers}
        if not workers or workers.keys() <= keys:
            joined.set()
        joined.wait(20)
        if workers and len(server.requests) >= 18:
            workers["first-key"].kill()
        text = parse_reply(request["messages"][0]["content"])["doc.srt"]
        return write_files({"doc.srt": text[: text.rindex("\n\n") + 1]})

    server = serve(drop_the_last_cue)
    assert relay("--num_round_trips", 3, "--results_folder", tmp_path / "local").status == 0
    server, joined = serve(drop_the_last_cue), threading.Event()
    monkeypatch.delenv("OPENAI_API_KEY")
    dask("scheduler", "--port", "0")
    for key in ("first-key", "second-key"):
        workers[key] = dask("worker", "--nthreads", "3", "--no-nanny", OPENAI_API_KEY=key)
    wait_until(
        lambda: (tmp_path / "scheduler.json").exists() and (tmp_path / "scheduler.json").read_text().endswith("}")
    )
    address = json.loads((tmp_path / "scheduler.json").read_text())["address"]
    finished = relay("--num_round_trips", 3, "--num_workers", 6, "--scheduler", address)
    assert finished.status == 0, finished.err
    assert workers["first-key"].poll() is not None
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer first-key", "Bearer second-key"}
    assert scores(results) == scores(tmp_path / "local")
    assert len(scores(results)) == 36


def test_a_scheduler_that_is_not_there_is_a_clear_error(relay):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "127.0.0.1"):
            finished = relay("--model_names", "control-copy", "--scheduler", address)
            assert (finished.status, "no Dask scheduler answers" in finished.err) == (2, True)
