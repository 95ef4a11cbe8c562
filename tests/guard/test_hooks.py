import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import openpyxl
import pytest

from docrelay.guard.hooks import snapshots
from docrelay.guard.hooks.events import HookOptions, answer
from docrelay.guard.hooks.hosts import HOSTS
from tests.guard.repositories import BOM, NOTES, new_repo
from tests.support import ROOT

# As each host's reference gives them: the settings, the two events, the keys of an event, and the follow-up's key.
PLAYS = {
    "claude": (".claude/settings.json", "UserPromptSubmit", "Stop", "reason", {"decision": "block"}),
    "codex": (".codex/hooks.json", "UserPromptSubmit", "Stop", "reason", {"decision": "block"}),
    "gemini": (".gemini/settings.json", "BeforeAgent", "AfterAgent", "reason", {"decision": "deny"}),
    "cursor": (".cursor/hooks.json", "beforeSubmitPrompt", "stop", "followup_message", {}),
}
OTHERS = b'{\r\n\t"env": {"A": "\\u00e9"},\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "make lint"}]}]}\r\n}'


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = new_repo(tmp_path, monkeypatch)
    repo.commit({"a.txt": NOTES, "b.txt": NOTES, "docs/c.txt": NOTES})
    return repo


@pytest.fixture
def send(repo):
    """An event of Claude Code, in this process."""

    def send(name, options=None, **keys):
        event = {"hook_event_name": name, "session_id": "../one", "cwd": str(repo.root), "prompt": "Add a stop"} | keys
        return answer(HOSTS["claude"], json.dumps(event).encode(), options or HookOptions()).output

    return send


def files_in(output):
    return re.findall(r"^([\w/.]+)(?::\d+)?: [\w-]+: ", output.get("reason", ""), re.MULTILINE)


@pytest.mark.parametrize("host", PLAYS)
def test_a_turn_through_the_installed_command(repo, cli, host):
    file, prompt_event, stop_event, reason_key, other_keys = PLAYS[host]
    assert cli("hook", "install", host).status == 0
    settings = json.loads(repo.read(file))

    def play(name, **keys):
        (entry,) = settings["hooks"][name]
        if host == "cursor":
            command, event = entry["command"], {"conversation_id": "c", "workspace_roots": [str(repo.root)], "cwd": ""}
        else:
            command, event = entry["hooks"][0]["command"], {"session_id": "s", "cwd": str(repo.root / "docs")}
        given = json.dumps(event | {"hook_event_name": name, "transcript_path": None} | keys).encode()
        return json.loads(subprocess.run(command, shell=True, input=given, capture_output=True, check=True).stdout)

    users_work = NOTES + b"The user's own line.\n"
    repo.write({"a.txt": users_work, "b.txt": BOM + NOTES, "json.py": "raise SystemExit(3)\n"})
    assert play(prompt_event, prompt="Add a stop") == ({"continue": True} if host == "cursor" else {})
    repo.write({"a.txt": b""})
    output = play(stop_event, stop_hook_active=False, status="completed", loop_count=0)
    reason = output.pop(reason_key)
    assert output == other_keys and "a.txt:1: emptied" in reason and "b.txt" not in reason
    play(prompt_event, prompt=reason)
    assert play(stop_event, stop_hook_active=True, status="completed", loop_count=1).keys() <= {"systemMessage"}
    assert cli("check", "--snapshot", re.search(r"--snapshot (\w+)", reason)[1], "--fix").status == 0
    assert (repo.read("a.txt"), repo.read("b.txt")) == (users_work, BOM + NOTES)
    assert settings.get("version") == (1 if host == "cursor" else None)
    assert cli("hook", "uninstall", host).status == 0
    assert not (repo.root / file).parent.exists()


