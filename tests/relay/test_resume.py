import json
import signal
import threading

import pytest

from docrelay.core.fences import write_files
from tests.support import captions, environment, read_rows, refusal, wait_until, write_jsonl

REPLY = write_files({"doc.srt": captions()})
FRAGILE = """
import os, pathlib, re, time
from dataclasses import replace
from domains.creative import subtitles

def parse(files, document):
    text, here = "".join(files.values()), pathlib.Path(__file__).parent
    if "RAISE" in text:
        raise KeyError("oops")
    if "DIE" in text:
        os._exit(9)
    if "HANG" in text:
        re.match("(a+)+$", "a" * 99 + "b")
    while "WAIT" in text and not (here / "go").exists():
        (here / "scoring").touch()
        time.sleep(0.02)
    subtitles.parse(files, document)

DOMAIN = replace(subtitles.DOMAIN, parse=parse)
"""


@pytest.fixture
def fragile(tmp_path, monkeypatch):
    """Another package that supplies the domain `fragile`, whose parser fails on cue."""
    site = tmp_path / "site"
    (site / "fragile-1.dist-info").mkdir(parents=True)
    (site / "fragile-1.dist-info" / "METADATA").write_text("Name: fragile\nVersion: 1\n")
    (site / "fragile-1.dist-info" / "entry_points.txt").write_text("[docrelay.domains]\nfragile = fragile:DOMAIN\n")
    (site / "fragile.py").write_text(FRAGILE)
    monkeypatch.setenv("PYTHONPATH", str(site))
    return site


def steps(results):
    return sorted(
        (row["sample_id"], row["model_name"], row["relay_index"], len(row["rid_chain"])) for row in read_rows(results)
    )


def complete(samples=("one", "two"), models=("m",), repeats=1, length=4):
    return [(s, m, r, k) for s in samples for m in models for r in range(repeats) for k in range(1, length + 1)]


def holding(serve, after):
    """A server that answers `after` requests, then holds the rest until it is told to go on."""
    allowance, go = threading.Semaphore(after), threading.Event()
    return serve(lambda _: REPLY if allowance.acquire(blocking=False) or go.wait(120) else refusal(500)), go


@pytest.mark.parametrize(("saved", "held"), [(4, 2), (7, 1)], ids=["halfway", "during the last step"])
def test_after_a_kill_no_saved_call_is_repeated(saved, held, serve, spawn_relay, relay, results):
    server, go = holding(serve, saved)
    process = spawn_relay()
    wait_until(lambda: len(server.requests) > saved and len(read_rows(results)) == saved)
    process.kill()
    process.wait()
    go.set()
    assert len(server.requests) <= saved + held
    server = serve(lambda _: REPLY)
    assert relay().status == 0
    assert (len(server.requests), steps(results)) == (8 - saved, complete())


def test_a_reply_that_was_being_scored_survives_a_kill(serve, spawn_relay, dataset, results, fragile):
    write_jsonl(dataset, [environment(domain="fragile")])
    server = serve([REPLY, write_files({"doc.srt": captions() + "WAIT"})])
    process = spawn_relay("--num_round_trips", 1)
    wait_until((fragile / "scoring").exists)
    process.kill()
    process.wait()
    (fragile / "go").touch()
    assert spawn_relay("--num_round_trips", 1).wait() == 0
    assert (len(server.requests), steps(results)) == (2, complete(["one"], length=2))
    assert list((results / "journal" / "pending").iterdir()) == []


def test_a_scorer_that_crashes_or_hangs_loses_no_reply_and_gives_no_score(
    serve, spawn_relay, dataset, results, fragile
):
    write_jsonl(dataset, [environment(name, domain="fragile") for name in ("RAISE", "DIE", "HANG", "sound")])

    def answer(request):
        name, task = request["messages"][0]["content"].split("#")[-2:]
        return write_files({"doc.srt": captions() + name * ("leave edit1" in task and name.isupper())})

    serve(answer)
    out, err = spawn_relay("--num_round_trips", 3, "--score_timeout", 4).communicate()
    failed = {row["sample_id"]: row for row in read_rows(results) if row["status"] != "ok"}
    assert len(read_rows(results)) == 24, err
    assert {name: row["status"] for name, row in failed.items()} == dict.fromkeys(
        ("RAISE", "DIE", "HANG"), "scorer_error"
    )
    assert all(name in row["raw_llm_response"] and "score" not in row["evaluation"] for name, row in failed.items())
    assert "ran out of its 4 s" in failed["HANG"]["evaluation"]["scorer_error"]
    assert out.split("\n")[1].split()[1:4] == ["100.0"] * 3
    assert "3 steps could not be scored" in out


