import json

from docrelay.grading.accidents.steps import step_accidents
from tests.support import captions, environment, read_rows, write_jsonl

WHOLE = captions().replace("lantern", "café")
GARBLED = WHOLE.encode().decode("cp1252")


def test_an_editor_is_told_of_accidents_only_when_that_is_asked_for(serve, relay, cli, dataset, results, tmp_path):
    def editor(request):
        was_told = "mojibake" in json.dumps(request["messages"][-1])
        return f"```doc.srt\n{WHOLE if was_told else GARBLED}```"

    serve(editor)
    write_jsonl(dataset, [environment(text=WHOLE)])
    flags = ("--num_round_trips", 1, "--repair", 1)
    relay(*flags)
    assert [row.get("repairs") for row in read_rows(results)] == [None, None]
    assert read_rows(results)[-1]["evaluation"]["fidelity"] < 1
    assert "repair_accidents" not in (results / "manifest.json").read_text()
    assert "--repair_accidents" in relay(*flags, "--repair_accidents").err

    guarded = tmp_path / "guarded"
    relay(*flags, "--repair_accidents", "--results_folder", guarded)
    assert [row["repairs"] for row in read_rows(guarded)] == [1, 1]
    assert read_rows(guarded)[-1]["evaluation"]["fidelity"] == 1
    assert "told of accidents" in cli("report", guarded).out
    assert "needs --repair" in relay("--repair_accidents").err


def test_which_files_and_rules_count():
    assert "b.srt" in step_accidents({"a.srt": WHOLE}, {"b.srt": GARBLED}, True)[0]
    assert step_accidents({"a.srt": WHOLE}, {"a.vtt": GARBLED}, True) == []
    assert step_accidents({"a.srt": "\ufeff" + WHOLE.replace("\n", "\r\n")}, {"a.srt": WHOLE}, True) == []
    whole, broken = {"a.json": '{"a": 1, "b": 2}\n'}, {"a.json": '{"a": 1 "b": 2}\n'}
    assert step_accidents(whole, broken, True) and not step_accidents(whole, broken, False)
