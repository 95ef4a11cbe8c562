"""A user's own files, and the domain that their names suggest."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from docrelay.errors import InputError
from docrelay.limits import MAX_FILE_CHARS, MAX_FILES
from domains import DOMAIN_NAMES, get_domain

FALLBACK = "text"


def read_files(paths: Iterable[Path]) -> dict[str, str]:
    """Files by their own name, and a folder's by their path within it. A folder's hidden files are passed over."""
    files: dict[str, str] = {}
    for path in paths:
        found = {inner.relative_to(path): inner for inner in path.rglob("*")} if path.is_dir() else {}
        shown = {
            name.as_posix(): inner
            for name, inner in sorted(found.items())
            if inner.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }
        for name, inner in shown.items() if path.is_dir() else [(path.name, path)]:
            if name in files:
                raise InputError(f"two files are called {name}; give the folder that holds them both")
            if len(files) >= MAX_FILES:
                raise InputError(f"{path} holds more than the limit of {MAX_FILES:,} files")
            files[name] = _read_text(inner)
    return files


def _read_text(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(MAX_FILE_CHARS + 1)
    if len(data) > MAX_FILE_CHARS:
        raise InputError(f"{path} is over the limit of {MAX_FILE_CHARS:,} bytes")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None


def fits(name: str, patterns: Iterable[str]) -> int:
    """How specific the best of the patterns that match is; 0 for none."""
    return max((len(pattern) for pattern in patterns if fnmatchcase(PurePath(name).name.lower(), pattern)), default=0)


def suggest_domain(names: Collection[str]) -> str:
    """The domain typical of the most names, by the most specific pattern; plain text if there is none."""

    def claim(domain: str) -> tuple[int, int]:
        strengths = [fits(name, get_domain(domain).typical) for name in names]
        return sum(map(bool, strengths)), max(strengths, default=0)

    claims = {domain: claim(domain) for domain in DOMAIN_NAMES if domain != FALLBACK}
    best = [domain for domain in claims if claims[domain] == max(claims.values()) != (0, 0)]
    if len(best) > 1:
        raise InputError(f"{', '.join(names)} could be {' or '.join(best)}; say which with --domain")
    return best[0] if best else FALLBACK
