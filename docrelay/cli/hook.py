"""Have a coding agent's edits checked whenever its turn ends."""

import argparse
import json
import shlex
import sys
from pathlib import Path

from docrelay.core.terminal import printable
from docrelay.guard.hooks.hosts import HOSTS, Host


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", choices=("install", "uninstall", "run"), help="`run` is what the host calls, with an event as input")
    add("host", choices=tuple(HOSTS))
    add("--user", action="store_true", help="in your own settings, for every project (default: in this project's)")
    add("--command", metavar="TEXT", help="how the host starts docrelay (default: this Python, by its full path)")
    add("--judge_model", metavar="NAME", help="also send each prompt and its changes to this model, for its opinion")
    add("--models_file", type=Path, metavar="FILE.toml", help="a table for the judge: server, key")


def run(flags: argparse.Namespace) -> int:
    host = HOSTS[flags.host]
    if flags.action == "run":
        return _answer(host, flags)
    from docrelay.guard.hooks.installing import install, settings_path, uninstall

    path = settings_path(host, for_user=flags.user)
    if flags.action == "uninstall":
        print(printable(f"Removed the hook from {path}." if uninstall(host, path) else f"{path} has no hook of ours."))
    elif install(host, path, _command(host, flags)):
        print(printable(f"Added the hook to {path}. {host.next_step}"))
    else:
        print(printable(f"{path} has the hook already."))
    return 0


def _answer(host: Host, flags: argparse.Namespace) -> int:
    """Always 0, since hosts take 2 as an objection, and 1 as a broken hook."""
    from docrelay.guard.hooks.events import HookOptions, answer

    options = HookOptions(_this_program(), flags.judge_model, flags.models_file)
    reply = answer(host, sys.stdin.buffer.read(), options)
    if reply.notice:
        print(reply.notice, file=sys.stderr)
    print(json.dumps(reply.output))
    return 0


def _command(host: Host, flags: argparse.Namespace) -> str:
    words = ["hook", "run", host.name]
    if flags.judge_model:
        words += ["--judge_model", flags.judge_model]
    if flags.models_file:
        words += ["--models_file", flags.models_file.resolve().as_posix()]
    return f"{flags.command or _this_program()} {shlex.join(words)}"


def _this_program() -> str:
    """A host seldom has the virtual environment on its path. -P keeps the project's own modules from being imported."""
    return shlex.join([Path(sys.executable).as_posix(), "-P", "-m", "docrelay"])
