import json

from tests.support import captions, environment, read_rows, write_jsonl


def test_files_and_replies_are_scored_and_a_bad_row_fails_alone(cli, dataset, tmp_path):
    rows = [
        json.dumps({"id": 1, "sample_id": "one", "files": {"doc.srt": captions()}}),
        "{torn",
        json.dumps({"id": 3, "sample_id": "nine", "reply": ""}),
        json.dumps({"id": 4, "sample_id": "two", "files": {"doc.srt": 4}}),
        json.dumps({"id": 5, "sample_id": "two", "reply": f"Sure.\n```doc.srt\n{captions(3)}```"}),
    ]
    (tmp_path / "in.json").write_bytes(("\ufeff" + "\r\n\r\n".join(rows)).encode())
    out = tmp_path / "out" / "scores.jsonl"
    finished = cli("score", "--input_path", dataset, "--predictions", tmp_path / "in.json", "--output", out)
    scored = read_rows(out.parent)
    assert [row.get("id") for row in scored] == [1, None, 3, 4, 5]
    assert [row["evaluation"].get("fidelity") for row in scored] == [1, None, None, None, 0.5]
    assert set(scored[0]) == {"id", "sample_id", "evaluation", "seconds"}
    assert (finished.status, "line 3: not valid JSON" in finished.err) == (1, True)
    # Precision is 1 in both rows, recall 1 and 1/2, F1 1 and 2/3.
    by_name = {line[:18].strip(): line.split()[-3:] for line in finished.out.split("\n")}
    assert by_name["subtitles"] == by_name["category creative"] == ["100.0", "75.0", "83.3"]


def test_an_array_is_read_and_never_overwritten(cli, dataset, tmp_path):
    path = tmp_path / "in.json"
    path.write_text(json.dumps([{"sample_id": "one", "files": {"doc.srt": captions()}}], indent=2))
    assert "100.0" in cli("score", "--input_path", dataset, "--predictions", path).out
    assert cli("score", "--input_path", dataset, "--predictions", path, "--output", path).status == 2


def test_tests_that_the_seed_itself_fails_give_no_score_and_no_judge_is_marked(cli, dataset, tmp_path):
    broken = {"testing.py": "import not_installed_anywhere\n"}
    program = environment("code", domain="python", name="a.py", text="x = 1\n", files=broken)
    write_jsonl(dataset, [program, environment("tale", domain="fiction", name="a.txt", text="One.\n\nTwo.\n")])
    rows = [{"sample_id": "code", "files": {"a.py": "x = 1\n"}}, {"sample_id": "tale", "files": {"a.txt": "One.\n"}}]
    flags = ("--predictions", write_jsonl(tmp_path / "in", rows), "--output", tmp_path / "out", "--unsafe_no_sandbox")
    assert "not_installed_anywhere" in cli("score", "--input_path", dataset, *flags).err
    code, tale = (row["evaluation"] for row in read_rows(tmp_path, "out"))
    assert "score" not in code
    assert (tale["score"], tale["score_source"]) == (0.5, "fidelity")
