"""DeliverBench's rubrics, verdicts and loader."""

import hashlib
import json
import os
import subprocess
import sys
from itertools import product
from urllib.parse import unquote

import pytest

from docrelay.core.errors import InputError
from docrelay.suites.deliverbench.assessing import assess
from docrelay.suites.deliverbench.loading import REVISION, load
from docrelay.suites.deliverbench.project import Unit
from docrelay.suites.deliverbench.rubric import Criterion, Rubric
from docrelay.suites.deliverbench.verdicts import Verdict, read_verdicts
from tests.deliverbench import PROJECT, STARTER, change_json, copy_project, verdict
from tests.support import Raw


def criterion(name, weight, **changes):
    given = {"id": name, "description": name, "weight": weight, "hurdle": weight == 0, "depends_on": []}
    kinds = {"target": "process_delivery", "dimension": "correctness", "evaluation_aspect": "accuracy"}
    return given | kinds | {"artifact_scope": ["."]} | changes


CRITERIA = [
    criterion("c", 2, depends_on=["a", "b"]),
    criterion("b", 3, depends_on=["a"], dimension="usability"),
    criterion("a", 5),
    criterion("x", 4, bonus=True),
    criterion("n", -3, dimension="consistency"),
    criterion("h", 0),
]
RUBRIC = Rubric(evaluation_unit="T01", rubrics=CRITERIA)


def test_the_references_vector_holds_for_all_64_sets_of_hits():
    for a, b, c, x, n, h in product((0, 1), repeat=6):
        result = RUBRIC.score({name for name, hit in zip("abcxnh", (a, b, c, x, n, h), strict=True) if hit})
        raw = min(1, max(0, (5 * a + 3 * a * b + 2 * a * b * c + 4 * x - 3 * n) / 10))
        assert (result["score_raw"], result["score"]) == (raw, 0 if h else raw)


def test_a_result_accounts_for_its_score():
    result = RUBRIC.score(set("acxnh"))
    parts = ("earned", "base_earned", "bonus_earned", "deductions", "positive_denominator", "hurdles")
    assert [result[key] for key in parts] == [6, 5, 4, 3, 10, ["h"]]
    assert result["breakdown"]["dimension"] == {"correctness": 1, "usability": 0, "consistency": None}
    blocked = {"rubric_id": "c", "hit": True, "effective_hit": False, "blocked_by": ["b"], "gained": 0}
    assert result["criteria"][0] == blocked


@pytest.mark.parametrize(
    ("given", "standing"),
    [
        ([verdict("a", True), verdict("n", True, "negative")], "an"),
        ([verdict("a", True), verdict("n", True, "negative"), verdict("other", True)], ""),
        ([verdict("a", True), verdict("a", True), verdict("n", False, "negative")], "n"),
        ([verdict("a", True), verdict("n", True)], "a"),
        ([verdict("a", True, reason=" "), verdict("n", False, "negative") | {"hit": "false"}, 7], ""),
        ([verdict("a", False, status="ungradable", finding="ungradable", missing_information=["a file"])], ""),
        (None, ""),
    ],
)
def test_which_verdicts_stand(given, standing):
    verdicts = read_verdicts(given, [RUBRIC.criteria[2], RUBRIC.criteria[4]])
    assert "".join(name for name in verdicts if isinstance(verdicts[name], Verdict)) == standing


@pytest.mark.parametrize(
    ("language", "quotes", "hit", "stands"),
    [
        ("chinese_dominant", ["你好"], True, True),
        ("chinese_dominant", ["你好"], False, False),
        ("chinese_dominant", ["hello"], True, False),
        ("complete_english_parallel", ["你好", "hello"], False, True),
        ("complete_english_parallel", ["你好"], False, False),
        ("non_chinese_body", [], False, False),
        ("missing_artifact", [], False, True),
        ("unreadable_or_uncertain", [], False, False),
    ],
)
def test_a_language_hurdle_needs_its_evidence(language, quotes, hit, stands):
    hurdle = Criterion(**criterion("h", 0, description="语言违规判据（中文主体）：…", artifact_scope=["a.docx"]))
    file = {"artifact": "a.docx", "body_language": language, "location": "page 1", "quotes": quotes, "basis": "read"}
    given = verdict("h", hit, "hurdle", language_assessment=[file])
    assert isinstance(read_verdicts([given], [hurdle])["h"], Verdict) == stands


