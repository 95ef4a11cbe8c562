import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docrelay
from docrelay.core.errors import InputError
from docrelay.suites.livedrbench.loading import load, unscrambled
from docrelay.suites.livedrbench.matching import ExactMatcher
from docrelay.suites.livedrbench.replies import read_parts, read_reply
from docrelay.suites.livedrbench.scoring import mark
from tests.suites.livedrbench_support import asked, judge, row
from tests.support import Raw, read_rows, write_jsonl

NAMES = ["Una Brae", "Tam Ossin", "Lio Verge", "Pia Dunmore"]
PAPERS = [
    {"material": ["TiO2", "titania"], "paper_title": ["Thin Coats"]},
    {"material": ["SiC"], "paper_title": ["Kilns"]},
]
FLIGHT, LEGS = {"flight": "QX 4", "link": "u"}, [{"leg": 1, "to": "Oban"}, {"leg": 2, "to": "Wick"}]
ROWS = [
    row(1, "entities", [NAMES]),
    row(2, "prior-art", [[{"title": "On Tides", "link": "u"}, {"title": "On Reefs"}]]),
    row(3, "scifacts-materials", [PAPERS]),
    row(4, "flights", [FLIGHT, LEGS], primary_keys=["leg"], main_claims=["flight", "to"], ignore_keys=["link"]),
    row(5, "scifacts-geo", [[{"paper_title": "Salt Flats"}]]),
]
STARTER_NAMES, STARTER_FLIGHT = (case.content for case in load("starter", None).cases)


