"""The starter project of DeliverBench, and loopback models that do it and judge it."""

import json
import re
import shutil

from docrelay.suites.deliverbench.loading import load
from tests.support import ROOT, calls

STARTER = ROOT / "docrelay/suites/deliverbench/starter/starter_oven"
PROJECT = load("starter", None).cases[0].content


def copy_project(folder):
    """Returns its `task` folder."""
    return shutil.copytree(STARTER, folder / "oven") / "task"


def change_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def verdict(rubric_id, hit, kind="positive", **changes):
    words = (
        ("criterion_not_satisfied", "criterion_satisfied")
        if kind == "positive"
        else ("violation_absent", "violation_present")
    )
    given = {"rubric_id": rubric_id, "status": "graded", "hit": hit, "finding": words[hit], "reason": "Seen."}
    return given | {"evidence": [], "missing_information": []} | changes


def criteria_in(request):
    return json.loads(request["messages"][0]["content"].rpartition("# The criteria")[2])


def all_is_well(request):
    kinds = {criterion["id"]: criterion["criterion_type"] for criterion in criteria_in(request)}
    return [verdict(name, kind == "positive", kind) for name, kind in kinds.items()]


def stage_of(request):
    stages = re.findall(r"This is stage (\w+)", json.dumps(request["messages"]))
    return stages[-1] if stages else None


def agent(request):
    """Saves the model answers: text in a stage's first turn, and Office files by a script in its second."""
    stage, last = stage_of(request), request["messages"][-1]
    folders = (f"working/checkpoints/{stage}/", "deliverables/" if stage == "T03" else "nowhere")
    files = {name: content for name, content in PROJECT.reference.items() if name.startswith(folders)}
    texts = {name: content for name, content in files.items() if isinstance(content, str)}
    if stage and last["role"] == "user":
        return calls(*(("write_file", {"filename": f"/workspace/{name}", "content": texts[name]}) for name in texts))
    script = [f"open('workspace/{name}', 'wb').write({files[name]!r})" for name in files if name not in texts]
    if script and last["content"].startswith("Wrote"):
        return calls(("run_python", {"code": "\n".join(script)}))
    return f"Finished {stage}."


def judge(request):
    """As the judge it reads one file, and is content. As a responder it finds one request and one fault."""
    prompt = request["messages"][0]["content"]
    if prompt.startswith("You sort"):
        asked = {"document": "working/checkpoints/T01/questions.md", "quote": "How much power", "fact_ids": ["power"]}
        return json.dumps({"questions": [asked]})
    if prompt.startswith("You review"):
        evidence = [{"document": "working/checkpoints/T02/recommendation.md", "quote": "Buy Alder's oven"}]
        found = [{"id": "stale_price", "issue": False}, {"id": "no_deposit", "issue": True, "evidence": evidence}]
        return json.dumps({"checks": found})
    if prompt.startswith("A first reviewer"):
        return json.dumps({"checks": [{"id": "no_deposit", "supported": True}]})
    if len(request["messages"]) == 1:
        return calls(("read_document", {"path": f"output/submission/{criteria_in(request)[0]['artifact_scope'][0]}"}))
    return json.dumps({"verdicts": all_is_well(request)})


def models(request):
    return judge(request) if request["model"] == "j" else agent(request)


def pdf(text):
    """One page. PDFium finds the objects without a table of their offsets."""
    stream = f"BT /F1 24 Tf 72 700 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
