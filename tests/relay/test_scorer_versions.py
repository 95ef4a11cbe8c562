"""A domain's scorer moves on, and a folder that it scored is resumed."""

import json
import shutil
from dataclasses import replace

import pytest

import docrelay
import domains
from docrelay.core.errors import Unscorable
from docrelay.core.fences import write_files
from docrelay.relay import scorer_versions
from docrelay.scoring import Examiner
from tests.support import ROOT, captions, environment, read_rows, write_jsonl

LOSSY = ("--model_names", "control-lossy")
SUBTITLES = "results_subtitles_*.jsonl"


@pytest.fixture
def mend(monkeypatch):
    """`mend(domain, ...)` raises that domain's version, changes its other fields, and returns the version."""
    real, mended = domains.get_domain, {}
    monkeypatch.setattr(domains, "get_domain", lambda name: mended.get(name) or real(name))

    def raise_version(name, by=1, **changes):
        mended[name] = replace(real(name), version=real(name).version + by, **changes)
        return mended[name].scorer_version

    return raise_version


@pytest.fixture
def scored(relay, dataset, results):
    """The rows of a finished run in two domains. In the folder, subtitles' scores are a faulty scorer's."""
    notes = environment("notes", domain="text", name="doc.txt", text=captions(9))
    write_jsonl(dataset, [environment("one", text=captions(30)), environment("two", text=captions(20)), notes])
    relay("--model_names", "control-lossy", "control-empty")
    rows = read_rows(results)
    for path in results.glob(SUBTITLES):
        spoil(path)
    return rows


def spoil(path):
    rows = read_rows(path.parent, path.name)
    for row in rows:
        if row.get("evaluation"):
            row["evaluation"]["score"] = 0.123
        if "backward_score" in row:
            row["backward_score"] = 0.123
    write_jsonl(path, rows)


def without_versions(rows):
    return [{key: value for key, value in row.items() if key != "scorer_version"} for row in rows]


def snapshot(folder, pattern="**/*.json*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def ranking(*folders):
    return docrelay.tables(*folders)["ranking"]


def test_resuming_rescores_all_rows_of_that_domain_and_no_other(scored, mend, relay, results):
    old, notes = snapshot(results, SUBTITLES), snapshot(results, "results_text_*")
    version = mend("subtitles")
    finished = relay(*LOSSY, "--sample_id", "notes")
    assert finished.status == 0, finished.err
    assert f"subtitles scorer is now version {version}: rescored 16 stored steps" in finished.err
    assert without_versions(read_rows(results)) == scored
    assert snapshot(results, "results_text_*") == notes
    assert sorted(snapshot(results / "superseded").values()) == sorted(old.values())
    assert json.loads((results / "manifest.json").read_text())["scorer_versions"]["subtitles"] == version
    assert "rescored" not in relay(*LOSSY).err


def test_only_runs_with_that_domain_change_their_signature(mend, relay, dataset, tmp_path):
    write_jsonl(dataset, [environment("one"), environment("notes", domain="text", name="doc.txt")])

    def signature(name, *flags):
        relay(*LOSSY, "--results_folder", tmp_path / name, *flags)
        return ranking(tmp_path / name)["signature"][0]

    both, text = signature("both"), signature("text", "--domains", "text")
    mend("subtitles")
    assert signature("new text", "--domains", "text") == text
    assert signature("new both") != both
    assert signature("both") == signature("new both")


def test_a_dry_run_says_so_and_changes_nothing(scored, mend, relay, results):
    before = snapshot(results)
    mend("subtitles")
    assert "would rescore" in relay(*LOSSY, "--dry_run").err
    assert snapshot(results) == before


def test_a_later_scorer_is_refused(mend, relay, results):
    later = mend("subtitles")
    relay(*LOSSY)
    before = snapshot(results)
    mend("subtitles", by=0)
    assert f"scored by version {later} of the subtitles scorer" in relay(*LOSSY).err
    assert snapshot(results) == before


@pytest.mark.parametrize("writes", range(4))
def test_a_stop_between_any_two_writes_loses_nothing(scored, mend, relay, results, monkeypatch, writes):
    old, real, left = snapshot(results, SUBTITLES), scorer_versions.replace_file, [writes]

    def replace_file(path, data):
        real(path, data)
        left[0] -= 1
        if left[0] == -1:
            raise SystemExit(137)

    monkeypatch.setattr(scorer_versions, "replace_file", replace_file)
    mend("subtitles")
    assert relay(*LOSSY).status == 137
    assert len(read_rows(results)) == len(scored)
    assert relay(*LOSSY).status == 0
    assert without_versions(read_rows(results)) == scored
    assert sorted(snapshot(results / "superseded").values()) == sorted(old.values())


def test_published_rows_and_other_lines_keep_their_bytes(scored, mend, relay, results):
    path = results / "results_subtitles_control-lossy.jsonl"
    theirs = {key: value for key, value in scored[1].items() if key not in ("relay_id", "format_version")}
    lines = json.dumps(theirs | {"evaluation": {"score": 0.5}}).encode() + b'\r\n{"torn": \n'
    path.write_bytes(lines + path.read_bytes())
    mend("subtitles")
    assert relay(*LOSSY).status == 0
    assert path.read_bytes().startswith(lines)


def test_rows_that_cannot_be_graded_keep_their_version_until_they_can(scored, mend, relay, results, cli, tmp_path):
    def refuse(_):
        raise Unscorable("there is no sandbox")

    before = ranking(results)
    mend("subtitles", examiner=Examiner(check=refuse, grade=refuse))
    finished = relay(*LOSSY)
    assert "could not be graded again" in finished.err
    cli("rescore", results, "--output", tmp_path / "copy")
    for folder in (results, tmp_path / "copy"):
        after = ranking(folder).set_index("model").loc["control-lossy"]
        assert after["signature"] == before["signature"][0]
        assert after["rs"] == before.set_index("model")["rs"]["control-lossy"]
    mend("subtitles")
    relay(*LOSSY)
    assert without_versions(read_rows(results)) == scored


def test_a_trials_third_row_follows_its_steps(mend, cli, dataset, results):
    flags = ("--input_path", dataset, "--output_folder", results, "--num_runs", 1, "--sample_id", "one", *LOSSY)
    table = cli("single", *flags).out
    path = results / "one_control-lossy.jsonl"
    spoil(path)
    write_jsonl(path, read_rows(results)[:-1])
    mend("subtitles")
    assert cli("single", *flags).out == table


@pytest.mark.parametrize("verdicts_kept", [True, False])
def test_a_released_folder_is_rescored_with_no_call(mend, serve, cli, tmp_path, verdicts_kept):
    released = shutil.copytree(ROOT / "tests" / "released" / "v1", tmp_path / "released")
    folder, server = released / "interrupted", serve(lambda _: write_files({}))
    if not verdicts_kept:
        (folder / "journal" / "judgements.jsonl").unlink()
    before = read_rows(folder, "results_fiction_*")
    version = mend("fiction")
    mend("subtitles")
    flags = ("--input_path", released / "interrupted.jsonl", "--sample_id", "one", "--results_folder", folder)
    finished = cli("relay", *flags, *LOSSY)
    assert finished.status == 0, finished.err
    assert server.requests == []
    after = read_rows(folder, "results_fiction_*")
    assert [row["evaluation"]["score"] for row in after] == [row["evaluation"]["score"] for row in before]
    assert {row["scorer_version"] for row in after} == {version if verdicts_kept else 1}
