import json
import os

import pytest

import docrelay
from tests.guard.repositories import BOM, NOTES, Repo, new_repo


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return new_repo(tmp_path, monkeypatch)


def found(*paths, **options):
    return [(finding.file, finding.rule) for finding in docrelay.check(*paths, **options).findings]


def test_the_working_tree_is_checked_repaired_and_restored_and_git_is_left_alone(repo, cli, monkeypatch):
    repo.commit({"docs/a.txt": NOTES, "b.txt": NOTES, "gone.txt": "Old.\n", "touched.txt": NOTES})
    assert cli("check") == (0, "", "")
    repo.write({"docs/a.txt": BOM + NOTES + b"More.\n", "b.txt": BOM + NOTES, "gone.txt": None, "new.txt": "New.\n"})
    os.utime(repo.root / "touched.txt", (1, 1))  # Which would make most git commands refresh the index.
    untouched = repo.gits_own_files()
    monkeypatch.chdir(repo.root / "docs")
    status, out, _ = cli("check", "--format", "json")
    assert (status, [finding["file"] for finding in json.loads(out)["findings"]]) == (1, ["b.txt", "docs/a.txt"])
    assert found(".") == found("a.txt") == [("docs/a.txt", "byte-order-mark")]
    assert cli("check", "--fix").status == 0
    assert repo.read("docs/a.txt") == NOTES + b"More.\n"
    assert cli("check", "--undo").status == 0
    assert repo.read("b.txt") == BOM + NOTES
    assert repo.gits_own_files() == untouched


def test_staged_reads_the_index_and_repairs_only_a_file_that_equals_it(repo, cli):
    repo.commit({"a.txt": NOTES, "b.txt": NOTES, "c.txt": NOTES})
    repo.write({"a.txt": BOM + NOTES, "b.txt": BOM + NOTES})
    repo.git("add", "-A")
    repo.write({"b.txt": BOM + NOTES + b"Not staged.\n", "c.txt": BOM + NOTES})
    untouched = repo.gits_own_files()
    assert [file for file, _ in found(staged=True)] == ["a.txt", "b.txt"]
    status, _, err = cli("check", "--staged", "--fix")
    assert status == 1 and "git add" in err
    assert (repo.read("a.txt"), repo.read("b.txt")) == (NOTES, BOM + NOTES + b"Not staged.\n")
    assert repo.gits_own_files() == untouched


def test_since_starts_where_the_branch_forked(repo, cli, monkeypatch):
    repo.commit({"a.txt": NOTES, "b.txt": BOM + NOTES, "c.txt": NOTES})
    repo.git("branch", "work")
    repo.commit({"b.txt": NOTES})
    repo.git("checkout", "-q", "work")
    repo.commit({"a.txt": BOM + NOTES})
    repo.write({"c.txt": BOM + NOTES})
    assert [file for file, _ in found(since="main")] == ["a.txt", "c.txt"]
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "main")
    assert cli("check", "--staged").out.startswith("a.txt:1: byte-order-mark")


def test_a_merge_does_not_answer_for_the_other_branch(repo):
    repo.commit({"a.txt": NOTES})
    repo.git("checkout", "-qb", "other")
    repo.commit({"a.txt": BOM + NOTES})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "other")
    assert found(staged=True) == []


@pytest.mark.parametrize("staged", [False, True])
def test_a_renamed_file_is_held_to_its_earlier_self(repo, staged):
    repo.commit({"a.txt": NOTES})
    repo.write({"a.txt": None, "0/b.txt": NOTES.replace(b"\n", b"\r\n"), "c.txt": BOM + b"Another.\n"})
    if staged:
        repo.git("add", "-A")
    assert found(staged=staged) == [("0/b.txt", "line-ends")]


def test_before_the_first_commit_every_file_is_new(repo):
    repo.write({"a.txt": BOM + NOTES})
    repo.git("add", "-A")
    assert found() == found(staged=True) == []
    assert found(protect="a.txt") == found(protect="a.txt", staged=True) == [("a.txt", "protected")]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("setup", ["autocrlf", "* text=auto", "* text eol=crlf"])
def test_line_ends_that_git_converts_are_no_finding_and_a_repair_keeps_them(repo, setup, line_end):
    if setup == "autocrlf":
        repo.git("config", "core.autocrlf", "true")
    repo.commit({"a.txt": NOTES, ".gitattributes": "" if setup == "autocrlf" else setup})
    wanted = (NOTES + b"More.\n").replace(b"\n", line_end)
    for staged in (False, True):
        repo.write({"a.txt": BOM + wanted})
        repo.git("add", "-A")
        assert [finding.rule for finding in docrelay.check(staged=staged, fix=True).fixed] == ["byte-order-mark"]
        assert repo.read("a.txt") == wanted


def test_a_filtered_file_is_compared_as_it_is_checked_out(repo):
    for way in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{way}", "tr a-zA-Z n-za-mN-ZA-M")
    repo.commit({"a.txt": NOTES, ".gitattributes": "a.txt filter=rot\n"})
    repo.write({"a.txt": b""})
    docrelay.check(fix=True)
    assert repo.read("a.txt") == NOTES


def test_the_executable_bit_counts_where_git_trusts_it(repo):
    repo.commit({"run.sh": "#!/bin/sh\ntrue\n"})
    (repo.root / "run.sh").chmod(0o755)
    assert found() == [("run.sh", "executable-bit")]
    repo.git("config", "core.fileMode", "false")
    repo.write({"run.sh": "#!/bin/sh\nfalse\n"})
    assert found() == []


def test_a_submodule_and_a_linked_worktree(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.git("init", "-q")
    library.commit({"a.txt": NOTES})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.commit({"b.txt": NOTES})
    repo.write({"lib/a.txt": BOM + NOTES})
    assert found() == [("lib/a.txt", "byte-order-mark")]
    Repo(repo.root / "lib").commit({})
    repo.git("add", "lib")
    assert found() == found(staged=True) == []
    repo.git("worktree", "add", "-q", tmp_path / "second")
    (tmp_path / "second" / "b.txt").write_bytes(BOM + NOTES)
    assert found(tmp_path / "second") == [("b.txt", "byte-order-mark")]


def test_odd_names_and_links(repo, cli, tmp_path):
    names = ["-a b.txt", ":(glob)*.txt", 'q"\t\n.txt', "café [1].txt", os.fsdecode(b"\xff.txt"), "HEAD"]
    repo.commit(dict.fromkeys([*names, "link.txt"], NOTES))
    repo.write(dict.fromkeys(names, BOM + NOTES) | {"link.txt": None})
    (tmp_path / "outside.txt").write_bytes(BOM + NOTES)
    (repo.root / "link.txt").symlink_to(tmp_path / "outside.txt")
    repo.git("add", "-A")
    assert [file for file, _ in found(staged=True)] == sorted(names)
    assert len(cli("check", "--fix").out.splitlines()) == len(names)
    assert {repo.read(name) for name in names} == {NOTES}
    assert (tmp_path / "outside.txt").read_bytes() == BOM + NOTES


def test_bad_input(repo, cli, tmp_path):
    repo.commit({"a.txt": NOTES})
    for arguments, cause in [
        (["--since", "nowhere"], "no commit 'nowhere'"),
        (["--since=--output=x"], "no commit"),
        ([tmp_path / "home"], "in no git repository"),
        (["missing.txt"], "does not exist"),
        (["a.txt", "a.txt", "--staged"], "not both"),
        (["--request", "Tidy it"], "go together"),
        (["--allow", "a.txt:"], "no pattern"),
    ]:
        status, _, err = cli("check", *arguments)
        assert status == 2 and cause in err
