import os
import socket
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from docrelay import sandbox
from docrelay.core.errors import InputError, Unscorable
from docrelay.core.limits import MAX_FILE_CHARS, MAX_FILES
from docrelay.sandbox import running

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and process groups")
# Prints whether each line of its argument could be done.
ATTEMPTS = """
import os, socket, sys
for attempt in sys.argv[1].splitlines():
    try:
        exec(attempt)
        print("done")
    except (OSError, KeyError, MemoryError):
        print("stopped")
"""
# Leaves a child in a session of its own, which the test knows by the argument.
PARENT = """
import subprocess, sys, time
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)", sys.argv[1]], start_new_session=True)
open("started", "w").close()
time.sleep(float(sys.argv[2]))
"""


@pytest.fixture(params=["bubblewrap", "landlock"])
def kind(request, monkeypatch):
    if reason := running.why_not(request.param):
        pytest.skip(f"no {request.param} here: {reason}")
    monkeypatch.setattr(running, "why_not", lambda kind: None if kind == request.param else "not this time")
    return request.param


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"


def run(folder, code, *arguments, **options):
    return sandbox.run_python(["-c", code, *arguments], folder, **{"seconds": 60, "max_output": 2000} | options)


def attempt(folder, *lines, **options):
    return run(folder, ATTEMPTS, "\n".join(lines), **options).output.split()


def alive(mark):
    return [process for process in psutil.process_iter() if mark in arguments_of(process)]


def arguments_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def eventually(condition):
    return any(condition() or time.sleep(0.05) for _ in range(600))


def test_ordinary_habits_give_the_same_output_in_every_kind(kind, folder):
    name = f"/tmp/{uuid.uuid4().hex}"
    code = """
import getpass, glob, mimetypes, os, pathlib, platform, shutil, sys
print(mimetypes.guess_type("a.json")[0], getpass.getuser())
for stream in ("/dev/stdout", "/dev/stderr"):
    with open(stream, "w") as file:
        file.write(stream + "\\n")
platform.platform(), open("/proc/self/status").read(), open("/proc/cpuinfo").read()
os.makedirs(sys.argv[1] + "/deep")
pathlib.Path(sys.argv[1], "a.txt").write_text("kept")
shutil.copy2(sys.argv[1] + "/a.txt", sys.argv[1] + "/b.txt")
shutil.move(sys.argv[1] + "/b.txt", "out.txt")
print(len(glob.glob(sys.argv[1] + "/*")), open(os.path.abspath("out.txt")).read())
shutil.rmtree(sys.argv[1] + "/deep")
"""
    assert run(folder, code, name).output == "application/json sandbox\n/dev/stdout\n/dev/stderr\n2 kept\n"
    assert not Path(name).exists()


def test_ordinary_code_works(kind, folder):
    sandbox.write_files(folder, {"data/in.txt": "é"})
    code = """
import asyncio, numpy, os, shutil, subprocess, sys, tempfile
asyncio.run(asyncio.sleep(0))
shutil.copy2(shutil.copy("data/in.txt", tempfile.mkdtemp()), "out.txt")
os.remove("data/in.txt")
subprocess.run("python -c 'print(6 * 7)'", shell=True)
sys.exit(3)
"""
    outcome = run(folder, code)
    assert (sandbox.check(False), outcome.output, outcome.status, outcome.timed_out) == (kind, "42\n", 3, False)
    assert sandbox.read_files(folder) == {"out.txt": "é"}


def test_a_secret_cannot_be_read(kind, folder, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("made by this test")
    monkeypatch.setenv("MADE_UP_KEY", "made by this test")
    ways = [
        f"open({str(secret)!r})",
        f"os.symlink({str(secret)!r}, 'soft'); open('soft')",
        f"os.link({str(secret)!r}, 'hard')",
        "os.environ['MADE_UP_KEY']",
        f"open('/proc/{os.getpid()}/environ')",
        f"os.kill({os.getpid()}, 0)",
    ]
    assert attempt(folder, *ways) == ["stopped"] * len(ways)


def test_nothing_outside_can_be_changed(kind, folder, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("kept")
    before = outside.stat()
    ways = ["open(P, 'w')", "os.truncate(P, 0)", "os.chmod(P, 0)", "os.utime(P, (0, 0))", "os.remove(P)"]
    assert len(attempt(folder, f"P = {str(outside)!r}", *ways, "open(P + '.new', 'w')")) == 7
    assert outside.stat() == before
    assert sorted(tmp_path.iterdir()) == [folder, outside]


def test_a_loopback_server_cannot_be_reached(kind, folder):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        datagrams.setblocking(False)
        connect = f"socket.create_connection({stream.getsockname()}, 5)"
        send = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()})"
        assert attempt(folder, connect, send)[0] == "stopped"
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)


