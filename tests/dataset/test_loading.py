import json
import os
import subprocess
import sys

import pytest

from docrelay import InputError
from docrelay.dataset import hub
from docrelay.dataset.loading import load_dataset
from tests.support import Raw, captions, environment, write_jsonl


def write_folder(root, row):
    folder = root / row["sample_id"]
    for name, text in row["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    flat = {key: row[key] for key in ("sample_id", "sample_type", "states")} | row["metadata"]
    (folder / "sample.json").write_text(json.dumps(flat))
    return folder


def test_a_folder_and_its_row_are_one_environment(tmp_path):
    files = {"distractor_context/notes.md": "a\r\nb", "basic_state/extra.txt": "shown"}
    write_folder(tmp_path / "samples", environment(files=files | {"data.bin": b"\xff\x00"}, custom=3))
    write_jsonl(tmp_path / "d.jsonl", [environment(files=files | {"data.bin": "base64:/wA="}, custom=3)])
    a, b = (load_dataset(tmp_path / name).environments["one"] for name in ("samples", "d.jsonl"))
    assert a.states == b.states
    assert a.metadata == b.metadata
    assert a.files == b.files
    assert a.digest == b.digest
    assert a.seed == {"doc.srt": captions()}
    assert a.distractors == {"notes.md": "a\r\nb"}
    assert a.metadata["custom"] == 3
    assert set(a.first_files) == {"doc.srt", "extra.txt"}
    assert a.contents["data.bin"] == b"\xff\x00"


def test_a_file_saved_on_windows_and_a_context_mapping_load(tmp_path):
    row = environment()
    row["states"][0]["context"] = {"doc.srt": "the captions"}
    (tmp_path / "d.jsonl").write_bytes(b"\xef\xbb\xbf" + json.dumps(row).encode() + b"\r\n\r\n")
    assert load_dataset(tmp_path / "d.jsonl").environments["one"].start.names == ("doc.srt",)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda row: row.pop("states"), "states: Field required"),
        (lambda row: row["states"][1].update(prompts=[]), "'edit1' has no prompt back"),
        (lambda row: row["states"].pop(), "'edit3', which is not in states"),
        (lambda row: row["files"].clear(), "lists 'doc.srt'"),
        (lambda row: row["files"].update({"../x": ""}), "leaves its folder"),
        (lambda row: row["files"].update({"/etc/x": ""}), "leaves its folder"),
        (lambda row: row["files"].update({"a\\..\\..\\x": ""}), "leaves its folder"),
        (lambda row: row["states"][1].update(context=["C:/x"]), "leaves its folder"),
        (lambda row: row["files"].update({"x": "base64:A"}), "x cannot be decoded"),
        (lambda row: row.update(sample_id="one"), "used twice"),
    ],
)
def test_a_broken_row_is_named_by_line_and_cause_before_any_call(spoil, cause, dataset, relay, serve):
    server, row = serve([]), environment("two")
    spoil(row)
    write_jsonl(dataset, [environment("one"), row])
    finished = relay()
    assert finished.status == 2
    assert "line 2" in finished.err
    assert cause in finished.err
    assert server.requests == []


@pytest.mark.parametrize("line", ["{oops", "[1]", "[" * 100_000])
def test_a_line_that_is_no_object_is_named(tmp_path, line):
    (tmp_path / "d.jsonl").write_text(line)
    with pytest.raises(InputError, match="line 1"):
        load_dataset(tmp_path / "d.jsonl")


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "d.jsonl").write_text(json.dumps(environment()), encoding="utf-16")
    with pytest.raises(InputError, match="line 1: not UTF-8"):
        load_dataset(tmp_path / "d.jsonl")


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    (tmp_path / "secret").write_text("x")
    (write_folder(tmp_path / "samples", environment()) / "basic_state" / "link.txt").symlink_to(tmp_path / "secret")
    with pytest.raises(InputError, match="leaves its folder"):
        load_dataset(tmp_path / "samples")


def test_the_hub_is_asked_for_the_pinned_revision_and_another_hash_is_a_warning(tmp_path, dataset, serve, results):
    server = serve(lambda _: Raw(dataset.read_bytes(), 200, (("ETag", '"abc"'), ("X-Repo-Commit", hub.REVISION))))
    settings = {"HF_ENDPOINT": server.root, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = ["-m", "docrelay", "relay", "--model_names", "control-perfect", "--results_folder", str(results)]
    done = subprocess.run([sys.executable, *command], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"/datasets/microsoft/delegate52/resolve/{hub.REVISION}/delegate52.jsonl" in server.paths
    assert "not the release's" in done.stderr
    manifest = json.loads((results / "manifest.json").read_text())
    assert manifest["datasets"] == [{"source": "huggingface", "sha256": hub.file_hash(dataset)}]
