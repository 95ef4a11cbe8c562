import json
import threading

import pytest

import docrelay
from docrelay.core.fences import write_files
from docrelay.models.budget import Budget
from tests.fake_batches import BatchServer, error, errored, succeeded
from tests.support import Raw, captions, environment, read_rows, write_jsonl

REPLY = write_files({"doc.srt": captions()})
# In a batch, a reply costs $0.05 and is booked at $0.50.
TABLE = """[{name}]
base_url = "{url}"
api = "{api}"
usd_per_million_input = 0
usd_per_million_output = 1000
max_tokens = 1000
"""


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr("docrelay.models.batch.tracking._SECONDS_TO_APPEAR", 0.05)
    monkeypatch.setattr("docrelay.models.batch.tracking._LONGEST_WAIT", 0.02)
    server = BatchServer(lambda _: succeeded(REPLY))
    (tmp_path / "models.toml").write_text(TABLE.format(name="m", url=server.root, api="messages"))
    yield server
    server.close()


@pytest.fixture
def run(server, dataset, results, tmp_path):
    usual = {"input_path": dataset, "results_folder": results, "models_file": tmp_path / "models.toml"}
    return lambda names="m", **options: docrelay.run(names, **usual | {"batch": True, "num_round_trips": 1} | options)


def ledger(results):
    budget = Budget(results / "journal" / "spend.jsonl")
    return round(budget.spent, 6), budget.unconfirmed


def stopped_with_a_batch_out(server, run):
    stop = threading.Event()
    server.is_held, server.on = True, lambda moment: stop.set() if moment == "polled" else None
    assert [pause.cause for pause in run(stop=stop).paused] == ["interrupted"] * 2
    server.is_held, server.on = False, lambda moment: None


def test_all_relays_go_in_waves_at_half_the_price(server, run, results, caplog):
    caplog.set_level("INFO", "docrelay")
    assert run(dry_run=True).total.usd == pytest.approx(run(dry_run=True, batch=False).total.usd / 2)
    assert not run(num_samples=3, num_workers=2).paused
    assert server.sizes == [6, 6]  # The repeats ask the very same, and each is answered apart.
    rows = read_rows(results)
    assert [(row["status"], row["total_usd"], round(row["llm_latency"], -2)) for row in rows] == [
        ("ok", 0.05, 600)
    ] * 12
    assert ledger(results) == (0.6, 0)
    assert not list((results / "journal" / "batches").rglob("*.jsonl"))
    assert "a batch of 6 requests is sent" in caplog.text


def test_kills_before_during_and_after_submission_bill_each_request_once(server, spawn_relay, relay, results, tmp_path):
    flags = ("--batch", "--models_file", tmp_path / "models.toml", "--max_usd", 1.5)

    def run_until(fatal):
        def on(moment):
            if moment == fatal:
                process.kill()
                process.wait()
                return error(500, "api_error")
            return None

        server.on = on
        process = spawn_relay(*flags)
        assert process.wait() != 0
        server.on = lambda moment: None

    run_until("creating")  # The intent is written, and the batch is not made.
    assert server.sizes == []
    (intent,) = (results / "journal" / "batches").glob("*.jsonl")
    intent.write_text(json.dumps(json.loads(intent.read_text()) | {"sent_at": 0}))  # Long ago, to spare the wait.
    run_until("created")  # The batch is made, and its id never arrives.
    assert server.sizes == [2]
    server.batches["another"] = {"theirs-0": errored("api_error"), "theirs-1": errored("api_error")}
    run_until("polled")  # The id is known, and the results are not.
    finished = relay(*flags)
    assert finished.status == 0, finished.err
    assert server.billed == len(read_rows(results)) == 8
    assert ledger(results) == (0.4, 0)


@pytest.mark.parametrize(
    ("moment", "status"), [("creating", 529), ("creating", 500), ("created", 502), ("fetched", 503)]
)
def test_a_failure_on_the_way_sends_nothing_twice(moment, status, server, run, results):
    failures = [error(status, "api_error")]
    server.on = lambda now: failures.pop() if now == moment and failures else None
    assert not run().paused
    assert (server.sizes, ledger(results)) == ([2, 2], (0.2, 0))