def test_ctrl_c_saves_the_calls_in_flight_and_a_second_writer_is_refused(serve, spawn_relay, relay, results):
    server, go = holding(serve, 0)
    process = spawn_relay()
    wait_until(lambda: len(server.requests) == 2)
    second = relay()
    assert (second.status, "another run is writing" in second.err) == (2, True)
    process.send_signal(signal.SIGINT)
    assert any("Stopping" in line for line in process.stderr)
    go.set()
    assert (process.wait(), steps(results)) == (130, complete(length=1))
    assert relay().status == 0
    assert (len(server.requests), steps(results)) == (8, complete())


@pytest.mark.parametrize(("cut", "calls"), [(40, 9), (1, 8)], ids=["torn", "only the newline lost"])
def test_a_torn_last_line(cut, calls, serve, relay, results):
    server = serve(lambda _: REPLY)
    relay()
    path = results / "results_subtitles_m.jsonl"
    path.write_bytes(path.read_bytes()[:-cut])
    assert relay("--num_round_trips", 3).status == 0
    assert (len(server.requests), steps(results)) == (calls + 4, complete(length=6))


def test_a_run_can_be_extended_and_equals_one_made_at_once(relay, results, tmp_path):
    relay("--model_names", "control-lossy", "--sample_id", "one", "--num_round_trips", 1)
    whole = ("--model_names", "control-lossy", "control-perfect", "--num_round_trips", 4, "--num_samples", 2)
    assert relay(*whole).out == relay(*whole, "--results_folder", tmp_path / "at_once").out
    assert steps(results) == complete(models=("control-lossy", "control-perfect"), repeats=2, length=8)
    assert "done already" in relay(*whole).err


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        (("--seed", 5), "--seed was 0, now 5"),
        (("--temperature", 0), "m: temperature was 1.0, now 0.0"),
        (("--max_tokens", 9), "m: max_completion_tokens was 20000, now 9"),
        (("--repair", 1), "--repair was 0, now 1"),
        (("--single_edit",), "--single_edit was False, now True"),
        ((), "environment one has changed"),
    ],
)
def test_a_change_that_makes_rows_incomparable_is_refused(flags, difference, serve, relay, dataset):
    server = serve(lambda _: REPLY)
    relay()
    if not flags:
        write_jsonl(dataset, [environment(text=captions(7))])
    finished = relay("--num_round_trips", 3, *flags)
    assert (finished.status, difference in finished.err, len(server.requests)) == (2, True, 8)


def test_settings_that_never_gave_a_row_bind_nothing(serve, relay, results):
    serve(lambda request: refusal(400) if request["temperature"] != 1 else REPLY)
    assert relay("--temperature", 7).status == 1
    assert relay().status == 0


def test_runs_with_and_without_distractors_share_a_folder_and_stay_apart(relay, results, cli):
    relay("--model_names", "control-perfect")
    relay("--model_names", "control-perfect", "--skip_distractor")
    models = json.loads(cli("report", results, "--format", "json").out)["models"]
    assert set(models) == {"control-perfect [standard]", "control-perfect [no distractors]"}


def test_finished_relays_of_the_published_harness_count_as_done(serve, relay, results, cli):
    def chain(sample, length):
        for k in range(1, length + 1):
            yield {
                "sample_id": sample,
                "sample_type": "subtitles",
                "model_name": "m",
                "distractor_included": True,
                "round_trip_num": (k + 1) // 2,
                "round_trip_direction": "forward" if k % 2 else "backward",
                "rid_chain": [f"{sample}{n}" for n in range(k)],
                "evaluation": {} if k % 2 else {"score": 0.5},
            }

    results.mkdir()
    path = write_jsonl(results / "results_subtitles_m.jsonl", [*chain("one", 4), *chain("two", 3)])
    before, server = path.read_bytes(), serve(lambda _: REPLY)
    assert relay().status == 0
    assert len(server.requests) == 4
    assert path.read_bytes().startswith(before)
    assert json.loads(cli("report", results, "--format", "json").out)["models"]["m"]["rs"] == {"2": 75, "4": 75}


def test_a_folder_of_a_later_format_is_refused(relay, results):
    results.mkdir()
    write_jsonl(results / "results_subtitles_m.jsonl", [{"format_version": 99}])
    assert "upgrade" in relay("--model_names", "control-copy").err