@pytest.fixture
def data(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", ROWS)


@pytest.fixture
def score(data, tmp_path):
    def run(*predictions, **options):
        path = tmp_path / "predictions.json"
        path.write_text(json.dumps([{"key": key, "preds": parts} for key, parts in predictions]))
        return docrelay.score_suite(
            "livedrbench", path, tmp_path / "out.jsonl", input_path=data, judge_model="j", **options
        )

    return run


def figures(found):
    return pytest.approx((found["precision"], found["recall"], found["f1"]))


def test_the_three_methods(serve, score):
    server = serve(judge)
    materials = [{"material": "Titania", "paper_title": "thin-coats"}, {"material": "SiC"}]
    expected = [
        (1, [["una brae", "Una Brae", "Nobody"]], (1 / 3, 1 / 4, 2 / 7)),
        (2, [[{"title": "on tides", "link": "wrong"}]], (1, 1 / 2, 2 / 3)),
        (3, [materials], (1 / 2, 1 / 2, 1 / 2)),
        (4, [FLIGHT, [LEGS[0], {"leg": 2, "to": "Elsewhere"}, {"leg": 9}]], (3 / 6, 3 / 5, 6 / 11)),
        (4, [{"flight": "QX 5"}, LEGS], (0, 0, 0)),
        (5, [[{"paper_title": "Salt Flats"}]], (1, 1, 1)),
    ]
    rows = score(*((key, parts) for key, parts, _ in expected)).rows
    assert [wanted for _, _, wanted in expected] == list(map(figures, rows))
    assert "main claim" in rows[4]["reason"]
    questions = [json.dumps(asked(request)) for request in server.requests]
    assert len(set(questions)) == len(questions)
    assert {request["temperature"] for request in server.requests} == {0}
    assert not any("Question" in str(request) for request in server.requests)


def test_any_key_is_read_the_last_entry_counts_and_an_absent_task_is_0(serve, score):
    server = serve(judge)
    predictions = [(1, [[]]), ("1", [NAMES]), (2.0, None)]
    scored = score(*predictions)
    assert [(found["key"], found["f1"]) for found in scored.rows] == [(1, 0), (1, 1), (2, 0)]
    assert scored.means["overall"] == {"rows": 5, "f1": 0.2, "precision": 0.2, "recall": 0.2}
    paid = len(server.requests)
    assert score(*predictions).rows == scored.rows
    assert len(server.requests) == paid
    assert score(*predictions, domains=["entities"]).means["overall"]["f1"] == 1


def test_a_malformed_answer_is_0_with_a_reason_and_costs_nothing(serve, score):
    server = serve(judge)
    malformed = [
        (1, [], "number of parts is 0"),
        (1, "text", "not a list of parts"),
        (1, [[{"name": "Una Brae"}]], "should be a text"),
        (1, [["x"] * 2001], "limit of 2,000"),
        (2, [[{"link": "u"}]], "`title`"),
        (3, [[{"material": ["SiC"]}]], "a list under `material`"),
        (4, [LEGS, FLIGHT], "part 1 is a list"),
    ]
    scored = score(*((key, parts) for key, parts, _ in malformed))
    for found, (_, _, reason) in zip(scored.rows, malformed, strict=True):
        assert found["f1"] == 0
        assert reason in found["reason"]
    assert not scored.problems and not server.requests


@pytest.mark.parametrize(
    ("key", "parts", "reply", "f1", "reason"),
    [
        (1, [["Una Brae"]], '```json\n{"match": "UNA BRAE"}\n```', 0.4, "fence"),
        (1, [list("abcdef")], '{"match": "Nobody"}', 0.8, "6 hits where 4"),
        (4, [FLIGHT, []], '{"flight": "3"}', 1 / 3, "grades as texts"),
        (5, [[{"paper_title": "Salt-Flats"}]], "True.", 0, "bare word"),
    ],
)
def test_an_odd_verdict_is_remarked_on(serve, score, key, parts, reply, f1, reason):
    serve(lambda _: reply)
    (found,) = score((key, parts)).rows
    assert found["f1"] == pytest.approx(f1)
    assert reason in found["reason"]


def test_a_verdict_that_cannot_be_read_is_missing_and_is_not_quoted(serve, score):
    serve(lambda _: 'Una Brae, perhaps. {"match": ["Una Brae"]}')
    scored = score((1, [["x"]]), (4, [FLIGHT, []]), (5, [[{"paper_title": "x"}]]))
    assert [found.get("error") for found in scored.rows] == ["scorer_error"] * 3
    assert scored.means["overall"]["rows"] == 2
    assert "Una" not in json.dumps([scored.rows, scored.problems])


def test_missed_claims_are_written_only_on_request(serve, score):
    serve(judge)
    (hidden,) = score((1, [NAMES[:3]])).rows
    assert hidden["missed"] == 1
    assert not any(name in json.dumps(hidden) for name in NAMES)
    assert score((1, [NAMES[:3]]), reveal=True).rows[0]["missed_claims"] == ["Pia Dunmore"]


@pytest.mark.parametrize(
    "reply",
    [
        '["A", "B"]',
        'As [1] and [the log](u) say:\r\n```json\r\n["A", "B"]\r\n```\r\nSources: ["u"]',
        'First I thought ["C"], but it is ["A",\n "B"]. - [ ] check []',
        '<think>["C"]</think>{"names": ["A", "B"], "count": 2}',
        '```\n[["A", "B"]]',
    ],
)
def test_the_answer_is_taken_out_of_a_reply(reply):
    assert read_reply(STARTER_NAMES, reply).parts == [["A", "B"]]


def test_two_parts_are_read_however_they_are_laid_out():
    first, second = json.dumps(FLIGHT), json.dumps(LEGS)
    for reply in (
        f"[{first}, {second}]",
        f"The flight:\n```json\n{first}\n```\nIts legs:\n```json\n{second}\n```",
        json.dumps({"flight": FLIGHT, "legs": LEGS}),
        json.dumps(FLIGHT | {"legs": LEGS}),
    ):
        assert read_reply(STARTER_FLIGHT, reply).parts == [FLIGHT, LEGS]


@pytest.mark.parametrize("reply", ["", "No idea.", '[["A"], ["B", "C', "[" * 100_000, '{"a ' * 100_000, '[{"n": 1}]'])
def test_a_reply_with_no_answer_gets_a_reason(reply):
    assert read_reply(STARTER_NAMES, reply).fault.startswith("malformed answer")


_KEYS = st.sampled_from(["flight", "attempt", "title", "paper_title", "material"])
_JSON = st.recursive(
    st.none() | st.integers(0, 3) | st.sampled_from(["", "Norvane 48", "SiC"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
)


@given(_JSON)
def test_any_json_gets_a_score(value):
    for question in (STARTER_NAMES, STARTER_FLIGHT):
        for reading in (read_parts(question, value), read_reply(question, json.dumps(value))):
            marks = mark(question, reading, ExactMatcher())
            assert all(0 <= figure <= 1 for figure in marks.metrics.values())
            assert len(marks.gold) in (5, 14)


def test_controls_need_no_key(cli, results, data):
    names = ["control-oracle", "control-half", "control-noop", "control-prose"]
    for source, half in (("starter", (3 / 4 + 5 / 6) / 2), (data, (2 / 3 + 2 / 3 + 4 / 9 + 3 / 4 + 1) / 5)):
        folder = results / str(half)
        ran = cli("suite", "livedrbench", "--input_path", source, "--results_folder", folder, "--model_names", *names)
        assert ran.status == 0, ran.err
        models = json.loads(cli("report", folder, "--format", "json").out)["models"]
        assert [models[name]["metrics"]["f1"] for name in names] == pytest.approx([1, half, 0, 0])
    ran = cli("suite", "livedrbench", "--input_path", "starter", "--results_folder", results, "--model_names", "m")
    assert ran.status == 2 and "needs --judge_model" in ran.err


def test_runs_with_no_search_are_labelled(serve, results, tmp_path):
    tables = {
        "bare": "",
        "switched-off": "params = { enable_search = false }",
        "lab": 'model = "nousresearch/hermes"',
        "by-tool": 'params = { tools = [{ type = "web_search" }] }',
        "by-option": "params = { web_search_options = {} }",
        "by-name": 'model = "sonar-pro"',
    }
    (tmp_path / "models.toml").write_text("".join(f"[{name}]\n{keys}\n" for name, keys in tables.items()))
    serve(lambda _: "[]")
    options = {"input_path": "starter", "sample_id": "1", "judge_model": "j", "models_file": tmp_path / "models.toml"}
    docrelay.run_suite("livedrbench", list(tables), results_folder=results, **options)
    labelled = {found["model_name"] for found in read_rows(results) if found["labels"] == ["no search"]}
    assert labelled == {"bare", "switched-off", "lab"}


def test_a_copy_gives_the_same_tasks_however_it_is_saved(tmp_path, data):
    import polars

    assert unscrambled("2XaiC/Q=", "k") == b'["a"]'
    digests = [case.digest for case in load(data, None).cases]
    (tmp_path / "v1-full").mkdir()
    polars.DataFrame(ROWS).write_parquet(tmp_path / "v1-full" / "test-00000-of-00001.parquet", compression="snappy")
    as_texts = json.dumps([one | {"key": str(one["key"])} for one in ROWS], indent=1)
    (tmp_path / "rows.json").write_text(as_texts, encoding="utf-8-sig", newline="\r\n")
    for path in (tmp_path, tmp_path / "v1-full", tmp_path / "rows.json"):
        assert [case.digest for case in load(path, None).cases] == digests


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rows.jsonl", ROWS[0] | {"canary": "other"}, "line 1: `ground_truths` does not unscramble"),
        ("rows.jsonl", ROWS[0] | {"canary": None}, "has no `canary`"),
        ("rows.jsonl", ROWS[0] | {"category": "entity"}, "did you mean entities"),
        ("rows.jsonl", {"key": 1}, "has no category, question, ground_truths"),
        ("rows.jsonl", row(1, "flights", [LEGS]), "needs `primary_keys`"),
        ("rows.jsonl", row(1, "scifacts-geo", [[{"title": "x"}]]), "needs `paper_title`"),
        ("rows.parquet", ROWS[0], "cannot be read as Parquet"),
    ],
)
def test_bad_data_is_refused_with_its_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load(write_jsonl(tmp_path / name, [content]), None)


def test_the_hubs_revision_is_recorded(serve, data, results, tmp_path):
    commit, name = "c0ffee" + "0" * 34, "v1-full/test-0.jsonl"

    def hub(method, path, request):
        if "/resolve/" in path:
            return Raw(data.read_bytes(), 200, (("ETag", '"abc"'), ("X-Repo-Commit", commit)))
        listing = [{"type": "file", "path": name, "size": data.stat().st_size, "oid": "abc"}]
        about = {"id": "microsoft/LiveDRBench", "sha": commit, "siblings": [{"rfilename": name}]}
        return Raw(json.dumps(listing if "/tree/" in path else about).encode())

    server = serve([])
    server.respond = hub
    settings = {"HF_ENDPOINT": server.root, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = ["-m", "docrelay", "suite", "livedrbench", "--model_names", "control-noop", "--results_folder", results]
    done = subprocess.run([sys.executable, *command], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (recorded,) = json.loads((results / "manifest.json").read_text())["datasets"]
    assert (recorded["source"], recorded["revision"], len(recorded["sha256"])) == ("microsoft/LiveDRBench", commit, 64)
