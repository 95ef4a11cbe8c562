"""Under a cap, all models finish the same environments."""

import time

import pytest

import docrelay
from docrelay.core.fences import write_files
from tests.support import captions, environment, read_rows, refusal, streamed, write_jsonl

REPLY = write_files({"doc.srt": captions()})
TABLE = "[{}]\nusd_per_million_input = 0\nusd_per_million_output = {}\nmax_tokens = 400\n"


@pytest.fixture
def run(dataset, results, tmp_path):
    """A reply of 100 tokens costs a cent from `cheap`, and ten from `dear`."""
    write_jsonl(dataset, [environment(f"e{n}") for n in range(8)])
    (tmp_path / "models.toml").write_text(TABLE.format("cheap", 100) + TABLE.format("dear", 1000))
    usual = {"input_path": dataset, "results_folder": results, "models_file": tmp_path / "models.toml"}
    return lambda **options: docrelay.run(["cheap", "dear"], **usual | {"num_round_trips": 2} | options)


def answer(request):
    if request["model"] == "dear":
        time.sleep(0.02)
    return streamed(REPLY, usage=(1, 100))


def finished(results, model):
    rows = [row["sample_id"] for row in read_rows(results) if row["model_name"] == model]
    return sorted({sample_id for sample_id in rows if rows.count(sample_id) == 4})


@pytest.mark.parametrize("workers", [1, 8])
def test_the_cheap_model_does_not_finish_alone(workers, serve, run, results):
    server = serve(answer)
    assert all("--max_usd" in pause.cause for pause in run(max_usd=2, num_workers=workers).paused)
    assert finished(results, "cheap") == finished(results, "dear") == ["e0", "e1", "e2"]
    assert not run(max_usd=4, num_workers=workers).paused
    assert len(server.requests) == 64


def test_a_model_that_cannot_answer_holds_up_no_other(serve, run, results):
    serve(lambda request: refusal(400) if request["model"] == "dear" else answer(request))
    assert {pause.model_name for pause in run(max_usd=1).paused} == {"dear"}
    assert len(finished(results, "cheap")) == 8


def test_a_dry_run_gives_the_total_and_what_fits(run):
    forecast = run(dry_run=True, max_usd=100)
    assert forecast.total.usd == pytest.approx(sum(estimate.usd for estimate in forecast.estimates))
    assert str(forecast).splitlines()[3].split()[:2] == ["total", "64"]
    assert "all of this fits" in forecast.notes
    assert "fits about 3 of the 8 environments" in run(dry_run=True, max_usd=0.4 + 3.5 * forecast.total.usd / 8).notes


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_seed_that_is_longer_than_the_output_limit_is_warned_of(dry_run, serve, run, dataset, caplog):
    serve(answer)
    write_jsonl(dataset, [environment("short"), environment("long", text=captions(60))])
    run(dry_run=dry_run, num_round_trips=1)
    assert "dear will be cut off on long: " in caplog.text
