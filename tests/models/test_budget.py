import pytest

from docrelay.core.fences import write_files
from docrelay.models.budget import Budget
from tests.support import captions, environment, read_rows, streamed, write_jsonl

REPLY = write_files({"doc.srt": captions()})


@pytest.fixture
def priced(tmp_path):
    """A dollar for 1,000 tokens written, and replies of at most 1,000."""
    path = tmp_path / "models.toml"
    path.write_text("[m]\nusd_per_million_input = 0\nusd_per_million_output = 1000\nmax_tokens = 1000\n")
    return "--models_file", path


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
