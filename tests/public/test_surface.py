"""Programs that were written against a release keep working: no line of the .txt files here may stop being true.

DOCRELAY_PIN=1 adds the lines of a new flag, name or key. It never takes one away.
"""

import json
import os
from pathlib import Path

import docrelay
from tests.pictures import picture_environment
from tests.public import surface
from tests.support import captions, environment, read_rows, write_jsonl
from tests.targets import parcels


def assert_pinned(name, lines):
    path, current = Path(__file__).with_name(f"{name}.txt"), set(lines)
    pinned = set(path.read_text(encoding="utf-8").splitlines())
    if os.environ.get("DOCRELAY_PIN"):
        pinned |= current
        path.write_text("".join(f"{line}\n" for line in sorted(pinned)), encoding="utf-8")
    assert sorted(pinned - current) == [], "these promises are broken"
    assert sorted(current - pinned) == [], "these are new: list them in docs/reference.md, and set DOCRELAY_PIN=1"


def test_flags_and_their_defaults():
    assert_pinned("flags", surface.flag_lines())


def test_names_and_signatures():
    assert_pinned("python", surface.python_lines())


def test_keys_of_json_and_csv(serve, cli, relay, dataset, results, tmp_path):
    def answer(request):
        if request["model"] == "judge":
            return json.dumps({"verdict": "fully", "reason": "It was done."})
        return f"```doc.srt\n{captions(5).replace('ferry', 'fairy')}```" if request["model"] == "m" else "No."

    serve(answer)
    (models := tmp_path / "models.toml").write_text("[m]\nusd_per_million_input = 1\nusd_per_million_output = 2\n")
    write_jsonl(dataset, [environment("one"), environment("two")])
    assert relay("--model_names", "m", "silent", "control-lossy", "--models_file", models).status == 0
    assert cli("audit", results, "--judge_model", "judge", "--num_steps", 1).status == 0
    lines = surface.json_lines("report", cli("report", results, "--format", "json").out)
    lines |= surface.json_lines("report", cli("report", results, "--format", "json", "--tables", "steps").out)
    cli("report", results, "--format", "csv", "--output", tmp_path / "csv")
    for path in (tmp_path / "csv").iterdir():
        lines |= surface.csv_lines(f"report's {path.name}", path.read_text(encoding="utf-8"))
    pair = ("compare", results, "m", "control-lossy", "--format")
    lines |= surface.json_lines("compare", cli(*pair, "json").out)
    lines |= surface.csv_lines("compare's csv", cli(*pair, "csv").out)
    (seed := tmp_path / "a.srt").write_text(captions(6))
    (candidate := tmp_path / "b.srt").write_text(captions(5).replace("lantern", "latern"))
    lines |= surface.json_lines("diff", cli("diff", seed, candidate, "--format", "json").out)
    prediction = {"sample_id": "one", "files": {"doc.srt": candidate.read_text()}}
    files = ("--predictions", write_jsonl(tmp_path / "in.jsonl", [prediction]), "--output", tmp_path / "out.jsonl")
    cli("score", "--input_path", dataset, *files)
    lines |= surface.json_lines("score", (tmp_path / "out.jsonl").read_text())
    cli("single", "--input_path", dataset, "--output_folder", tmp_path / "single", "--model_names", "control-lossy")
    for subject, path in (
        ("relay", results / "results_subtitles_m.jsonl"),
        ("single", tmp_path / "single" / "one_control-lossy.jsonl"),
    ):
        for row in path.read_text().splitlines():
            lines |= surface.json_lines(f"a row of {subject}", row)
    verified = tmp_path / "verified"
    write_jsonl(dataset, [parcels()])
    relay("--model_names", "control-oracle", "--results_folder", verified)
    for tables in ([], ["--tables", "steps"]):
        lines |= surface.json_lines("report", cli("report", verified, "--format", "json", *tables).out)
    lines |= surface.json_lines("a row of relay", json.dumps(read_rows(verified)[0]))
    lines |= surface.json_lines("a training row", json.dumps(docrelay.training_rows(dataset)[0]))
    write_jsonl(dataset, [picture_environment()])
    relay("--model_names", "control-copy", "--results_folder", tmp_path / "binary", "--num_round_trips", 1)
    lines |= surface.json_lines("a row of relay", json.dumps(read_rows(tmp_path / "binary")[0]))
    assert_pinned("keys", lines)


def test_keys_of_a_suite(cli, results, tmp_path):
    suite = ("suite", "dealbench", "--input_path", "starter")
    cli(*suite, "--results_folder", results, "--model_names", "control-oracle", "control-noop")
    row = max(read_rows(results), key=lambda row: len(row["collateral_damage"]))  # Tasks end in any order.
    lines = surface.json_lines("a row", json.dumps(row))
    report = json.loads(cli("report", results, "--format", "json").out)
    assert report.pop("suites") == {"dealbench": report["models"]}
    lines |= surface.json_lines("report", json.dumps(report))
    pair = ("compare", results, "control-oracle", "control-noop", "--format", "json")
    lines |= surface.json_lines("compare", cli(*pair).out)
    predictions = write_jsonl(tmp_path / "in.jsonl", [{"task_id": "starter-1", "steps": []}])
    cli(*suite, "--predictions", predictions, "--output", tmp_path / "out.jsonl")
    lines |= surface.json_lines("a scored answer", (tmp_path / "out.jsonl").read_text())
    assert_pinned("suite_keys", (line for line in lines if ".evidence." not in line))