def test_hits_that_cannot_both_be_true_give_no_score():
    given = read_verdicts([verdict(each.id, True, each.kind) for each in RUBRIC.criteria], RUBRIC.criteria)
    assert assess(Unit(RUBRIC, "", [], {}), given).metrics == {"step_score": 0, "pass_rate": 0}
    outcome = assess(Unit(RUBRIC, "", [["a", "n"]], {}), given)
    assert not outcome.metrics
    assert "a and n cannot all be true" in outcome.missing


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("deliverbench.json", lambda it: (it.pop("steps"), it.pop("scoring")), "steps is missing; the field scoring"),
        ("tests/steps/T02/rubric.json", lambda it: it["rubrics"][1].pop("weight"), "field rubrics.1.weight is missing"),
        ("tests/steps/T02/rubric.json", lambda it: it["rubrics"][0].update(depends_on=["power_limit"]), "in a circle"),
        ("tests/steps/T02/rubric.json", lambda it: it["rubrics"][0].update(weight=4), "come to 11, but .* says 10"),
        ("tests/steps/T02/rubric.json", lambda it: it["rubrics"][0].update(hurdle=True), "a hurdle has the weight 0"),
        ("tests/steps/T03/runtime_contract.json", lambda it: it.pop("source_groups"), "source_groups is missing"),
        ("responses/config.json", lambda it: it["events"][1].pop("role"), "events.1.review.role is missing"),
        ("responses/config.json", lambda it: it["events"][0].update(outputs=["../x"]), "no path inside"),
        ("responses/facts.json", lambda it: it["facts"][0].pop("answer"), "facts.0.answer is missing"),
    ],
)
def test_the_loader_names_the_file_and_the_field(tmp_path, file, change, cause):
    change_json(copy_project(tmp_path) / file, change)
    with pytest.raises(InputError, match=f"{file}: .*{cause}"):
        load(tmp_path, None)


def test_a_copy_saved_on_windows_is_the_same_project_and_its_sums_are_checked(tmp_path, caplog):
    task = copy_project(tmp_path)
    sums = f"{hashlib.sha256((task / 'instruction.md').read_bytes()).hexdigest()}  task/instruction.md\n"
    (task.parent / "SHA256SUMS").write_text(sums)
    load(task, None)
    assert not caplog.text
    for path in [*task.glob("tests/**/*.*"), *task.glob("**/instruction.md"), *task.glob("*.json")]:
        path.write_text(path.read_text(encoding="utf-8-sig"), encoding="utf-8-sig", newline="\r\n")
    assert load(tmp_path, None).cases[0].content == PROJECT
    assert "such as task/instruction.md" in caplog.text

    (task / "steps/T02/instruction.md").unlink()
    with pytest.raises(InputError, match=r"T02/instruction\.md: the project lacks this file"):
        load(tmp_path, None)
    (tmp_path / "notes.md").write_text("Not for any model.")
    (task / "environment/data/source/notes.md").symlink_to(tmp_path / "notes.md")
    with pytest.raises(InputError, match="leads out of the project"):
        load(tmp_path, None)


def test_the_hub_is_asked_for_the_pinned_revision(tmp_path, serve):
    paths = [path for path in STARTER.rglob("*") if path.is_file()]
    files = {f"projects/oven/{path.relative_to(STARTER)}": path.read_bytes() for path in paths} | {
        "archives/a.zip": b"z"
    }
    hashes = {name: hashlib.sha1(data).hexdigest() for name, data in files.items()}

    def respond(method, path, request):
        name = unquote(path.partition(f"/resolve/{REVISION}/")[2])
        if name:
            return Raw(files[name], 200, (("ETag", f'"{hashes[name]}"'), ("X-Repo-Commit", REVISION)))
        tree = [{"type": "file", "path": name, "size": len(files[name]), "oid": hashes[name]} for name in files]
        return Raw(json.dumps(tree).encode(), 200, ())

    server = serve([])
    server.respond = respond
    settings = {"HF_ENDPOINT": server.root, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = [sys.executable, "-m", "docrelay", "suite", "deliverbench", "--model_names", "control-noop"]
    done = subprocess.run(command, env=os.environ | settings, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not any("archives" in path for path in server.paths)
    manifest = json.loads((tmp_path / "logs/deliverbench/manifest.json").read_text())
    assert manifest["datasets"][0]["revision"] == REVISION
    assert manifest["environments"] == {"oven": load("starter", None).cases[0].digest}
