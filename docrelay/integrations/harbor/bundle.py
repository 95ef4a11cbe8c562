"""This very docrelay, packed for a verifier's image. So a task scores as it did when written, and needs no release."""

import io
import re
import tomllib
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_SOURCES = ("docrelay/**/*.py", "domains/**/*", "prompts/*.txt")
_LEFT_OUT = {"__pycache__", "starter", "starter_files"}


@cache
def source_archive() -> bytes:
    """A zip file, with the same bytes for the same source."""
    paths = {path.relative_to(_ROOT) for pattern in _SOURCES for path in _ROOT.glob(pattern) if path.is_file()}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path in sorted(path for path in paths if _LEFT_OUT.isdisjoint(path.parts)):
            archive.writestr(zipfile.ZipInfo(path.as_posix()), (_ROOT / path).read_bytes(), zipfile.ZIP_DEFLATED)
    return data.getvalue()


@cache
def requirements() -> str:
    """The libraries that docrelay depends on, each at the version installed here."""
    if (_ROOT / "run_relay.py").exists():  # A checkout, whose installed metadata may be stale.
        wanted = tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    else:
        wanted = [line for line in metadata.requires("docrelay") or [] if "extra ==" not in line]
    return "".join(f"{_pinned(line)}\n" for line in wanted)


def _pinned(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement)[0]
    try:
        return f"{name}=={metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return requirement