def test_a_read_only_file_is_kept_or_reported(kind, folder):
    sandbox.write_files(folder, {"tests.py": "kept"})
    write = "os.chmod('tests.py', 0o666); open('tests.py', 'w')"
    assert attempt(folder, "open('tests.py')", write, read_only=["tests.py"]) == ["done", "stopped"]
    outcome = run(folder, "import os; os.rename('tests.py', 'x'); os.rename('x', 'tests.py')", read_only=["tests.py"])
    assert (outcome.status, outcome.altered) == ((1, ()) if kind == "bubblewrap" else (0, ("tests.py",)))


def test_memory_files_and_output_are_bounded(kind, folder):
    assert attempt(folder, "bytes(5 << 30)", "open('big', 'w').truncate(257 << 20)") == ["stopped"] * 2
    output = run(folder, "print('first', 'x' * 100_000, 'last')", max_output=100).output
    assert (output[:5], output[-5:]) == ("first", "last\n")
    assert len(output) <= 100


@pytest.mark.parametrize(("sleep", "seconds"), [(0, 60), (60, 1)])
def test_children_end_with_the_run(kind, folder, sleep, seconds):
    outcome = run(folder, PARENT, str(folder / "mark"), str(sleep), seconds=seconds)
    assert (outcome.timed_out, bool(outcome.status)) == (bool(sleep), bool(sleep))
    assert eventually(lambda: not alive(str(folder / "mark")))


def test_the_run_ends_when_docrelay_is_killed(kind, folder):
    mark = str(folder / "mark")
    host = f"""
from pathlib import Path
from docrelay.sandbox import running
running.check = lambda unsafe: {kind!r}
running.run_python(["-c", {PARENT!r}, {mark!r}, "60"], Path({str(folder)!r}), seconds=60, max_output=1)
"""
    with subprocess.Popen([sys.executable, "-c", host], env=os.environ | {"TMPDIR": str(folder.parent)}) as process:
        assert eventually((folder / "started").exists)
        assert alive(mark)
        process.kill()
    assert eventually(lambda: not alive(mark))


def test_many_threads_each_get_their_own_outcome(kind, folder):
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(lambda n: run(folder, f"print({n})").output, range(8)))
    assert outputs == [f"{n}\n" for n in range(8)]


def test_with_no_sandbox_code_runs_only_when_allowed(folder, monkeypatch):
    monkeypatch.setattr(running, "why_not", lambda kind: "it needs Linux")
    monkeypatch.setenv("MADE_UP_KEY", "made by this test")
    with pytest.raises(Unscorable, match=r"it needs Linux.*--unsafe_no_sandbox"):
        run(folder, "pass")
    assert sandbox.check(True) == "none"
    assert attempt(folder, "open('a', 'w')", "os.environ['MADE_UP_KEY']", unsafe=True) == ["done", "stopped"]
    assert run(folder, "while True: pass", unsafe=True, seconds=0.2).timed_out


@posix_only
def test_links_and_pipes_are_never_followed(folder, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("kept")
    (folder / "file").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe")
    sandbox.write_files(folder, {"a/b.txt": "one\r\n", "binary": b"\xff"})
    assert sandbox.read_files(folder) == {"a/b.txt": "one\r\n"}
    sandbox.write_files(folder, {"file": "new", "pipe": "new"})
    for name in ["up/secret.txt", "../secret.txt", str(secret), "a", "a/b.txt/c", "x" * 300, "\ud800"]:
        with pytest.raises(InputError):
            sandbox.write_files(folder, {name: "new"})
    assert secret.read_text() == "kept"


def test_too_much_is_refused(folder):
    (folder / "big").write_text("x" * (MAX_FILE_CHARS + 1))
    with pytest.raises(InputError, match="big is over the limit"):
        sandbox.read_files(folder)
    for name in ["big", *map(str, range(MAX_FILES))]:
        (folder / name).write_text("")
    with pytest.raises(InputError, match="limit of 2,000 files"):
        sandbox.read_files(folder)


def test_a_folder_is_removed_whatever_was_left_in_it(kind):
    with sandbox.temporary_folder() as folder:
        run(folder, "import os\nos.mkdir('shut', 0)\nfor _ in range(1200): os.mkdir('d'); os.chdir('d')")
        with pytest.raises(InputError, match="nested deeper"):
            sandbox.read_files(folder)
    assert not folder.exists()
