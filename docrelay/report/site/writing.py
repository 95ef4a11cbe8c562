"""Puts a site on disk."""

import json
from importlib.resources import files
from pathlib import Path

from docrelay import __version__
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.report.contents import Contents
from docrelay.report.site.overview import overview
from docrelay.report.site.relay_pages import relay_pages
from docrelay.report.site.suite_pages import suite_index, suite_tables, task_pieces

_MARK = ".docrelay-site"


def write_site(contents: Contents, output: Path, title: str, *, with_pictures: bool = True) -> Path:
    """Returns the page to open. A site that was there is replaced; any other folder must be empty."""
    data = output / "data"
    if output.exists() and not (output / _MARK).exists() and any(output.iterdir()):
        raise InputError(f"{output} holds other files; name a new or empty folder with --output")
    try:
        data.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{output} cannot be written ({error.strerror}); name another folder with --output") from None
    (output / _MARK).touch()
    for stale in data.glob("*.js"):
        stale.unlink()
    for source in (files(__package__) / "static").iterdir():
        (output / source.name).write_bytes(source.read_bytes())
    for name, content in (*_overview(contents, title).items(), *task_pieces(contents.suites)):
        _write_piece(data, name, content)
    for page in relay_pages(contents.relays, with_pictures=with_pictures) if contents.relays else ():
        _write_piece(data, page.address, page.content)
    return (output / "index.html").resolve()


def _overview(contents: Contents, title: str) -> dict[str, Json]:
    pieces: dict[str, Json] = {"index": {"title": title, "version": __version__, "runs": []}, "tables": {"tables": []}}
    if contents.relays:
        pieces = overview(contents.relays, title)
    for runs in contents.suites.values():
        pieces["index"].setdefault("suites", []).append(suite_index(runs))
        pieces["tables"]["tables"] += suite_tables(runs)
    return pieces


def _write_piece(folder: Path, name: str, content: Json) -> None:
    """A page on file:// may load scripts but not fetch. ASCII escapes keep this one free of any encoding."""
    value = json.dumps(content, separators=(",", ":"), allow_nan=False)
    (folder / f"{name}.js").write_text(f'receive("{name}",{value});\n', encoding="ascii")
