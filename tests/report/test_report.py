"""Each metric against an example small enough to work out in the test."""

import csv
import io
import json
import shutil
import subprocess
import sys
from math import sqrt

import pytest
from pytest import approx

import docrelay
from docrelay.core.fences import write_files
from docrelay.report.formats import records
from docrelay.report.tables.reconstruction import band
from tests.support import captions, environment, read_rows, refusal, write_jsonl


def chain(sample, *evaluations, model="m", domain="subtitles", tag="", edits="1234567890", **keys):
    """A relay as the published harness writes it. A number stands for an evaluation with that score."""
    ids = [f"{model}{sample}{tag}-{k}" for k in range(2 * len(evaluations))]
    for place, response_id in enumerate(ids):
        back, found = place % 2, evaluations[place // 2]
        yield {
            "sample_id": sample,
            "sample_type": domain,
            "model_name": model,
            "response_id": response_id,
            "rid_chain": ids[: place + 1],
            "round_trip_num": place // 2 + 1,
            "round_trip_direction": "backward" if back else "forward",
            "target_state_id": "basic_state" if back else f"edit{edits[place // 2]}",
            "evaluation": (found if isinstance(found, dict) else {"score": found}) if back else {},
            **keys,
        }


@pytest.fixture
def publish(results):
    def write(*chains):
        results.mkdir(exist_ok=True)
        write_jsonl(results / "results_x_m.jsonl", [row for rows in chains for row in rows])
        return results

    return write


def pick(frame, *columns):
    return [tuple(row[column] for column in columns) for row in records(frame)]


def test_rs_counts_errors_as_0_and_leaves_out_orphans(publish):
    folder = publish(
        chain("a", 0.1, tag="orphan"),
        chain("a", 1, 0.9),
        chain("b", 0.8, {"error": "context_mismatch"}),
        chain("c", 0.6, 0.6, domain="chess"),
        chain("never finished", 1),
    )
    found = docrelay.tables(folder)
    assert pick(found["curves"], "rs", "domain_mean", "relays", "missing", "missing_as_0") == [
        approx(((100 + 80 + 60) / 3, (90 + 60) / 2, 3, 1, 240 / 4)),
        approx(((90 + 0 + 60) / 3, (45 + 60) / 2, 3, 1, 150 / 4)),
    ]
    assert pick(found["endings"], "ok", "model_error", "no_row", "missing_relays", "orphans") == [(11, 1, 4, 1, 2)]
    assert pick(found["ranking"], "rank", "reason") == [(None, "incomplete: 1 missing")]
    assert pick(found["categories"], "category", "rs")[:2] == [("creative", 45), ("everyday", 60)]
    assert pick(docrelay.tables(folder, k=2)["ranking"], "k", "rs") == [(2, 80)]


def test_the_bootstrap_draws_environments_and_not_relays(publish):
    # Two environments can be drawn as aa, ab or bb, and the ends have a chance of 1 in 4 each.
    repeats = [chain(sample, score, tag=tag) for sample, score in (("a", 0.2), ("b", 0.8)) for tag in "123456789"]
    assert pick(docrelay.tables(publish(*repeats))["curves"], "low", "high") == [(20, 80)]
    # A hundred environments, half 0 and half 100, have a standard error of 5.
    folder = publish(*(chain(f"s{n}", n % 2) for n in range(100)))
    ends = pick(docrelay.tables(folder)["curves"], "low", "high")
    assert ends == [approx((50 - 1.96 * 5, 50 + 1.96 * 5), abs=1.3)]
    assert ends == pick(docrelay.tables(folder)["curves"], "low", "high")
    assert pick(docrelay.tables(publish(chain("a", 1)))["curves"], "low") == [(None,)]


def test_bands_and_readiness(publish):
    edges = {
        98: "98-100",
        97.99: "95-98",
        95: "95-98",
        90: "90-95",
        80.01: "80-90",
        80: "70-80",
        55: "55-70",
        0: "0-55",
    }
    assert {score: band(score) for score in edges} == edges
    ends = {"chess": 0.98, "json": 0.9, "latex": 0.8}
    folder = publish(*(chain(domain, *[end] * 10, domain=domain) for domain, end in ends.items()))
    found = docrelay.tables(folder)
    assert found["domains"]["verdict"].tolist() == ["ready", "", "catastrophic"]
    assert pick(found["readiness"], "98-100", "95-98", "90-95", "70-80") == [(1, 0, 1, 1)]
    assert "ready" not in docrelay.tables(folder, k=18)["domains"]["verdict"].tolist()


def test_critical_failures(publish):
    # Drops: 10 and 10 (the first from 100), then a rise; 5, 5 and 40; none.
    found = docrelay.tables(publish(chain("a", 0.9, 0.8, 0.85), chain("b", 0.95, 0.9, 0.5), chain("c", 1, 1, 1)))
    assert found["curves"]["critical_so_far"].tolist() == approx([100 / 3, 100 / 3, 200 / 3])
    figures = pick(found["critical"], "relays_hit", "critical_drops", "all_drops", "share_of_drops", "share_of_points")
    assert figures == [approx((200 / 3, 3, 5, 60, 100 * 60 / 70))]


def test_deletion_and_corruption_sum_to_the_loss(publish):
    evaluations = [
        {"score": 0.5, "ref_entry_count": 10, "gen_entry_count": 8},  # 20 deleted, 30 corrupted
        {"score": 0.9, "ref_a_count": 4, "gen_a_count": 1, "ref_b_count": 6, "gen_b_count": 4},  # capped at 10
        {"score": 0.6, "seed_records": 10, "candidate_records": 15},  # 40 corrupted
        {"error": "context_mismatch"},  # 100 deleted
        {"score": 0.75},  # 25 with no counts
    ]
    found = docrelay.tables(publish(*(chain(f"s{n}", each) for n, each in enumerate(evaluations))))
    assert pick(found["loss"], "loss", "deletion", "corruption", "unsplit") == [approx((45, 130 / 5, 70 / 5, 25 / 5))]


def test_difficulty_by_operation_and_by_edit(publish, dataset, cli):
    row = environment("one")
    row["states"][2]["semantic_operations"] = ["referencing"]
    write_jsonl(dataset, [row])
    folder = publish(chain("one", 1, 0.6, 0.6, 0.2, edits="1212"))
    found = docrelay.tables(folder, input_path=dataset)
    # Scores 100, 60, 60, 20 against tags 0, 1, 0, 1: a covariance of -10 over deviations of 0.5 and sqrt(800).
    columns = ("operation", "score_with", "correlation", "mean_drop", "drop_correlation")
    assert pick(found["operations"], *columns)[0] == approx(("referencing", 40, -10 / (0.5 * sqrt(800)), 40, 1))
    assert pick(found["edits"], "edit", "score", "mean_drop", "critical") == [("edit2", 40, 40, 2), ("edit1", 80, 0, 0)]
    assert "only --input_path can give their tags" in cli("report", folder).out


def test_a_price_of_0_with_tokens_spent_is_unknown(publish):
    folder = publish(
        chain("a", 1, model="priced", total_tokens=100, total_usd=0.25, llm_latency=900),
        chain("a", 1, model="unpriced", total_tokens=100, total_usd=0, llm_latency=9),
    )
    assert pick(
        docrelay.tables(folder)["cost"], "total_tokens", "usd", "unpriced_steps", "median_seconds", "hours"
    ) == [
        (200, 0.5, 0, 900, 0.5),
        (200, None, 2, 9, 0.005),
    ]


def test_fidelity_shortcuts_and_lenient_readings_of_a_real_run(serve, relay, results):
    # Of six cues, one is changed and two are lost: 3 intact of the seed's 6 and of the result's 4.
    worn = captions(4).replace("line 1:", "line 9:")
    serve([write_files({"doc.srt": captions()}), f"```srt\n{worn}```"])
    assert "Lenient readings: 1." in relay("--sample_id", "one", "--num_round_trips", 1).out
    found = docrelay.tables(results)
    assert pick(found["fidelity"], "fidelity", "precision", "recall", "f1") == [approx((50, 75, 50, 60))]
    assert pick(found["ranking"], "rank", "no_shortcuts") == [(1, 0)]
    assert pick(found["endings"], "shortcuts", "lenient") == [(1, 1)]


def test_only_complete_real_runs_of_one_signature_are_ranked(publish, cli):
    folder = publish(
        chain("a", 0.5, model="second"),
        chain("a", 0.7, model="first"),
        chain("a", 1, model="control", simulated=True),
        chain("a", 1, model="plain", distractor_included=False),
        chain("a", 1, 1, model="longer"),
        chain("b", 1, model="elsewhere"),
        chain("a", {"score": 1, "score_source": "fidelity"}, model="unjudged"),
    )
    models = json.loads(cli("report", folder, "--format", "json").out)["models"]
    assert {name: model["rank"] or model["not_ranked_because"] for name, model in models.items()} == {
        "first": 1,
        "second": 2,
        "control": "simulated",
        "plain": "no other run shares its protocol",
        "longer": "no other run shares its length",
        "elsewhere": "no other run shares its dataset",
        "unjudged": "no other run shares its scorer",
    }
    out = cli("report", folder).out
    assert out.count("control") == out.count("control (simulated)") > 10
    assert "scored by fidelity, for want of a judge or tests: 1." in out


def test_the_ledger_and_the_audit(relay, results, cli):
    relay("--model_names", "control-perfect")
    ledger = [{"ticket": "a", "model": "judge", "at_most": 3}, {"ticket": "a", "usd": 2}]
    write_jsonl(results / "journal" / "spend.jsonl", [*ledger, {"ticket": "b", "model": "judge", "at_most": 5}])
    ids = [row["response_id"] for row in read_rows(results)]
    said = [(ids[0], "partly"), (ids[0], "fully"), (ids[1], "not at all"), ("another folder's", "fully")]
    (results / "audit").mkdir()
    rows = [{"response_id": step, "judge_model": "judge", "verdict": verdict} for step, verdict in said]
    write_jsonl(results / "audit" / "verdicts.jsonl", rows)
    found, out = docrelay.tables(results), cli("report", results).out
    assert pick(found["spending"], "requests", "billed_usd", "unconfirmed_usd") == [(2, 2, 5)]
    assert pick(found["audit"], "steps", "fully", "partly", "not_at_all", "percent_fully") == [(2, 1, 0, 1, 50)]
    assert "$2.0000 of this is in no row" in out
    assert "(model-labelled)" in out


def test_a_run_with_no_row_yet_is_reported_as_missing(serve, relay, results, cli):
    serve(lambda _: refusal(401))
    relay()
    assert "incomplete: 2 missing" in cli("report", results).out
    model = json.loads(cli("report", results, "--format", "json").out, parse_constant=pytest.fail)["models"]["m"]
    assert model["rs"] == {}
    assert model["missing"] == 2
    assert model["rank"] is None
    assert cli("view", results).status == 0


def test_trials_of_single_edits_from_either_harness(cli, dataset, results, tmp_path):
    models = ("control-perfect", "control-empty")
    cli("single", "--input_path", dataset, "--output_folder", results, "--num_runs", 2, "--model_names", *models)
    ours = ("relay_id", "relay_index", "rid_chain", "round_trip_num", "round_trip_direction", "format_version")
    (published := tmp_path / "published").mkdir()
    write_jsonl(published / "one_m.jsonl", [{k: v for k, v in r.items() if k not in ours} for r in read_rows(results)])
    for folder in (results, published):
        found = docrelay.tables(folder)
        assert pick(found["ranking"], "k", "rs", "relays") == [(2, 100, 12), (2, 0, 12)]
        assert "protocol:each edit alone" in found["ranking"]["signature"][0]
        overall = json.loads(cli("compare", folder, *models, "--format", "json").out)["tables"]["overall"]["rows"][0]
        assert overall["difference"] == 100
        assert overall["pairs"] == 12
        assert overall["simulated"]


def test_names_stay_text_in_every_format(publish, cli, tmp_path):
    name = "=SUM(A1)|<b>_&%\\input{x}\r\x1b[2J"
    folder = publish(chain("-a", 0.5, 0.75, model=name))
    assert cli("report", folder, "--format", "csv", "--output", tmp_path / "csv").status == 0
    with (tmp_path / "csv" / "edits.csv").open(newline="") as stream:
        row = list(csv.DictReader(stream))[-1]
    assert row["model"] == f"'{name}"
    assert row["sample_id"] == "'-a"
    assert row["mean_drop"] == "-25.0"
    assert row["signature"].startswith("dataset:")
    curves = csv.DictReader(io.StringIO(cli("report", folder, "--format", "csv").out))
    assert [row["rs"] for row in curves] == ["50.0", "75.0"]
    assert r"=SUM(A1)\|\<b\>\_\&%\\input{x}" in cli("report", folder, "--format", "markdown").out
    latex = cli("report", folder, "--format", "latex").out
    assert r"\_\&\%\textbackslash{}input\{x\}" in latex
    assert "\\input" not in latex
    assert "\x1b" not in cli("report", folder).out


def test_compare_pairs_relays_so_that_a_steady_gap_is_sure(publish, cli):
    scores = {"a": 0.1, "b": 0.5, "c": 0.8}
    domains = {"a": "json", "b": "json", "c": "chess"}
    folder = publish(
        *(chain(sample, score + 0.1, model="new", domain=domains[sample]) for sample, score in scores.items()),
        *(chain(sample, score, model="old", domain=domains[sample]) for sample, score in scores.items()),
        chain("unshared", 0, model="new"),
    )
    tables = json.loads(cli("compare", folder, "new", "old", "--format", "json").out)["tables"]
    overall = tables["overall"]["rows"][0]
    assert [overall[key] for key in ("difference", "low", "high", "pairs")] == approx([10, 10, 10, 3])
    assert [(row["domain"], row["A"], row["low"]) for row in tables["domains"]["rows"]] == [
        ("chess", 90, None),
        ("json", 40, 10),
    ]
    out = cli("compare", folder, "old", "new").out
    assert "B kept more" in out
    assert "for want of a partner: 1." in out
    text = cli("compare", folder, "old", "new", "--format", "csv").out
    assert [row["domain"] for row in csv.DictReader(io.StringIO(text))] == ["(all)", "chess", "json"]


def test_compare_across_folders_leaves_out_an_environment_that_changed(relay, dataset, results, tmp_path, cli):
    relay("--model_names", "control-perfect")
    write_jsonl(dataset, [environment("one"), environment("two", text=captions(9))])
    relay("--model_names", "control-empty", "--results_folder", tmp_path / "later")
    out = cli("compare", results, tmp_path / "later", "control-perfect", "control-empty").out
    assert "for want of a partner: 2." in out
    assert "The signatures differ" in out
    shutil.copytree(results, tmp_path / "copy")
    assert "ran more than once" in cli("compare", results, tmp_path / "copy", "control-perfect", "x").err


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (("report", "--tables", "edit"), "did you mean edits"),
        (("report", "--k", 3), "an even number of steps from 2 to 2"),
        (("report", "--format", "csv", "--tables", "cost", "loss"), "holds one table"),
        (("report", "nowhere"), "not a results folder"),
        (("compare", "m", "othr"), "did you mean other"),
        (("compare", "m", "other"), "no environment in common"),
    ],
)
def test_bad_input_gets_a_clear_error(publish, cli, arguments, hint):
    finished = cli(arguments[0], publish(chain("a", 1), chain("b", 1, model="other")), *arguments[1:])
    assert finished.status == 2
    assert hint in finished.err


def test_the_headline_needs_no_pandas():
    check = "import sys, docrelay.report.headline; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