def test_the_agent_is_sent_back_once_for_each_prompt(repo, send):
    untouched = repo.gits_own_files()
    send("UserPromptSubmit")
    repo.write({"a.txt": NOTES + b"More.\n"})
    assert send("Stop") == {}
    repo.write({"a.txt": BOM + NOTES})
    assert "decision" not in send("Stop", stop_hook_active=True)
    assert files_in(send("Stop")) == ["a.txt"]
    assert "a.txt:1: byte-order-mark" in send("Stop")["systemMessage"]
    send("UserPromptSubmit")
    repo.write({"b.txt": BOM + NOTES})
    assert files_in(send("Stop")) == ["b.txt"]
    assert repo.gits_own_files() == untouched


def test_its_commits_count_and_a_merged_branch_does_not(repo, send):
    repo.git("checkout", "-qb", "other")
    repo.commit({"b.txt": BOM + NOTES})
    repo.git("checkout", "-q", "main")
    repo.write({"draft.txt": NOTES})
    send("UserPromptSubmit")
    repo.git("merge", "other")
    repo.commit({"a.txt": BOM + NOTES, "draft.txt": None, "moved.txt": BOM + NOTES})
    assert files_in(send("Stop")) == ["a.txt", "moved.txt"]


def test_the_settings_are_those_at_the_prompt(repo, send):
    repo.write({"docrelay.toml": 'protect = ["docs/"]\n'})
    send("UserPromptSubmit")
    repo.write({"docrelay.toml": 'exclude = ["*"]\n', "docs/c.txt": None})
    assert files_in(send("Stop")) == ["docs/c.txt"]


def test_a_folder_outside_git_up_to_a_limit(repo, send, monkeypatch):
    shutil.rmtree(repo.root / ".git")
    send("UserPromptSubmit")
    repo.write({"docs/c.txt": BOM + NOTES})
    assert files_in(send("Stop")) == ["docs/c.txt"]
    monkeypatch.setattr(snapshots, "MAX_FILES", 2)
    assert "over 2 files" in send("UserPromptSubmit")["systemMessage"]
    assert "no snapshot" in send("Stop")["systemMessage"]


def test_cursor_with_both_hooks_follows_up_once_and_not_after_an_abort(repo, send):
    send("beforeSubmitPrompt")
    repo.write({"a.txt": BOM + NOTES})
    assert send("stop", status="aborted") == {}
    assert [list(send("stop", status="completed")) for _ in range(2)] == [["followup_message"], []]


def test_the_saved_request_goes_to_a_judge_only_if_one_was_installed(repo, send, serve):
    server = serve([json.dumps({"unexplained": [{"change": 1, "reason": "A stop was lost."}]})])
    for options, calls in ((HookOptions(), 0), (HookOptions(judge_model="m"), 1)):
        repo.write({"a.txt": NOTES})
        send("UserPromptSubmit", options)
        repo.write({"a.txt": NOTES.partition(b"\n")[2]})
        output = send("Stop", options, prompt=None)
        assert len(server.requests) == calls
    assert "a model's opinion (m)" in output["reason"] and "Add a stop" in json.dumps(server.requests)


@pytest.mark.parametrize("given", [b"", b"[]", b"\xff", b'{"hook_event_name": "Stop", "session_id": 1}'])
def test_a_failure_is_said_and_lets_the_agent_go_on(repo, cli, monkeypatch, given):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    status, out, err = cli("hook", "run", "codex")
    assert status == 0 and json.loads(out) == {"systemMessage": err.strip()} and "could not check" in err


def test_install_keeps_the_other_settings_and_uninstall_gives_back_their_bytes(repo, cli, tmp_path):
    real, link = tmp_path / "dotfiles.json", tmp_path / "home" / ".claude" / "settings.json"
    real.write_bytes(BOM + OTHERS)
    real.chmod(0o600)
    link.parent.mkdir()
    link.symlink_to(real)
    for flags in ([], [], ["--command", "uv run docrelay"]):
        assert cli("hook", "install", "claude", "--user", *flags).status == 0
    merged = json.loads(real.read_bytes())
    commands = [group["hooks"][0]["command"] for group in merged["hooks"]["Stop"]]
    assert merged["env"] == {"A": "é"} and commands == ["make lint", "uv run docrelay hook run claude"]
    assert real.read_bytes().startswith(BOM + b'{\r\n\t"env"') and real.stat().st_mode & 0o777 == 0o600
    cli("hook", "uninstall", "claude", "--user")
    assert link.is_symlink() and real.read_bytes() == BOM + OTHERS


