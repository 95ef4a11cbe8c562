import json

import pytest

from docrelay.dataset.loading import STARTER, load_dataset
from docrelay.dataset.sealing import CANARY
from tests.support import captions, environment, read_rows, write_jsonl


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("flags", [(), ("--seal",)])
def test_a_folder_comes_back_from_jsonl_byte_for_byte(cli, tmp_path, flags):
    cli("export", "--input_path", STARTER / "subtitles_starter", "--output", tmp_path / "a")
    sample = tmp_path / "a" / "subtitles_starter"
    assert contents(sample) == contents(STARTER / "subtitles_starter")
    for name, data in {
        "x.bin": bytes(range(256)),
        "y.txt": b"base64:AAAA",
        "z.txt": b"\xef\xbb\xbfa\r\nb",
        "e": b"",
    }.items():
        (sample / name).write_bytes(data)
    (sample / "sample.json").write_bytes((sample / "sample.json").read_bytes().replace(b"\n", b"\r\n"))
    assert cli("export", "--input_path", tmp_path / "a", "--output", tmp_path / "d.jsonl", *flags).status == 0
    assert cli("export", "--input_path", tmp_path / "d.jsonl", "--output", tmp_path / "b").status == 0
    assert contents(tmp_path / "b") == contents(tmp_path / "a")
    assert "exists already" in cli("export", "--input_path", tmp_path / "d.jsonl", "--output", tmp_path / "b").err


def test_a_row_comes_back_from_a_folder_with_its_unknown_keys(cli, dataset, tmp_path):
    row = environment(states="a clash", other={"deep": [1]}) | {"licence_note": "é"}
    write_jsonl(dataset, [row])
    cli("export", "--input_path", dataset, "--output", tmp_path / "folder")
    cli("export", "--input_path", tmp_path / "folder", "--output", tmp_path / "again.jsonl")
    assert read_rows(tmp_path, "again.jsonl") == [row]


@pytest.mark.parametrize("name", ["sealed.jsonl", "sealed/one/sample.json"])
def test_a_sealed_dataset_shows_its_canary_and_no_content_and_loads(cli, dataset, tmp_path, name):
    output = tmp_path / name.split("/")[0]
    cli("export", "--input_path", dataset, "--output", output, "--seal")
    text = (tmp_path / name).read_text()
    assert CANARY in text
    assert "-->" not in text
    assert "make edit" not in text
    assert load_dataset(output).environments["one"].digest == load_dataset(dataset).environments["one"].digest
    (tmp_path / name).write_text(text.replace("BENCHMARK", "benchmark"))
    assert "altered" in cli("list", "environments", "--input_path", output).err


def test_validate_tells_errors_from_advice_and_says_how_to_mend(cli, dataset):
    sloppy = environment("sloppy", files={"distractor_context/out.csv": "a"})
    sloppy["states"][1].update(context=["out.csv"], semantic_operations=["sortng"])
    sloppy["states"][2]["prompts"][0]["prompt"] = "Undo the sorting."
    write_jsonl(dataset, [environment("small", text=captions(20)), sloppy, environment("prose", text="Words."), {}])
    finished = cli("validate", "--input_path", dataset)
    assert finished.status == 1
    for line in (
        "line 4: sample_id: Field required",
        "ok   small:",
        "advice: no licence is given: set context_license",
        "error: edit1: the distractor out.csv matches out.csv: rename the distractor",
        "did you mean sorting?",
        "advice: edit2: 'Undo' in the backward instruction hints at a reversal",
        "error: it cannot be scored (the seed holds nothing",
        "1 of 4 pass",
    ):
        assert line in finished.out


def test_validate_says_when_fidelity_is_the_score(cli, tmp_path):
    (tmp_path / "queries.sql").write_text("".join(f"SELECT name FROM boat WHERE berth = {n};\n" for n in range(20)))
    assert cli("new", tmp_path / "queries.sql", "--output", tmp_path / "samples").status == 0
    printed = cli("validate", "--input_path", tmp_path / "samples").out
    assert "scored by fidelity" in printed
    assert "the seed has none of the records that the dbschema formula weighs" in printed


def test_your_own_file_can_be_relayed_at_once(cli, tmp_path, relay):
    (tmp_path / "My talk.srt").write_text(captions(20))
    assert cli("new", tmp_path / "My talk.srt", "--output", tmp_path / "samples").status == 0
    assert cli("validate", "--input_path", tmp_path / "samples").status == 0
    assert "100.0" in relay("--input_path", tmp_path / "samples", "--model_names", "control-perfect").out
    assert "exists already" in cli("new", tmp_path / "My talk.srt", "--output", tmp_path / "samples").err


def test_drafted_edits_are_checked_and_marked_and_a_useless_reply_is_kept(cli, serve, tmp_path):
    good = {"name": "As VTT!", "files": ["a.vtt"], "tags": ["format_knowledge", "x"], "forward": "F", "backward": "B"}
    server = serve(["Sorry.", json.dumps({"edits": [good, good, good | {"files": ["../a"]}, {"name": "half"}]})])
    (tmp_path / "a.srt").write_text(captions())
    command = ("new", tmp_path / "a.srt", "--output", tmp_path / "samples", "--draft_edits", "m")
    assert cli(*command).status == 1
    assert (tmp_path / "samples" / "a.reply.txt").read_text() == "Sorry."
    assert cli(*command).status == 0
    made = load_dataset(tmp_path / "samples").environments["a"]
    assert [edit.state.state_id for edit in made.edits] == ["as_vtt", "as_vtt_2"]
    assert made.edits[0].state.semantic_operations == ["format_knowledge"]
    assert made.metadata["edits_origin"] == "model-written, by m"
    assert captions() in server.requests[0]["messages"][0]["content"]
