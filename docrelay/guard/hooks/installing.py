"""Putting the hook into a host's settings, and taking it out."""

import codecs
import json
import os
import re
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Any

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.guard.backups import state_folder
from docrelay.guard.hooks.hosts import Host
from docrelay.guard.pairs import Version
from docrelay.guard.repository import NoRepository, Repository
from docrelay.guard.writing import write_version

_OUR_COMMAND = re.compile(r"docrelay\S* hook run \w+")


def settings_path(host: Host, *, for_user: bool) -> Path:
    if for_user:
        return Path(os.environ.get(host.user_folder_variable) or Path.home() / host.folder) / host.file
    try:
        root = Repository.holding(Path.cwd()).root
    except NoRepository:
        root = Path.cwd()
    return root / host.folder / host.file


def install(host: Host, path: Path, command: str) -> bool:
    """Whether the file changed. A hook that was installed before is replaced."""
    if not _OUR_COMMAND.search(command):
        raise InputError("--command must end in docrelay, such as `uv run docrelay`, or uninstall could not find it")
    path = path.resolve()  # Settings are often a link into a folder of dotfiles, and the link must stay.
    saved = path.read_bytes() if path.exists() else None
    entries = {event: host.entry(command) for event in (host.prompt_event, host.stop_event)}
    try:
        current = _parsed(saved, path)
    except InputError as error:
        by_hand = json.dumps(host.required_settings() | {"hooks": {event: [entry] for event, entry in entries.items()}})
        raise InputError(f"{error}. Mend it, or add this by hand: {by_hand}") from None
    for event in entries:
        if not isinstance(current.get("hooks", {}).get(event, []), list):
            raise InputError(f"{path} is left alone, since hooks.{event} in it is no list")
    others = _without_ours(current)
    if others != current and all(entry in current["hooks"].get(event, []) for event, entry in entries.items()):
        return False
    if others == current:
        _keep_original(path, saved)
    wanted = host.required_settings() | others
    for event, entry in entries.items():
        wanted.setdefault("hooks", {}).setdefault(event, []).append(entry)
    write_version(path, Version(_in_the_style_of(saved, wanted)))
    return True


def uninstall(host: Host, path: Path) -> bool:
    """Whether the hook was there. If nothing else changed meanwhile, the file is byte for byte as it was."""
    path = path.resolve()
    saved = path.read_bytes() if path.exists() else None
    current = _parsed(saved, path)
    others = _without_ours(current)
    if others == current:
        return False
    kept = _original(path)
    original = kept.read_bytes() if kept.exists() else None
    restored: Version | None = Version(_in_the_style_of(saved, others))
    if _essence(host, _parsed(original, kept)) == _essence(host, others):
        restored = None if original is None else Version(original)
    write_version(path, restored)
    kept.unlink(missing_ok=True)
    if restored is None and not any(path.parent.iterdir()):
        path.parent.rmdir()
    return True


def _original(path: Path) -> Path:
    return state_folder() / "settings" / sha256(os.fsencode(path)).hexdigest()[:24]


def _keep_original(path: Path, saved: bytes | None) -> None:
    kept = _original(path)
    kept.unlink(missing_ok=True)
    if saved is not None:
        kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # Settings can hold keys.
        replace_file(kept, saved)


def _parsed(saved: bytes | None, path: Path) -> dict[str, Any]:
    try:
        text = (saved or b"").decode("utf-8-sig")
        settings = json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise InputError(f"{path} is left alone, since it is not plain JSON without comments ({error})") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise InputError(f"{path} is left alone, since it, or `hooks` in it, is no JSON object")
    return settings


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    """Lists and groups that held nothing else go too."""
    settings = deepcopy(settings)
    hooks = settings.get("hooks", {})
    for event, entries in list(hooks.items()):
        if isinstance(entries, list) and entries:
            hooks[event] = _other_entries(entries)
            if not hooks[event]:
                del hooks[event]
                if not hooks:
                    del settings["hooks"]
    return settings


def _other_entries(entries: list[Any]) -> list[Any]:
    others = []
    for entry in entries:
        if not isinstance(entry, dict):
            others.append(entry)
        elif isinstance(entry.get("hooks"), list) and entry["hooks"]:
            handlers = _other_entries(entry["hooks"])
            if handlers:
                others.append(entry | {"hooks": handlers})
        elif not _OUR_COMMAND.search(str(entry.get("command"))):
            others.append(entry)
    return others


def _essence(host: Host, settings: dict[str, Any]) -> dict[str, Any]:
    """Without what installing and uninstalling can add or take away."""
    hooks = {event: entries for event, entries in settings.get("hooks", {}).items() if entries}
    return host.required_settings() | settings | {"hooks": hooks}


def _in_the_style_of(saved: bytes | None, settings: dict[str, Any]) -> bytes:
    saved = saved or b"\n"
    indent = re.search(rb'^([ \t]+)"', saved, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1].decode() if indent else "  ", ensure_ascii=False)
    content = text.encode(errors="backslashreplace") + (b"\n" if saved.endswith(b"\n") else b"")
    if b"\r\n" in saved:
        content = content.replace(b"\n", b"\r\n")
    return codecs.BOM_UTF8 + content if saved.startswith(codecs.BOM_UTF8) else content
