"""Bytes, from a dataset through each kind of editor to rows, and back out of them."""

import hashlib
import json
import sys

import pytest

import docrelay
from docrelay.core.errors import InputError
from docrelay.dataset.environment import Environment, to_field
from docrelay.editors.protocol import Task
from docrelay.editors.tools import TOOL_SETS, Session
from docrelay.editors.workspace import Scripts, Workspace
from docrelay.results.blobs import Blobs
from docrelay.results.journal import Journal
from tests.pictures import picture, picture_environment
from tests.support import calls, environment, read_rows, refusal, write_jsonl

FLIP = "from PIL import Image; Image.open('{0}').transpose(Image.Transpose.FLIP_TOP_BOTTOM).save('{0}')"


@pytest.fixture
def dataset(tmp_path):
    beside = {"distractor_context/notes.md": "Keep.\n", "distractor_context/logo.bmp": to_field(picture("BMP"))}
    return write_jsonl(tmp_path / "dataset.jsonl", [picture_environment(files=beside)])


def test_a_tool_loop_is_resumed_rescored_and_shown(serve, relay, cli, results, tmp_path):
    script, finish = calls(("run_python", {"code": FLIP.format("workspace/doc.png")})), calls(("finish", {}))
    server = serve([script, refusal(400), finish, script, finish])
    flags = ("--model_names", "agentic-m", "--num_round_trips", 1)
    assert relay(*flags).status != 0
    assert relay(*flags).status == 0
    assert len(server.requests) == 5
    assert "Pillow" in server.requests[0]["messages"][0]["content"]
    forward, backward = read_rows(results)
    assert (forward["shortcut"], forward["files"]) == (False, {"notes.md": "Keep.\n"})
    assert forward["edit_size"] > 0.9
    assert backward["evaluation"]["fidelity"] == 1
    assert "collateral_damage" not in backward
    stored = {path.name: path.read_bytes() for path in (results / "blobs").iterdir()}
    assert set(stored) == {*forward["blobs"].values(), *backward["blobs"].values()}
    assert all(hashlib.sha256(data).hexdigest() == name for name, data in stored.items())
    assert not list((results / "journal" / "pending").iterdir())

    again = tmp_path / "again"
    assert cli("rescore", results, "--output", again).status == 0
    assert read_rows(again) == [forward, backward]
    assert {path.name for path in (again / "blobs").iterdir()} == set(stored)
    assert cli("report", again).status == 0
    assert cli("view", again, "--output", tmp_path / "site").status == 0

    (results / "blobs" / backward["blobs"]["doc.png"]).unlink()
    assert "must be copied with its blobs" in relay("--model_names", "agentic-m").err


def test_a_command_that_only_saves_the_file_again_has_taken_a_shortcut(relay, results, tmp_path):
    command = [sys.executable, "-c", "from PIL import Image; Image.open('doc.png').convert('RGBA').save('doc.png')"]
    (tmp_path / "models.toml").write_text(f"[m]\ncommand = {json.dumps(command)}\n")
    assert relay("--models_file", tmp_path / "models.toml", "--num_round_trips", 1).status == 0
    forward, backward = read_rows(results)
    assert forward["blobs"]["doc.png"] != hashlib.sha256(picture()).hexdigest()
    assert (forward["shortcut"], forward["edit_size"], backward["evaluation"]["score"]) == (True, 0, 1)


def test_what_is_written_for_text_is_never_handed_bytes(serve, dataset, results):
    hidden = environment("old", edits=1, files={"distractor_context/logo.png": to_field(picture())})
    write_jsonl(dataset, [picture_environment(), hidden, environment("misfiled", text=to_field(picture()))])
    server, seen = serve([]), {"plain": set(), "able": set()}

    def plain(task):
        seen["plain"] |= {(name, type(content)) for name, content in task.files.items()}
        return task.files

    def able(task):
        seen["able"] |= {(name, type(content)) for name, content in task.files.items()}
        return task.files

    able.binary = True
    options = {"input_path": dataset, "results_folder": results, "num_round_trips": 1}
    left_out = docrelay.run([plain, able], **options).left_out
    assert seen == {"plain": {("doc.srt", str)}, "able": {("doc.srt", str), ("doc.png", bytes)}}
    assert left_out["pic"].startswith("for plain, its files are not text")
    assert left_out["misfiled"] == "doc.srt is not UTF-8 text, and subtitles reads only that"
    with pytest.raises(InputError, match="agentic-MODEL"):
        docrelay.run("m", sample_id=["pic"], **options)
    assert not server.requests


