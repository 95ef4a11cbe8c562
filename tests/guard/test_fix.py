"""`docrelay check` on two files or folders: what it says, what `--fix` writes and what `--undo` brings back."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import docrelay
from docrelay.guard.fixing import undo

BEFORE = (
    b'name = "caf\xc3\xa9"\n\n\ndef size(box):\n    wide = box.width\n    tall = box.height\n    return wide * tall\n'
)
WANTED = BEFORE.replace(b"name", b"title")
DAMAGED = WANTED.replace(b"\n", b"\r\n")


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): (path.read_bytes(), path.stat().st_mode) for path in files}


@pytest.fixture
def old(tmp_path):
    return write(tmp_path / "old", {"src/box.py": BEFORE, "gone.txt": b"gone\n"})


@pytest.fixture
def new(tmp_path):
    return write(tmp_path / "new", {"src/box.py": DAMAGED, "added.txt": b"added\r\n"})


def test_it_is_silent_when_all_is_well(cli, old, new):
    write(new, {"src/box.py": WANTED})
    done = cli("check", old, new)
    assert (done.status, done.out, done.err) == (0, "", "")


def test_the_three_formats(cli, old, new):
    message = "line ends changed from LF to CRLF on 7 lines"
    done = cli("check", old, new)
    assert (done.status, done.out) == (1, f"src/box.py:1: line-ends: {message}\n")
    (finding,) = json.loads(cli("check", old, new, "--format", "json").out)["findings"]
    assert (finding["file"], finding["rule"], finding["message"]) == ("src/box.py", "line-ends", message)
    assert cli("check", old, new, "--format", "github").out.endswith(f"src/box.py,line=1,title=line-ends::{message}\n")


def test_a_name_cannot_steer_the_terminal_or_the_workflow(cli, tmp_path):
    name = "a,b\n::stop\x1b[2J.py"
    folders = write(tmp_path / "a", {name: BEFORE}), write(tmp_path / "b", {name: DAMAGED})
    for output_format in ("text", "github"):
        out = cli("check", *folders, "--format", output_format).out
        assert out.count("\n") == 1 and "\x1b" not in out


def test_bad_input_is_status_2(cli, old, new):
    for arguments in ([old, new / "none"], [old, new / "added.txt"], [old, new, "--undo"]):
        done = cli("check", *arguments)
        assert done.status == 2 and "error" in done.err
    with pytest.raises(docrelay.InputError, match="did you mean line-ends"):
        docrelay.check(old, new, ignore=["line-end"])


def test_the_preview_is_a_patch_that_gives_the_repair(old, new):
    (new / "src/box.py").chmod(0o755)
    patch = docrelay.check(old, new).diff()
    assert (new / "src/box.py").read_bytes() == DAMAGED
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=new, check=True, capture_output=True)
    assert contents(new)["src/box.py"] == (WANTED, contents(old)["src/box.py"][1])


def test_fix_and_undo_keep_permissions(cli, old, new):
    (new / "src/box.py").chmod(0o750)
    damaged = contents(new)
    done = cli("check", old, new, "--fix")
    assert (done.status, done.out.count("[fixed]")) == (0, 2)
    assert contents(new) == damaged | {"src/box.py": (WANTED, 0o100640)}
    assert cli("check", old, new, "--undo").status == 0
    assert contents(new) == damaged


def test_two_files_are_read_by_the_name_that_tells_the_format(cli, tmp_path):
    write(tmp_path, {"box.py": BEFORE, "box.new": BEFORE.replace(b"box.width", b"width(box")})
    done = cli("check", tmp_path / "box.py", tmp_path / "box.new", "--fix")
    assert done.status == 1 and done.out.startswith("box.new:5: syntax:") and "not fixed" in done.out


def test_undo_leaves_a_file_that_changed_since_and_names_the_copy(cli, old, new):
    docrelay.check(old, new, fix=True)
    write(new, {"src/box.py": b"later work\n"})
    done = cli("check", old, new, "--undo")
    assert (done.status, (new / "src/box.py").read_bytes()) == (1, b"later work\n")
    assert Path(done.err.split(" is in ")[1].strip()).read_bytes() == DAMAGED


def test_nothing_is_written_through_a_link_or_to_git(tmp_path, old):
    outside = write(tmp_path / "outside", {"box.py": DAMAGED, ".git/box.py": DAMAGED})
    linked = write(tmp_path / "linked", {"other.txt": b""})
    (linked / "src").symlink_to(outside)
    (linked / "box.py").symlink_to(outside / "box.py")
    untouched = contents(outside)
    docrelay.check(old, linked, fix=True)
    docrelay.check(old / "src", linked, fix=True)
    for target, reason in ((linked / "box.py", "link"), (outside / ".git/box.py", "version control")):
        (finding,) = docrelay.check(old / "src/box.py", target, fix=True).findings
        assert reason in finding.message
    assert contents(outside) == untouched


_DIES = """
import os, signal, sys
import docrelay
calls, fsync = 0, os.fsync
def dying(descriptor):
    global calls
    calls += 1
    if calls == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
    fsync(descriptor)
