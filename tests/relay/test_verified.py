import json

import pytest

import docrelay
from docrelay.dataset.environment import Environment
from docrelay.grading.grader import Grader
from docrelay.integrations.harbor.verifier import verify
from tests.support import environment, read_rows, write_jsonl
from tests.targets import EDITS, ROWS, parcels, table

KEYS = ("target_fidelity", "progress", "edit_made")


def models(cli, results):
    return json.loads(cli("report", results, "--format", "json").out)["models"]


def test_only_the_oracle_is_verified_and_rescoring_agrees(relay, dataset, results, tmp_path, cli):
    write_jsonl(dataset, [parcels()])
    names = ("control-oracle", "control-encode", "control-perfect", "control-empty")
    assert "verified" in relay("--model_names", *names, "--num_round_trips", 3).out
    found = models(cli, results)
    figures = [[found[name][key]["6"] for key in ("rs", "rs_no_shortcuts", "rs_verified")] for name in names]
    assert figures == [[100, 100, 100], [100, 100, 0], [100, 100, 0], [0, 0, 0]]
    oracle = read_rows(results, "*oracle.jsonl")
    assert [[row.get(key) for key in KEYS] for row in oracle] == [[1, 1, True], [None] * 3] * 3

    recorded = [[row.get(key) for key in KEYS] for row in read_rows(results)]
    for path in results.glob("*.jsonl"):
        rows = read_rows(results, path.name)
        write_jsonl(path, [{key: row[key] for key in row if key not in KEYS} for row in rows])
    assert "rs_verified" not in cli("report", results, "--format", "json").out
    assert cli("rescore", results, "--output", tmp_path / "again").status == 0
    assert [[row.get(key) for key in KEYS] for row in read_rows(tmp_path / "again")] == recorded


def test_a_relay_counts_until_its_first_skipped_edit_and_the_editor_sees_no_target(dataset, results, cli):
    write_jsonl(dataset, [parcels(), environment("no targets")])
    rows, shown = list(ROWS), []

    def editor(task):
        if task.domain != "spreadsheet":
            return task.files
        shown.append(task)
        rows.pop()
        if task.instruction.startswith("leave"):
            return {"doc.csv": table(rows)}
        return task.files if len(shown) == 5 else EDITS[task.instruction.split()[1]](rows)

    docrelay.run({"m": editor}, input_path=dataset, results_folder=results, num_round_trips=4)
    assert set(shown[0].files) == {"doc.csv", "notes.md"}
    scores = [100 * row["evaluation"]["score"] for row in read_rows(results, "*spreadsheet*")[1::2]]
    assert list(models(cli, results)["m"]["rs_verified"].values()) == pytest.approx([*scores[:2], 0, 0])
    assert "Edits with no target: 4 of 8" in cli("report", results).out


def test_an_edit_that_our_scorer_could_not_judge_is_missing_and_not_0(relay, dataset, results, cli):
    write_jsonl(dataset, [parcels()])
    relay("--model_names", "control-oracle")
    rows = read_rows(results)
    rows[2] |= dict.fromkeys(KEYS)
    write_jsonl(next(results.glob("*.jsonl")), rows)
    assert models(cli, results)["control-oracle"]["rs_verified"] == {"2": 100}
    assert "1 edits could not be verified" in cli("report", results).out


def test_targets_are_in_the_hash_and_not_where_code_runs():
    rows = [parcels() for _ in range(4)]
    rows[1]["files"]["right/by_weight/doc.csv"] += "P999,Graz,9999\n"
    rows[2]["states"][-1]["domain"] = "text"
    rows[3]["states"][1]["solution_folder"] = "elsewhere"
    assert len({Environment.from_row(row).digest for row in rows}) == 4

    class Examiner:
        needs_judge = False

    loaded = Environment.from_row(rows[0])
    _, exam = Grader()._exam(Examiner(), loaded, {}, "by_town")
    assert set(exam.environment_files) == {"basic_state/doc.csv", "distractor_context/notes.md"}


def test_validate_names_a_target_that_cannot_verify(dataset, cli):
    rows = [parcels("same"), parcels("unknown")]
    rows[0]["files"]["right/by_weight/doc.csv"] = table(ROWS)
    rows[0]["states"][2]["context"].append("index.csv")
    rows[1]["states"][-1]["domain"] = "jsno"
    found = cli("validate", "--input_path", write_jsonl(dataset, rows)).out
    assert "by_weight: its target reads the same as the seed" in found
    assert "by_town: its target is missing index.csv" in found
    assert "jsno" in found


def test_harbor_ends_a_task_whose_edit_was_not_made(dataset, tmp_path, cli):
    write_jsonl(dataset, [parcels()])
    cli("export", "harbor", "--input_path", dataset, "--output", tmp_path / "tasks", "--num_round_trips", 1)
    root = tmp_path / "tasks" / "parcels-1"
    for folder in ("logs/verifier", "app", "var/tmp/before"):
        (root / folder).mkdir(parents=True)
    (root / "var/tmp/before/doc.csv").write_text(table(ROWS))
    (root / "steps/edit-01/solution/edit-01").rename(root / "app/workspace")

    def edited():
        assert verify(root, 1) == 0
        return json.loads((root / "logs/verifier/reward.json").read_text())["edited"]

    assert edited() == 1
    for path in (root / "app/workspace").iterdir():
        path.write_text(table(ROWS)[::-1])
    assert edited() == 0
