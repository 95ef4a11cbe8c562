"""A run that is told to stop, or that cannot save, pays for nothing more."""

import os
import signal
import threading

import pytest

import docrelay
from docrelay.core.disk import Appender
from docrelay.core.errors import WriteFailure
from docrelay.core.fences import write_files
from docrelay.core.stop import stoppable_pool
from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.results.folder import ResultsFolder
from tests.support import captions, environment, read_rows, streamed, wait_until, write_jsonl

REPLY = write_files({"doc.srt": captions()})
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def test_calls_that_wait_for_the_budget_do_not_start_after_a_stop(serve, priced, dataset, results):
    write_jsonl(dataset, [environment(f"e{n}") for n in range(6)])
    stop = threading.Event()

    def answer(_):
        wait_until(lambda: len(server.requests) >= 3)
        stop.wait(0.2)  # The other three relays are now waiting for room.
        stop.set()
        return streamed(REPLY, usage=(1, 1))

    server = serve(answer)
    settings = {"input_path": dataset, "results_folder": results, "models_file": priced[1], "num_round_trips": 1}
    docrelay.run("m", max_usd=3.5, num_workers=6, stop=stop, **settings)
    assert len(server.requests) == 3
    assert len(read_rows(results)) == 3
    assert len(read_rows(results / "journal", "spend.jsonl")) == 6


@posix_only
def test_a_closed_terminal_saves_the_calls_in_flight(serve, spawn_relay, results):
    go = threading.Event()
    server = serve(lambda _: go.wait(120) and REPLY)
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may run under nohup.
    process = spawn_relay()
    signal.signal(signal.SIGHUP, inherited)
    wait_until(lambda: len(server.requests) == 2)
    process.send_signal(signal.SIGHUP)
    assert any("Stopping" in line for line in process.stderr)
    process.send_signal(signal.SIGHUP)  # The shell and the kernel each send one.
    go.set()
    assert process.wait() == 130
    assert len(read_rows(results)) == 2


@pytest.mark.parametrize("place", ["journal/pending", "journal/spend.jsonl", "results_subtitles_m.jsonl"])
def test_a_failed_write_stops_the_run_and_loses_no_reply(place, serve, relay, priced, dataset, results):
    path, aside = results / place, results / "aside"

    def answer(_):
        if len(server.requests) == 2:
            path.rename(aside)
            path.symlink_to(results / "no" / "such" / "place")
        return REPLY

    server = serve(answer)
    settings = {"input_path": dataset, "results_folder": results, "models_file": priced[1], "num_round_trips": 2}
    paused = docrelay.run("m", num_workers=1, **settings).paused
    assert [pause.cause.startswith(f"cannot write {path}") for pause in paused] == [True, True]
    assert len(server.requests) == 2
    path.unlink()
    aside.rename(path)
    assert relay(*priced).status == 0
    assert len(server.requests) == len(read_rows(results)) == 8


def test_a_verdict_that_cannot_be_kept_is_used_and_is_the_last(serve, results):
    server = serve(lambda _: '{"score": 4}')
    with Services(ServiceOptions(judge_model="j"), ResultsFolder(results)) as services:  # The folder is not there.
        assert services.judge.ask("first", bool) == {"score": 4}
        with pytest.raises(docrelay.Outage):
            services.judge.ask("second", bool)
    assert len(server.requests) == 1


@posix_only
def test_a_write_that_is_cut_short_leaves_no_half_line(tmp_path):
    import resource

    path, usual = tmp_path / "rows.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    Appender(path).append({"n": 1})
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        with pytest.raises(WriteFailure, match=r"rows\.jsonl: File too large"):
            Appender(path).append({"text": "x" * 200})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert path.read_text() == '{"n":1}\n'


def test_an_interrupted_pool_starts_none_of_its_queue():
    stopping, started = threading.Event(), []

    def job(number):
        started.append(number)
        stopping.wait(120)

    def interrupt():
        with stoppable_pool(2, stopping) as pool:
            for number in range(10):
                pool.submit(job, number)
            wait_until(lambda: len(started) == 2)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupt()
    assert len(started) == 2