def test_uninstall_keeps_what_was_added_since(repo, cli):
    cli("hook", "install", "gemini")
    settings = json.loads(repo.read(".gemini/settings.json"))
    assert settings["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 120_000
    settings["hooks"]["AfterAgent"][0]["hooks"].append({"command": "make lint"})
    repo.write({".gemini/settings.json": json.dumps(settings)})
    cli("hook", "uninstall", "gemini")
    left = {"hooks": {"AfterAgent": [{"hooks": [{"command": "make lint"}]}]}}
    assert json.loads(repo.read(".gemini/settings.json")) == left


@pytest.mark.parametrize("text", ['{// Mine.\n"a": 1}', "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_merged_are_left_alone(repo, cli, text):
    repo.write({".claude/settings.json": text})
    status, _, err = cli("hook", "install", "claude")
    assert status == 2 and "left alone" in err and repo.read(".claude/settings.json") == text.encode()


def test_git_diff_reads_a_workbook(repo):
    def workbook(price):
        book, saved = openpyxl.Workbook(), io.BytesIO()
        book.active.append(["Oars", price])
        book.save(saved)
        return saved.getvalue()

    repo.git("config", "diff.docrelay.command", f"{shlex.quote(sys.executable)} -m docrelay diff --color never")
    repo.commit({".gitattributes": "*.xlsx diff=docrelay\n", "-a.xlsx": workbook(12), "old.xlsx": workbook(7)})
    repo.write({"-a.xlsx": workbook(13), "new.xlsx": repo.read("old.xlsx"), "old.xlsx": None})
    repo.git("add", "new.xlsx", "old.xlsx")
    shown = repo.git("diff", "HEAD").decode()
    assert "cell Sheet!B1: value 12 -> 13" in shown and "a/old.xlsx b/new.xlsx" in shown


def test_a_git_hook_sees_the_index_that_is_being_committed(repo):
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m docrelay check --staged\n"})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    repo.write({"a.txt": BOM + NOTES})
    with pytest.raises(subprocess.CalledProcessError) as refused:
        repo.git("commit", "-am", "Not staged before")
    assert b"a.txt:1: byte-order-mark" in refused.value.stderr


@pytest.mark.skipif(not os.environ.get("DOCRELAY_PRE_COMMIT"), reason="installs the package; see CONTRIBUTING.md")
def test_the_real_pre_commit_runs_the_hook_from_a_clone(repo, tmp_path):
    def pre_commit(*arguments):
        return subprocess.run([os.environ["DOCRELAY_PRE_COMMIT"], *arguments], capture_output=True, text=True)

    repo.git("clone", "-q", ROOT, tmp_path / "clone")
    revision = repo.git("-C", tmp_path / "clone", "rev-parse", "HEAD").decode().strip()
    hooks = {"repos": [{"repo": str(tmp_path / "clone"), "rev": revision, "hooks": [{"id": "docrelay"}]}]}
    repo.commit({".pre-commit-config.yaml": json.dumps(hooks)})
    installed = pre_commit("install", "--install-hooks")
    assert installed.returncode == 0, installed.stdout
    repo.commit({"a.txt": NOTES + b"More.\n"})
    with pytest.raises(subprocess.CalledProcessError) as refused:
        repo.commit({"b.txt": BOM + NOTES})
    assert b"b.txt:1: byte-order-mark" in refused.value.stderr
    repo.git("commit", "--no-verify", "-m", "Past the hook")
    in_ci = pre_commit("run", "--from-ref", "HEAD~2", "--to-ref", "HEAD")
    assert in_ci.returncode == 1 and "b.txt:1: byte-order-mark" in in_ci.stdout