os.fsync = dying
docrelay.check(sys.argv[1], sys.argv[2], fix=True)
"""


@pytest.mark.parametrize(("at_write", "is_run_again"), [(1, True), (5, False), (6, False), (6, True)])
def test_a_kill_during_fix_loses_nothing(tmp_path, at_write, is_run_again):
    old = write(tmp_path / "old", {"a.py": BEFORE, "b.py": BEFORE})
    new = write(tmp_path / "new", {"a.py": DAMAGED, "b.py": b"\xef\xbb\xbf" + DAMAGED})
    damaged = contents(new)
    assert subprocess.run([sys.executable, "-c", _DIES, old, new, str(at_write)]).returncode == -signal.SIGKILL
    for name, (content, _) in damaged.items():
        assert (new / name).read_bytes() in (content, WANTED)
    if is_run_again:
        docrelay.check(old, new, fix=True)
        assert {name: content for name, (content, _) in contents(new).items()} == {"a.py": WANTED, "b.py": WANTED}
    undo(new)
    assert contents(new) == damaged


_SCRAPS = [
    *(text.encode() for text in ("\u200b", "\xa0", "“", "”", "\ufffd", "Ã©", "\ufeff", "é", "&lt;", "\\n", "\0")),
    *(
        b"\r",
        b"\r\n",
        b"\n",
        b"\xe9",
        b"```\n",
        b"\n# ... rest unchanged ...\n",
        b"\nSure, here it is:\n",
        b"(",
        b"007",
    ),
    *(b"1: ", b"", b"x", b"# note\n", b"&a ", BEFORE),
]


@st.composite
def mangled(draw, content):
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(content)))
        length = draw(st.sampled_from([0, 0, 1, 3, 60]))
        content = content[:start] + draw(st.sampled_from(_SCRAPS)) + content[start + length :]
    return draw(st.sampled_from([content, content, content.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + content]))


@st.composite
def edits(draw):
    before = draw(st.one_of(st.just(BEFORE), mangled(BEFORE)))
    return draw(st.sampled_from(["a.py", "a.md", "a.yaml", "a.csv", "a"])), before, draw(mangled(before))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits(), st.sampled_from([0o644, 0o755, 0o600]))
def test_fixing_twice_equals_once_and_undo_restores_every_byte(edit, mode):
    name, before, after = edit
    with TemporaryDirectory() as scratch:
        old, new = write(Path(scratch, "old"), {name: before}), write(Path(scratch, "new"), {name: after})
        (new / name).chmod(mode)
        damaged = contents(new)
        first = docrelay.check(old / name, new / name, fix=True)
        once = contents(new)
        second = docrelay.check(old / name, new / name, fix=True)
        assert (contents(new), second.fixed) == (once, [])
        assert bool(first.fixed) == (once != damaged)
        assert bool(first.findings) == bool(second.findings)
        if first.fixed:
            undo(new)
        assert contents(new) == damaged