def test_the_text_tools_point_to_scripts():
    task = Task({"doc.png": picture(), "a.txt": "PNG\n"}, "", ("b.png",), binary=True)
    session = Session(TOOL_SETS["edit"], Workspace(task, Scripts(10, 1000)))

    def call(name, **arguments):
        return session.call(name, json.dumps(arguments), 1).text

    assert "work on it with run_python" in call("read_file", filename="doc.png")
    assert "work on it with run_python" in call("replace_text", filename="doc.png", old_text="P", new_text="")
    assert call("search", text="PNG") == "a.txt:1:PNG"
    call("move_file", filename="doc.png", new_filename="b.png")
    assert session.workspace.files == {"a.txt": "PNG\n", "b.png": picture()}


def test_a_journal_keeps_bytes_and_their_order(tmp_path):
    value = {"files": {"a.png": picture(), "b.txt": "text", "c.png": b"\0", "gone": None}, "output": "done"}
    Journal(tmp_path / "step.jsonl").keep("script", lambda: value)
    again = Journal(tmp_path / "step.jsonl")
    assert list(again.get("script")["files"].items()) == list(value["files"].items())
    again.discard()
    assert not list(tmp_path.iterdir())


def test_a_blob_is_only_ever_what_its_hash_says(tmp_path):
    blobs = Blobs(tmp_path)
    digest = blobs.put(b"\xff")
    with pytest.raises(InputError, match="no SHA-256"):
        blobs.get("manifest.json")
    (tmp_path / digest).write_bytes(b"other")
    with pytest.raises(InputError, match="not what it was"):
        blobs.get(digest)
    assert blobs.get(blobs.put(b"\xff")) == b"\xff"


def test_a_binary_file_that_happens_to_be_utf8_is_bytes():
    row = environment(domain="audio", name="quiet.wav", text="RIFF\0\0\0\0WAVE")
    assert Environment.from_row(row).seed == {"quiet.wav": b"RIFF\0\0\0\0WAVE"}


def test_an_environment_is_made_from_a_binary_file_and_exported_whole(cli, serve, tmp_path):
    (tmp_path / "plan.png").write_bytes(picture())
    draft = {"name": "turned", "files": ["plan.png"], "forward": "Turn it left.", "backward": "Turn it right."}
    server = serve([json.dumps({"edits": [draft]})])
    flags = ("--output", tmp_path / "samples", "--draft_edits", "m", "--num_edits", 1)
    assert "save it as UTF-8" in cli("new", tmp_path / "plan.png", "--domain", "text", *flags).err
    assert cli("new", tmp_path / "plan.png", *flags).status == 0
    assert "16 x 16" in server.requests[0]["messages"][0]["content"]
    cli("export", "--input_path", tmp_path / "samples", "--output", tmp_path / "one.jsonl", "--seal")
    assert docrelay.load_dataset(tmp_path / "one.jsonl")["plan"].seed == {"plan.png": picture()}


def test_predictions_spell_bytes_as_datasets_do(cli, dataset, tmp_path):
    rows = [{"sample_id": "pic", "files": {"doc.png": text}} for text in (to_field(picture()), "base64:A")]
    cli(
        "score", "--input_path", dataset, "--predictions", write_jsonl(tmp_path / "p", rows), "--output", tmp_path / "o"
    )
    good, bad = (row["evaluation"] for row in read_rows(tmp_path, "o"))
    assert (good["score"], bad["error"]) == (1, "bad_row")
