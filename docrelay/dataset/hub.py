"""Datasets from the Hugging Face hub, above all the released DELEGATE-52 (Microsoft, CDLA-Permissive-2.0)."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docrelay.core.errors import InputError

REPOSITORY = "microsoft/delegate52"
FILE_NAME = "delegate52.jsonl"
REVISION = "9d325644687cc69533f8070e4decfc9cbf057b12"
SHA256 = "5618f5ab6394e1d2befde3bc8dd50e247bbc872472999eafd9f075c734b488d4"

log = logging.getLogger(__name__)


def download(revision: str | None = None) -> Path:
    from huggingface_hub import hf_hub_download

    path = _fetch(hf_hub_download, REPOSITORY, filename=FILE_NAME, revision=revision or REVISION)
    found = file_hash(path)
    if found != SHA256:
        log.warning("%s has SHA-256 %s, not the release's %s: scores may not be comparable", FILE_NAME, found, SHA256)
    return path


def download_folder(repository: str, pattern: str, revision: str | None) -> Path:
    """Another dataset's files that match `pattern`, in a folder that is named after their commit."""
    from huggingface_hub import snapshot_download

    return _fetch(snapshot_download, repository, allow_patterns=pattern, revision=revision)


def _fetch(fetch: Callable[..., Any], repository: str, **what: object) -> Path:
    from tqdm import tqdm

    class NoBar(tqdm):  # type: ignore[type-arg]  # The library prints nothing, and the files are small.
        def __init__(self, iterable: Any = None, *arguments: Any, **settings: Any) -> None:
            super().__init__(iterable, total=settings.get("total"), disable=True)

    try:
        return Path(fetch(repository, repo_type="dataset", tqdm_class=NoBar, **what))
    except Exception as error:  # The hub client raises its own errors, its HTTP library's and the system's.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot download {repository} ({cause}). Give --input_path a local copy, or `starter` for the bundled set."
        ) from error


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
