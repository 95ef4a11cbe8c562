import json
import signal
import sys

import psutil
import pytest

from docrelay import parse_reply
from tests.support import captions, environment, read_rows, wait_until, write_jsonl

FLIP = """
import os, pathlib, sys
print(sys.argv[1] if sys.argv[1:] else sys.stdin.read())
path = pathlib.Path("doc.srt")
path.write_text(path.read_text()[::-1])
os.mkdir(".git")
pathlib.Path(".git/index").write_text("mine")
"""
# The sleeper leaves the process group and loses its parent.
LINGER = """
import pathlib, subprocess, sys, time
start = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:], start_new_session=True, stdout=-3).pid)"
pid = subprocess.check_output([sys.executable, "-c", start, sys.executable, "-c", "import time; time.sleep(100)"])
pathlib.Path(__file__).with_name("pid").write_bytes(pid)
"""


@pytest.fixture
def own(tmp_path, dataset, monkeypatch):
    """Writes the model `m` beside its code, and gives the flags for one round trip with it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    write_jsonl(dataset, [environment(files={"distractor_context/notes.md": "Notes\n"})])

    def flags(code, *arguments, **table):
        (tmp_path / "my_agent.py").write_text(code)
        table = table if "python" in table else {"command": [sys.executable, "my_agent.py", *arguments]} | table
        lines = [f"{key} = {json.dumps(value)}" for key, value in table.items()]
        (tmp_path / "models.toml").write_text("\n".join(["[m]", *lines]))
        return "--models_file", tmp_path / "models.toml", "--num_round_trips", 1

    yield flags
    sys.modules.pop("my_agent", None)


@pytest.mark.parametrize("arguments", [(), ("{prompt}",)])
def test_a_command_carries_a_relay(own, relay, results, arguments):
    assert relay(*own(FLIP, *arguments)).status == 0
    first, second = read_rows(results)
    assert parse_reply(first["raw_llm_response"]) == {"doc.srt": captions()[::-1], "notes.md": "Notes\n"}
    assert first["shortcut"] is False
    assert second["evaluation"]["score"] == 1
    assert second["total_usd"] is None
    asked, printed = second["trajectory"]
    assert printed["content"] == asked["content"] + "\n"


def test_a_command_is_told_the_conversation_and_repairs_its_own_files(own, relay, results):
    code = "import os, sys\nprint(sys.stdin.read().count('You were asked'), end='')\n"
    code += "os.rename(*sorted(['doc.srt', 'x'], key=os.path.exists, reverse=True))"
    relay(*own(code), "--repair", 1, "--conversation", "continuous")
    rows = read_rows(results)
    assert [message["content"] for row in rows for message in row["trajectory"][1::2]] == ["0", "1", "2", "3"]
    assert rows[1]["repairs"] == 1
    assert rows[1]["evaluation"]["score"] == 1


def test_a_failing_command_is_an_outage_and_shows_no_key(own, relay, results, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hush-in-the-environment")
    code = "import os, sys; sys.exit(f'denied {sys.argv[1:]} {os.environ[\"MY_TOKEN\"]}')"
    finished = relay(*own(code, "--login=hush-in-an-argument"))
    assert finished.status == 1
    assert read_rows(results) == []
    assert "status 1: denied" in finished.err
    assert "hush" not in finished.err + (results / "manifest.json").read_text()


@pytest.mark.parametrize(("work", "statuses"), [("", []), ("open('doc.srt', 'a').write('9'); ", ["model_error"] * 2)])
def test_past_the_time_limit_only_a_command_that_changed_something_is_scored(own, relay, results, work, statuses):
    code = f"{work}import time; time.sleep(100)"
    finished = relay(*own(code, time_limit=3 if work else 0.2))
    assert finished.status == (0 if work else 1)
    assert [row["status"] for row in read_rows(results)] == statuses


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere such a child is only seen if it lives half a second")
def test_children_end_with_the_command_and_on_a_second_interrupt(own, relay, spawn_relay, tmp_path):
    relay(*own(LINGER + "sys.exit(1)"))
    wait_until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())), 30)
    (tmp_path / "pid").unlink()
    process = spawn_relay(*own(LINGER + "time.sleep(100)"))
    wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    process.send_signal(signal.SIGINT)
    next(line for line in process.stderr if "Ctrl-C again" in line)
    assert psutil.pid_exists(int((tmp_path / "pid").read_text()))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    wait_until(lambda: not psutil.pid_exists(int((tmp_path / "pid").read_text())), 30)


@pytest.mark.parametrize(("name", "usd"), [("flip", None), ("Priced", 0.5)])
def test_a_python_editor_carries_a_relay(own, relay, results, name, usd):
    code = """
from docrelay import EditResult, Usage
def flip(task):
    assert len(task.history) == (2 if "leave" in task.instruction else 0)
    return {"doc.srt": task.files.pop("doc.srt")[::-1]}
class Priced:
    def edit(self, task):
        return EditResult(flip(task), usage=Usage(total_usd=0.5))
"""
    assert relay(*own(code, python=f"my_agent:{name}"), "--conversation", "continuous").status == 0
    row = read_rows(results)[1]
    assert row["evaluation"]["score"] == 1
    assert row["total_usd"] == usd
    assert "collateral_damage" not in row


@pytest.mark.parametrize(
    ("code", "table", "flags", "status", "message"),
    [
        ("", {"command": ["./missing"]}, (), 2, "no program './missing'"),
        ("", {}, ("--max_usd", 5), 2, "--max_usd cannot cap m"),
        ("", {}, ("--model_names", "agentic-m"), 2, "needs the name of a chat model"),
        ("edit = len", {"python": "my_agent:edit"}, ("--max_usd", 5), 2, "--max_usd cannot cap m"),
        ("import not_there", {"python": "my_agent:edit"}, (), 2, "No module named 'not_there'"),
        ("edit = 3", {"python": "my_agent:edit"}, (), 2, "is no function"),
        ("def edit(task): return 'text'", {"python": "my_agent:edit"}, (), 1, "must return a dict"),
        ("def edit(task): raise OSError('sk-0123456789')", {"python": "my_agent:edit"}, (), 1, "OSError('[key]')"),
    ],
)
def test_what_cannot_work_says_why(own, relay, results, code, table, flags, status, message):
    finished = relay(*own(code, **table), *flags)
    assert finished.status == status
    assert message in finished.err
    assert read_rows(results) == []
