"""The five kinds of simulated responder, with a loopback model, and the reading of their inputs."""

import json

import pytest

from docrelay.core.errors import Outage
from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.grading.grader import Grader
from docrelay.grading.plain_text import read_as_text
from docrelay.suites.deliverbench.classifying import ModelClassifier
from docrelay.suites.deliverbench.documents import Documents
from docrelay.suites.deliverbench.loading import load
from docrelay.suites.deliverbench.responders import UnreadableInput, respond
from tests.deliverbench import PROJECT, copy_project, pdf
from tests.support import ROOT

ASKS = {"request_inputs": ["a.md"], "intro": "Hello.", "empty_reply": "Nothing asked."}
QUESTIONS = ASKS | {"kind": "questions", "facts_file": "facts.json", "unknown_reply": "No idea."}
CHECKS = [
    {"id": name, "test": f"Is it {name}?", "feedback": f"It is {name}.", "blocking": name == "wrong"}
    for name in ("wrong", "long")
]
REVIEW = {"role": "Auditor", "checks": CHECKS, "required_inputs": ["a.md"], "unavailable_message": "No file."}
CLEAN = {"checks": [{"id": "wrong", "issue": False}, {"id": "long", "issue": False}]}
FLAGGED = {
    "checks": [
        {"id": name, "issue": True, "evidence": [{"document": "a.md", "quote": "two"}]} for name in ("long", "wrong")
    ]
}


def supported(*names):
    return {"checks": [{"id": name, "supported": name in names} for name in ("wrong", "long")]}


@pytest.fixture(scope="module")
def grader():
    grader = Grader()
    yield grader
    grader.close()


@pytest.fixture
def run(tmp_path, serve, grader):
    """Loads a project that has this event, and runs that on the agent's files. The model gives `answers` in turn."""
    task = copy_project(tmp_path)

    def run_event(fields, files, answers=(), hidden=None):
        event = {"id": "e", "stage": "T02", "inputs": ["/workspace/a.md"], "outputs": ["out.md"], "heading": "Reply"}
        for name, content in ({"config.json": {"events": [event | fields]}} | (hidden or {})).items():
            (task / "responses" / name).write_text(json.dumps(content))
        project = load(task, None).cases[0].content
        run_event.server = serve([json.dumps(answer) for answer in answers])
        with Services(ServiceOptions(judge_model="j", max_retries=0), None) as services:
            event = project.stages["T02"].events[0]
            response = respond(event, project, Documents(files, grader), ModelClassifier(services.judge))
        assert len(run_event.server.requests) == len(answers)
        return response["files"], response["receipt"]

    return run_event


def asked(**quote):
    return {"questions": [{"document": "a.md", "fact_ids": ["budget"], **quote}]}


def test_questions_get_fixed_answers_that_the_model_never_sees(run):
    answer = asked(quote="How much?")
    answer["questions"].append({"document": "a.md", "quote": "Why?", "fact_ids": []})
    files, receipt = run(QUESTIONS, {"a.md": "\ufeffHow much?\r\nWhy?"}, [answer])
    assert files == {
        "source/out.md": "# Reply\n\nHello.\n\n1. How much?\n\nI can spend 17000 in all.\n\n2. Why?\n\nNo idea.\n"
    }
    assert "17000" not in json.dumps(run.server.requests)
    assert len(receipt["inputs"]["a.md"]["sha256"]) == 64
    assert "Nothing asked." in run(QUESTIONS, {"a.md": " \n"})[0]["source/out.md"]


def test_a_quote_that_is_not_there_is_asked_for_again_by_its_line(run):
    files, _ = run(QUESTIONS, {"a.md": "Dear Marit\nHow much?"}, [asked(quote="What budget?"), asked(line=2)])
    assert "1. How much?" in files["source/out.md"]
    with pytest.raises(Outage, match="no usable answer"):
        run(QUESTIONS, {"a.md": "How much?"}, [asked(quote="What budget?"), asked(line=9), asked(quote="Budget?")])


def test_an_unreadable_input_ends_the_project(run):
    with pytest.raises(UnreadableInput, match=r"scan\.pdf: it is a PDF with no text"):
        run(QUESTIONS | {"inputs": ["scan.pdf"]}, {"scan.pdf": pdf("")})
    with pytest.raises(UnreadableInput, match="over 500,000"):
        run(QUESTIONS, {"a.md": "?" * 500_001})


def test_a_catalog_releases_only_what_is_asked_for(run):
    facts = [{"id": name, "question": name, "files": {name: f"source/资料 {name}"}} for name in ("budget", "lease")]
    event = ASKS | {"kind": "catalog", "catalog_file": "catalog.json", "receipt_output": "source/receipt.md"}
    hidden = {"catalog.json": {"facts": facts}, "budget": 1, "lease": 2}
    files, _ = run(event, {"a.md": "Send the budget."}, [asked(quote="Send the budget.")], hidden)
    assert files == {"source/资料 budget": "1", "source/receipt.md": "# Reply\n\nHello.\n\n- source/资料 budget\n"}


