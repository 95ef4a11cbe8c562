import json

import pytest

from docrelay.core.fences import write_files
from tests.support import environment, read_rows, refusal, write_jsonl

SEED = "The ferry left without her.\n\nShe walked.\n"


@pytest.fixture(autouse=True)
def story(dataset):
    write_jsonl(dataset, [environment(domain="fiction", name="doc.txt", text=SEED, target_length=7)])


def author_and_judge(judge_is_up):
    """The author writes a new story each time; the judge rates the seed 4 and the rest 3."""
    stories = iter(range(100))

    def answer(request):
        if request["model"] == "m":
            return write_files({"doc.txt": f"Story {next(stories)} has just seven words here."})
        rating = 4 if "ferry" in request["messages"][0]["content"] else 3
        return json.dumps({f"test{n}": rating for n in range(1, 15)}) if judge_is_up else refusal(500)

    return answer


def test_a_judges_outage_is_no_score_and_loses_no_reply_and_the_baseline_is_judged_once(serve, relay, results, cli):
    down = serve(author_and_judge(judge_is_up=False))
    assert (relay("--judge_model", "j", "--max_retries", 0).status, read_rows(results)) == (1, [])
    up = serve(author_and_judge(judge_is_up=True))
    assert relay("--judge_model", "j").status == 0
    assert [row["evaluation"]["score"] for row in read_rows(results)] == [pytest.approx(0.75)] * 4
    assert [request["model"] for request in down.requests + up.requests].count("m") == 4
    assert sum("ferry" in r["messages"][0]["content"] for r in up.requests if r["model"] == "j") == 1
    calls = len(up.requests)
    for name, flags in (("judged", ("--judge_model", "j")), ("unjudged", ())):
        assert cli("rescore", results, "--output", results.with_name(name), *flags).status == 0
        assert read_rows(results.with_name(name)) == read_rows(results)
    assert len(up.requests) == calls


def test_with_no_judge_a_model_is_not_called_and_a_control_gets_its_fidelity(serve, relay, results):
    server = serve([])
    assert "--judge_model" in relay("--model_names", "m", "control-perfect").err
    last = read_rows(results)[-1]["evaluation"]
    assert (server.requests, last["score"], last["score_source"]) == ([], 1, "fidelity")
