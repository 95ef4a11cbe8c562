import json
import subprocess

import pytest

from docrelay import compare
from docrelay.core.listing import list_files
from tests.domains.starters import starter

BLOB = b"\x00\x01\xff" * 9


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


def entries(evaluation):
    return [(entry["file"], entry["kind"]) for entry in evaluation["damage"]]


def test_each_file_is_read_in_its_own_format_and_pooled_by_records(cli, tmp_path):
    seed = {".github/ci.yml": "test: true\nlint: true\n", "a.toml": "a = 1\nb = 2\nc = 3\n", "logo.bin": BLOB}
    candidate = seed | {".github/ci.yml": "test: false\nlint: true\n", "a.toml": "a = 7\nb = 2\nc = 9\n"}
    folders = write(tmp_path / "a", seed | {".git/HEAD": "1"}), write(tmp_path / "b", candidate)
    found = json.loads(cli("diff", *folders, "--format", "json").out)
    assert found == compare(None, *folders) == compare(None, seed, candidate)
    assert entries(found) == [(".github/ci.yml", "changed"), ("a.toml", "changed"), ("a.toml", "changed")]
    assert (found["domain"], found["seed_records"], found["fidelity"]) == ("mixed", 6, 0.5)
    assert found["score"] == pytest.approx((2 * 0.65 + 1 + 1) / 6)
    assert cli("diff", *folders).out.startswith(".github/ci.yml, line 1: value .test: value true -> false\n")


def test_a_folder_of_one_format_keeps_its_domain_and_components():
    seed = {"a.json": '{"k": 1}', "b.json": '{"k": 2}'}
    found = compare(None, seed, seed | {"b.json": '{"k": 3}'})
    assert set(compare("json", seed, seed)) <= set(found)
    assert (found["domain"], found["value_score"]) == ("json", 0.5)


def test_values_swapped_between_folders_are_damage():
    small, large = (f'resource "vm" "web" {{\n  size = "{size}"\n}}\n' for size in ("small", "large"))
    found = compare(None, {"dev/main.tf": small, "prod/main.tf": large}, {"dev/main.tf": large, "prod/main.tf": small})
    assert entries(found) == [("dev/main.tf", "changed"), ("prod/main.tf", "changed")]


def test_a_feed_is_read_together_and_its_neighbours_apart():
    feed = {f"gtfs/{name}": text for name, text in starter("transit").seed.items()} | {"gtfs/notes.txt": "Words."}
    found = compare(None, feed, feed | {"gtfs/agency.txt": feed["gtfs/agency.txt"].replace("http", "ftp")})
    assert [(file["domain"], len(file["names"])) for file in found["files"]] == [("transit", 10), ("text", 1)]
    assert entries(found) == [("gtfs/agency.txt", "changed")]


@pytest.mark.parametrize("name", ["a.yml", "a.bin", "a.docx", "a.png", "a.srt"])
@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (None, "a: 1\nb: 2\n", "invented"),
        (None, "", "invented"),
        ("", "a: 1\nb: 2\n", "invented"),
        ("a: 1\nb: 2\n", None, "lost"),
        ("a: 1\nb: 2\n", "", "lost"),
        ("", None, "lost"),
        (BLOB, BLOB + b"1", "changed"),
        (BLOB, BLOB, None),
        ("", "", None),
    ],
)
def test_a_new_deleted_empty_or_binary_file_is_one_entry(name, before, after, kind):
    seed, candidate = ({} if content is None else {name: content} for content in (before, after))
    found = compare(None, seed | {"z.md": "Kept."}, candidate | {"z.md": "Kept."})
    assert entries(found) == ([(name, kind)] if kind else [])
    assert (found["fidelity"] == 1) == (found["score"] == 1) == (kind is None)


def test_a_deleted_file_costs_its_records_and_a_renamed_one_costs_one():
    seed = {"a.yml": "a: 1\nb: 2\nc: 3\n", "b.yml": "d: 4\n"}
    assert compare(None, seed, {"b.yml": seed["b.yml"]})["fidelity"] == 0.25
    renamed = compare(None, seed, {"c.yml": seed["a.yml"], "b.yml": seed["b.yml"]})
    assert ([entry["after"] for entry in renamed["damage"]], renamed["fidelity"]) == (["c.yml"], 0.8)


def test_a_file_that_no_longer_parses_spares_the_others(cli, tmp_path):
    seed = {"a.json": '{"k": 1, "l": 2}', "b.json": "[1]"}
    folders = write(tmp_path / "a", seed), write(tmp_path / "b", {"a.json": "Sorry.", "b.json": "[2]"})
    lines = cli("diff", *folders).out.splitlines()
    assert lines[0].startswith("a.json: Nothing can be read: not JSON")
    assert lines[1].startswith("b.json, line 1")


def test_a_chosen_domain_reads_the_folder_as_one_document(tmp_path):
    seed = write(tmp_path / "a", {"jobs.json": '{"k": 1}', "logo.bin": BLOB})
    candidate = write(tmp_path / "b", {"jobs.yaml": "k: 1", "logo.bin": BLOB + b"1"})
    assert entries(compare("json", seed, candidate)) == [("logo.bin", "changed")]


def test_ignore_files_are_read_as_git_reads_them(tmp_path):
    names = ["a.log", "keep.log", "build/x", "build/keep.log", "src/build", "src/a.log", "src/b.tmp", "top", "src/top"]
    names += [
        "doc/a/b.pdf",
        "doc/c.txt",
        "out/a",
        "out/keep/b",
        "out/keep/c.log",
        "only/a.py",
        "only/d/b.py",
        "only/d/c",
    ]
    rules = "\ufeff*.log\r\n!keep.log\nbuild/\n/top\ndoc/**/*.pdf\n!\nout/*\n!out/keep/\n"
    ignores = {".gitignore": rules, "src/.gitignore": "!a.log\n*.tmp", "only/.gitignore": "*\n!*/\n!*.py\n"}
    write(tmp_path, dict.fromkeys(names, "") | ignores)
    with_no_repository = list_files(tmp_path)
    git(tmp_path, "init", "-q")
    assert with_no_repository == list_files(tmp_path) == git(tmp_path, "ls-files", "-o", "--exclude-standard").split()
    git(tmp_path, "add", "--force", "a.log")
    assert "a.log" in list_files(tmp_path)
    assert list_files(tmp_path / "build") == ["keep.log", "x"]


def test_a_new_ignore_rule_hides_no_edit(tmp_path):
    seed = write(tmp_path / "a", {"key.txt": "one", ".gitignore": "*.o\n", "x.o": "1"})
    candidate = write(tmp_path / "b", {"key.txt": "ore", ".gitignore": "*.o\nkey.txt\n", "x.o": "2"})
    assert entries(compare(None, seed, candidate)) == [(".gitignore", "invented"), ("key.txt", "changed")]


def test_a_link_is_compared_by_its_target_and_never_followed(tmp_path):
    write(tmp_path, {"a/x.md": "Same.", "b/x.md": "Same.", "outside/secret.md": "Secret."})
    (tmp_path / "a/link").symlink_to("nowhere")
    (tmp_path / "b/link").symlink_to("../outside")
    (entry,) = compare(None, tmp_path / "a", tmp_path / "b")["damage"]
    assert (entry["before"], entry["after"]) == ("a link to nowhere", "a link to ../outside")


def test_without_git_nothing_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write(tmp_path, {".gitignore": "*.o", "src/x.o": "", ".hg/store": ""})
    assert list_files(tmp_path) == [".gitignore", "src/x.o"]