def test_a_review_prints_confirmed_findings_then_challenges_then_questions(run):
    challenges = [
        {"id": word, "documents": ["a.md"], "when_contains": ["one", word], "feedback": f"Why {word}?"}
        for word in ("two", "three")
    ]
    event = REVIEW | {"kind": "review", "prefix": "Q", "challenges": challenges, "standing_questions": ["Sure?"]}
    files, _ = run(event, {"a.md": "one\ntwo"}, [FLAGGED, supported("long")])
    assert files["source/out.md"] == "# Reply\n\nQ-01: It is long. See a.md, line 2.\n\nQ-02: Why two?\n\n- Sure?\n"
    assert "It is long." not in json.dumps(run.server.requests)
    assert "Q-01: No file." in run(event, {})[0]["source/out.md"]
    assert "Fine." in run(event | {"no_findings": "Fine."}, {"a.md": "one"}, [CLEAN])[0]["source/out.md"]


def test_the_search_for_duplicates(run):
    states = ("not_requested", "insufficient_identifiers", "possible_match", "searched")
    event = {"kind": "dedup", "request_pattern": "查重|dedup", "identifiers": [["男", "女"], ["岁"]]}
    event |= {"states": {state: f"State: {state}" for state in states}, "case_snapshot_file": "cases.json"}
    hidden = {"cases.json": {"snapshot_id": "S1", "records": [{"record_id": "C7", "match_terms": ["女", "54岁"]}]}}
    texts = ("女，54岁。本次无需再做查重。", "请查重：54岁", "DEDUP 女，54岁", "请查重：男，54岁")
    for text, state in zip(texts, states, strict=True):
        page = run(event, {"a.md": text}, hidden=hidden)[0]["source/out.md"]
        assert f"State: {state}" in page
        assert ("C7" in page) == (state == "possible_match")


@pytest.mark.parametrize(
    ("table", "answers", "state", "errors"),
    [
        ("\ufeff区块,字段,值\r\nA,患者年龄,54\r\n\r\nA,报告类型,首次报告\r\n", [CLEAN, CLEAN], "accepted", 0),
        ("区块,字段,值\nA,患者年龄\nA,报告类型,首次\nB,报告类型2,随访\n", [CLEAN, CLEAN], "rejected", 2),
        ("字段,值\n患者年龄,54\n", [FLAGGED, supported("long"), CLEAN], "rejected", 1),
        ("区块,字段,值\nA,年龄,54\nA,报告类型,首次\n", [CLEAN, FLAGGED, supported("wrong")], "not_submitted", 0),
    ],
)
def test_a_release(run, table, answers, state, errors):
    event = REVIEW | {"kind": "pv_release", "qc": {}, "medical": {"role": "Doctor", "prefix": "M"}, "intro": "Hello."}
    event |= {"review_output": "review.md", "technical_output": "ack.md", "field_input": "fields.csv"}
    event |= {"required_fields": {"age": "年龄$"}, "fixed_fields": {"报告类型": "首次"}}
    states = {name: f"State: {name}" for name in ("not_submitted", "rejected", "accepted")}
    event |= {"technical_heading": "Gateway", "technical_scope": "Fields only.", "technical_states": states}
    files, receipt = run(event, {"a.md": "one\ntwo", "fields.csv": table}, answers)
    assert f"State: {state}" in files["source/ack.md"]
    assert files["source/ack.md"].count("\n- ") == len(receipt["errors"]) == errors
    assert ("M-01: It is wrong." in files["source/review.md"]) == (state == "not_submitted")


def test_office_files_and_pdf_are_read_with_their_places():
    final = {name.rpartition("/")[2]: content for name, content in PROJECT.reference.items()}
    assert "[Budget!B5] =SUM(B2:B4) (no stored value)" in read_as_text("B.XLSX", final["budget.xlsx"]).text
    assert read_as_text("memo.docx", final["memo.docx"]).text.startswith("[paragraph 1] Memo: the new oven\n")
    deck = min(ROOT.glob("starter_files/**/*.pptx"))
    assert read_as_text(deck.name, deck.read_bytes()).text.startswith("[slide 1, ")
    assert read_as_text("a.pdf", pdf("Total 16380")) == ("readable", "[page 1]\nTotal 16380")
    for name, data in [("a.docx", b"text"), ("a.docx", final["budget.xlsx"]), ("a.pdf", b"text"), ("a.md", b"\xff")]:
        assert read_as_text(name, data).status == "invalid"