def test_results_that_stop_short_are_fetched_again(server, run):
    failures = [Raw(b"")]
    server.on = lambda now: failures.pop() if now == "fetched" and failures else None
    assert not run().paused
    assert server.sizes == [2, 2]


@pytest.mark.parametrize(("status", "tries"), [(401, 1), (413, 1), (429, 3)])
def test_a_refused_batch_pauses_its_relays_and_books_nothing(status, tries, server, run, results):
    server.on = lambda _: error(status, "some_error", "Not so.")
    assert all(f"HTTP {status}: Not so." in pause.cause for pause in run(max_retries=2).paused)
    assert (len(server.requests), read_rows(results), ledger(results)) == (tries, [], (0, 0))


@pytest.mark.parametrize("failure", [errored("overloaded_error"), {"type": "expired"}, None])
def test_a_request_that_failed_joins_the_next_wave_until_its_retries_are_used_up(failure, server, run, results):
    server.answer = lambda params: failure if "#one#" in str(params) else succeeded(REPLY)
    assert [pause.sample_id for pause in run(max_retries=2).paused] == ["one"]
    assert server.sizes == [2, 2, 1]
    server.answer = lambda _: succeeded(REPLY)
    assert not run().paused
    assert ledger(results) == (0.2, 0)


@pytest.mark.parametrize("failure", [errored("invalid_request_error"), {"type": "canceled"}])
def test_a_bad_or_cancelled_request_is_not_sent_again(failure, server, run, results):
    server.answer = lambda _: failure
    assert len(run().paused) == 2
    assert (server.sizes, read_rows(results)) == ([2], [])


def test_a_tight_cap_makes_smaller_waves_and_then_ends_the_run(server, run, dataset, results):
    write_jsonl(dataset, [environment(f"e{n}") for n in range(8)])
    paused = run(max_usd=1.02).paused
    assert {pause.cause for pause in paused} == {"the next call could pass --max_usd 1.02; raise it to go on"}
    assert server.sizes == [2] + [1] * 9
    assert not run(max_usd=5).paused
    assert server.billed == len(read_rows(results)) == 16


def test_a_batched_and_a_direct_model_share_a_tight_cap_evenly(server, serve, run, dataset, results, tmp_path):
    write_jsonl(dataset, [environment(f"e{n}") for n in range(6)])
    with (tmp_path / "models.toml").open("a") as tables:
        tables.write(TABLE.format(name="direct", url=serve(lambda _: REPLY).url, api="chat_completions"))
    assert run(["m", "direct"], max_usd=1.57).paused
    finished = {"m": set(), "direct": set()}
    for row in read_rows(results):
        if row["round_trip_direction"] == "backward":
            finished[row["model_name"]].add(row["sample_id"])
    assert finished["m"] == finished["direct"] >= {"e0", "e1"}


def test_a_batch_is_collected_under_a_lower_cap_and_without_the_flag(server, run, results):
    stopped_with_a_batch_out(server, run)
    assert "up to $1.00 in batches" in run(dry_run=True, write_off_unconfirmed=True).notes
    with pytest.raises(docrelay.InputError, match="reasoning_effort"):
        run(reasoning_effort="low")
    assert len(run(batch=False, max_usd=0.2).paused) == 2
    assert (server.sizes, len(read_rows(results)), ledger(results)) == ([2], 2, (0.1, 0))


def test_a_batch_that_cannot_be_found_is_given_up_only_once_it_has_expired(server, run, results):
    stopped_with_a_batch_out(server, run)
    server.batches.clear()
    (record,) = (results / "journal" / "batches").glob("*.jsonl")
    assert str(record) in run().paused[0].cause
    record.write_text(json.dumps(json.loads(record.read_text()) | {"sent_at": 0}))
    assert not run().paused
    assert ledger(results) == (0.2, 1.0)


def test_a_run_with_no_model_that_can_be_batched_is_refused(server, run):
    with pytest.raises(docrelay.InputError, match="--service_tier flex"):
        run("agentic-m", dry_run=True)
