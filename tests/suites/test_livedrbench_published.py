"""Against results of the benchmark's own scorer. Set DOCRELAY_LIVEDRBENCH to a folder of them to run these.

It holds `cases.jsonl`, each case with its `row`, `preds`, `judge_calls` and `expected`; and one run, as `rows.jsonl`,
`predictions.json` and `expected.json`.
"""

import json
import os
from pathlib import Path

import pytest

from tests.suites.livedrbench_support import asked
from tests.support import read_rows, write_jsonl

PACK = Path(os.environ.get("DOCRELAY_LIVEDRBENCH", ""))
pytestmark = pytest.mark.skipif("DOCRELAY_LIVEDRBENCH" not in os.environ, reason="needs the scorer's results")
CASES = read_rows(PACK, "cases.jsonl") if "DOCRELAY_LIVEDRBENCH" in os.environ else []
METRICS = ("precision", "recall", "f1")


def replay(calls):
    def answer(request):
        question = asked(request)
        return next(
            call["reply"] for call in calls if all(call[key] == question[key] for key in ("kind", "gold", "pred"))
        )

    return answer


def score(cli, rows, predictions, tmp_path):
    flags = ["--predictions", predictions, "--output", tmp_path / "out.jsonl", "--judge_model", "j", "--max_retries", 0]
    ran = cli("suite", "livedrbench", "--input_path", rows, *flags)
    assert ran.status == 0, ran.err
    return read_rows(tmp_path, "out.jsonl"), ran.out


def has_gold_as_plain_text(case):
    entries = case["plain"]["ground_truths"][0] if case["row"]["category"].startswith("scifacts") else []
    return any(isinstance(value, str) for entry in entries for value in entry.values())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case(case, cli, serve, tmp_path):
    server = serve(replay(case["judge_calls"]))
    (tmp_path / "in.json").write_text(json.dumps([{"key": case["row"]["key"], "preds": case["preds"]}]))
    (found,), _ = score(cli, write_jsonl(tmp_path / "rows.jsonl", [case["row"]]), tmp_path / "in.json", tmp_path)
    assert len(server.requests) <= len(case["judge_calls"])
    if "aborts" in case["expected"]:
        assert found["reason"]
        assert all(0 <= found[name] <= 1 for name in METRICS)
    elif has_gold_as_plain_text(case):  # The one departure: that scorer gives 0 to the right answer.
        assert (case["expected"]["f1"], found["f1"]) == (0, 1)
        assert "read whole" in found["reason"]
    else:
        assert {name: found[name] for name in METRICS} == pytest.approx(case["expected"])


def test_a_run_with_a_task_missing(cli, serve, tmp_path):
    expected = json.loads((PACK / "expected.json").read_text())
    serve(
        replay([call for case in CASES if case["row"]["key"] < len(expected["rows"]) for call in case["judge_calls"]])
    )
    rows, printed = score(cli, PACK / "rows.jsonl", PACK / "predictions.json", tmp_path)
    for found, wanted in zip(rows, expected["rows"][:-1], strict=True):
        assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    lines = {line.split()[0]: line.split()[2:] for line in printed.splitlines()}
    for category, means in expected["aggregate"].items():
        assert lines[category] == [f"{means[name]:.3f}" for name in ("f1", "precision", "recall")]
