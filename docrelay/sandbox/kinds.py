"""The ways to confine a command, best first, and what each lets it see."""

import mimetypes
import os
import shutil
import site
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/nix/store", "/etc/ld.so.cache", "/etc/alternatives")
# Libraries open these if they exist, and Landlock cannot hide that they do. None says anything of the user.
_PUBLIC_SETTINGS = (
    *mimetypes.knownfiles,
    *("/etc/os-release", "/etc/debian_version", "/etc/timezone", "/etc/protocols", "/etc/services"),
    *("/etc/fonts", "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/matplotlibrc", "/etc/libreoffice"),
)
# What bubblewrap's own /dev and /proc have too.
_KERNEL_FILES = ("/dev/urandom", "/dev/random", "/dev/zero", "/proc/self", "/proc/cpuinfo", "/proc/meminfo")
_STARTUP = Path(__file__).with_name("startup")
# Not the whole prefix, which can be a project folder with keys in it.
_INTERPRETER = ("bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo")


class Places(NamedTuple):
    folder: Path
    scratch: Path
    read_only: Sequence[Path]


def bubblewrap(places: Places) -> list[str]:
    """Namespaces of its own, in which only these places exist."""
    options = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    options += ["--proc", "/proc", "--dev", "/dev"]
    for place in ("/tmp", "/dev/shm", places.scratch):
        options += ["--bind", str(places.scratch), str(place)]
    readable = _readable()
    for path in readable:
        options += ["--ro-bind", str(path), str(path)]
    link = Path(sys.executable)
    while link.is_symlink():  # The way to the interpreter can lead through any folder.
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if link != link.resolve() and not any(map(link.is_relative_to, readable)):
            options += ["--symlink", str(link.resolve()), str(link)]
    options += ["--bind", str(places.folder), str(places.folder)]
    for path in places.read_only:
        options += ["--ro-bind", str(path), str(path)]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(places.folder), "--"]


def landlock(places: Places) -> list[str]:
    """Options for the supervisor, which restricts the command itself."""
    kernel_files = [path for path in map(Path, _KERNEL_FILES) if path.exists()]
    readable = [f"--read={path}" for path in [*_readable(), *kernel_files, _STARTUP]]
    return readable + [f"--write={path}" for path in (places.folder, places.scratch, os.devnull)]


def unconfined(places: Places) -> list[str]:
    return []


NONE = "none"
KINDS: dict[str, Callable[[Places], list[str]]] = {"bubblewrap": bubblewrap, "landlock": landlock, NONE: unconfined}


def variables(kind: str, places: Places) -> dict[str, str]:
    """The whole environment of the command."""
    return (
        dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(places.scratch))
        | dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "sandbox")
        | (_redirecting_tmp(places) if kind == "landlock" else {})
        | dict.fromkeys(("PYTHONUTF8", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"), "1")
        # Each thread reserves address space, which the memory limit counts.
        | dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"), "1")
        | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]), "LANG": "C.UTF-8", "TZ": "UTC"}
        | {"PYTHONHASHSEED": "0", "PYTHONUSERBASE": site.getuserbase()}
        | {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
    )


def _redirecting_tmp(places: Places) -> dict[str, str]:
    """For `startup/sitecustomize.py`."""
    needed = [places.folder, places.scratch, _STARTUP, Path(sys.executable), *_readable()]
    entries = {path.parts[2] for path in needed if Path("/tmp") in path.parents}
    return {"PYTHONPATH": str(_STARTUP), "DOCRELAY_REAL_TMP": "/".join(sorted(entries))}


def _readable() -> list[Path]:
    prefixes = {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    paths = {Path(prefix, part) for prefix in prefixes for part in _INTERPRETER}
    paths.update(map(Path, (*_SYSTEM, *_PUBLIC_SETTINGS)))
    if site.ENABLE_USER_SITE:
        paths.add(Path(site.getusersitepackages()))
    return sorted(path for path in paths if path.exists() and paths.isdisjoint(path.parents))
