import socket
import threading

import pytest

from docrelay.core.errors import Outage
from docrelay.core.fences import write_files
from docrelay.models.budget import Budget
from docrelay.models.client import ChatClient
from docrelay.models.messages import Message, Request
from docrelay.models.spec import ModelSpec
from tests.support import captions, environment, read_rows, streamed, wait_until, write_jsonl

REPLY = write_files({"doc.srt": captions()})


def test_spending_stays_within_the_cap_with_64_relays_in_flight(serve, relay, dataset, results, tmp_path):
    server = serve("--latency", 0.7, "--fault", "null_content:0.1")
    write_jsonl(dataset, [environment(f"e{n}") for n in range(64)])
    reply_tokens = len(REPLY) // 4
    (tmp_path / "m.toml").write_text("[m]\nusd_per_million_input = 0\nusd_per_million_output = 1e6\n")
    flags = ("--models_file", tmp_path / "m.toml", "--max_tokens", reply_tokens + 5, "--num_workers", 64)
    cap = 100 * reply_tokens
    finished = relay(*flags, "--max_usd", cap)
    assert finished.status == 1
    assert "--max_usd" in finished.err
    assert server.stats["peak_concurrency"] >= 50
    assert cap - 3 * reply_tokens < server.stats["completions"] * reply_tokens <= cap
    assert len(read_rows(results)) == server.stats["completions"]
    before = server.stats["requests"]
    assert relay(*flags, "--max_usd", cap).status == 1
    assert server.stats["requests"] == before
    assert relay(*flags, "--max_usd", 10 * cap).status == 0
    assert len(read_rows(results)) == server.stats["completions"] == 64 * 4


def test_spoiled_replies_count_against_the_cap(serve, relay, priced, results):
    server = serve(lambda _: streamed(None, usage=(10, 900)))
    assert relay(*priced, "--max_usd", 2, "--num_workers", 1).status == 1
    assert len(server.requests) == 2
    assert read_rows(results) == []


def test_a_request_whose_bill_never_came_stays_booked_at_its_most(tmp_path):
    budget = Budget(tmp_path / "spend.jsonl")
    budget.settle(budget.reserve("m", 5), 1.5)
    budget.reserve("m", 4)
    after_a_kill = Budget(tmp_path / "spend.jsonl")
    assert after_a_kill.spent == 1.5
    assert after_a_kill.unconfirmed == 4


def test_a_job_that_fits_its_cap_is_finished_after_a_kill(serve, spawn_relay, relay, priced, dataset, results):
    write_jsonl(dataset, [environment(f"e{n}") for n in range(5)])
    killed = threading.Event()
    server = serve(lambda _: killed.wait(120) and streamed(REPLY, usage=(1, 100)))
    flags = (*priced, "--max_usd", 5, "--num_workers", 5)
    process = spawn_relay(*flags)
    wait_until(lambda: len(server.requests) == 5)  # Their bookings fill the cap, and no bill has come.
    process.kill()
    process.wait()
    killed.set()
    finished = relay(*flags)
    assert finished.status == 0, finished.err
    assert (len(read_rows(results)), len(server.requests)) == (20, 25)


def test_killed_requests_that_cost_their_most_still_fill_the_cap(tmp_path):
    before = Budget(tmp_path / "spend.jsonl", cap=3)
    before.settle(before.reserve("m", 1), 1.0)
    before.reserve("m", 1)
    before.reserve("m", 1)
    with pytest.raises(Outage, match="--write_off_unconfirmed"):
        Budget(tmp_path / "spend.jsonl", cap=3).reserve("m", 1)


def test_unconfirmed_requests_are_named_as_the_cause_and_can_be_written_off(serve, relay, priced, results):
    server = serve(lambda _: streamed(REPLY, usage=None if len(server.requests) <= 2 else (1, 10)))
    flags = (*priced, "--max_usd", 2.5, "--num_workers", 1)
    assert "whose bill never came" in relay(*flags).err
    assert relay(*flags, "--write_off_unconfirmed", "--dry_run").status == 0
    assert "--write_off_unconfirmed" in relay(*flags).err
    assert len(server.requests) == 2
    assert relay(*flags, "--write_off_unconfirmed", "--num_round_trips", 1).status == 0
    assert relay(*flags).status == 0


def test_nothing_is_booked_for_a_request_that_never_left(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:  # It never answers the TLS handshake.
        url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        spec = ModelSpec(model="m", base_url=url, usd_per_million_input=1, usd_per_million_output=1)
        client = ChatClient(spec, timeout=0.1, max_retries=0, budget=Budget(tmp_path / "spend.jsonl", cap=1))
        with pytest.raises(Outage, match="cannot connect"):
            client.complete(Request((Message.user("Hello"),)))
    assert not (tmp_path / "spend.jsonl").exists()


def test_a_cap_with_an_unknown_price_is_refused(serve, relay):
    server = serve([])
    finished = relay("--max_usd", 1)
    assert finished.status == 2
    assert "usd_per_million_input" in finished.err
    assert server.requests == []


def test_a_dry_run_prices_what_is_left_and_makes_no_call(serve, relay, priced, results):
    def figures(*flags):
        lines = relay(*priced, "--dry_run", "--model_names", "m", "unpriced", *flags).out.replace(",", "").split("\n")
        assert lines[2].split()[-2:] == ["unknown", "unknown"]
        return [float(cell) for cell in lines[1].split()[1:]]

    calls, read, written, usd, at_the_limit = figures()
    assert not results.exists()
    assert calls == 8
    assert at_the_limit == 8
    assert len(REPLY) / 5 < written / 8 < read / 8
    assert usd == pytest.approx(written / 1000, abs=0.005)
    server = serve(lambda _: REPLY)
    relay(*priced)
    assert figures("--num_round_trips", 3)[0] == 4
    assert len(server.requests) == 8
