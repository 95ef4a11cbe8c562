"""Two scripts of the kind that agents write for Office files, each in a relay, in the real sandbox."""

import docrelay
from tests.support import calls, read_rows

SETS_PARAGRAPH_TEXT = """
import docx
document = docx.Document("workspace/inspection_report.docx")
for paragraph in document.paragraphs:
    text = paragraph.text
    for old, new in {changes}:
        text = text.replace(old, new)
    paragraph.text = text
document.save("workspace/inspection_report.docx")
"""
GOES_THROUGH_PANDAS = """
import pandas
sheets = pandas.read_excel("workspace/repairs_budget.xlsx", sheet_name=None, header=None)
with pandas.ExcelWriter("workspace/repairs_budget.xlsx") as writer:
    for name, table in sheets.items():
        table.replace(dict({changes})).to_excel(writer, sheet_name=name, header=False, index=False)
"""


def losses(script, changes, sample_id, edit, serve, results):
    """The kinds of record and the fields that are lost when `edit` is made by `changes`, and undone."""
    turns = []
    for pairs in (changes, [(new, old) for old, new in changes]):
        turns += [calls(("run_python", {"code": script.format(changes=pairs)})), calls(("finish", {}))]
    serve(turns)
    others = [pair.state.state_id for pair in docrelay.load_dataset("starter-files")[sample_id].edits]
    others.remove(edit)
    chosen = {"input_path": "starter-files", "sample_id": [sample_id], "skip_edits": others}
    assert not docrelay.run("agentic-m", num_round_trips=1, results_folder=results, **chosen).paused
    forward, backward = read_rows(results)
    assert (forward["status"], forward["shortcut"], backward["status"]) == ("ok", False, "ok")
    damage = backward["evaluation"]["damage"]
    lost_records = {entry["list"] for entry in damage if entry["kind"] == "lost"}
    return lost_records | {entry["field"] for entry in damage if "field" in entry and "after" not in entry}


def test_setting_a_paragraphs_text_loses_what_was_in_its_runs(serve, results):
    codes = [("Mill Bridge", "WB-01"), ("Tanner’s Bridge", "WB-02"), ("Alder Crossing", "WB-03")]
    lost = losses(SETS_PARAGRAPH_TEXT, codes, "docx_starter", "bridge_codes", serve, results)
    assert lost >= {"formatting", "links", "fields", "tracked changes", "comment", "footnote", "picture"}


def test_a_workbook_that_goes_through_pandas_loses_all_but_its_values(serve, results):
    codes = [("Planned", "P"), ("Ordered", "O"), ("Done", "D")]
    lost = losses(GOES_THROUGH_PANDAS, codes, "xlsx_starter", "status_codes", serve, results)
    assert lost >= {"formula", "number format", "formatting", "chart", "comment", "validation", "name", "merge"}
