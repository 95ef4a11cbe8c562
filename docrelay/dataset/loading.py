"""From `--input_path` to environments."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object, numbered_lines
from docrelay.dataset import hub
from docrelay.dataset.environment import Environment
from docrelay.dataset.folder import MANIFEST, read_folder
from docrelay.dataset.sealing import is_sealed, unseal

_PACKAGE = Path(__file__).parent.parent
# Installed, the bundled sets are inside the package. In a checkout they stand beside it.
_BUNDLED_IN = _PACKAGE if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
STARTER = _BUNDLED_IN / "starter"
BUNDLED = {"starter": STARTER, "starter-files": _BUNDLED_IN / "starter_files"}
HUB = "huggingface"


@dataclass(frozen=True)
class Dataset:
    environments: dict[str, Environment]
    source: str
    path: Path
    broken: list[str]

    @cached_property
    def sha256(self) -> str:
        """Worked out on request, since an environment's hash imports its domain."""
        if self.path.is_file():
            return hub.file_hash(self.path)
        digests = "".join(environment.digest for environment in self.environments.values())
        return hashlib.sha256(digests.encode()).hexdigest()


def load_dataset(input_path: str | Path, revision: str | None = None, *, tolerant: bool = False) -> Dataset:
    """Load `huggingface`, `starter`, `starter-files`, a JSONL file, a samples folder or one sample's folder.

    Broken rows raise `InputError`, each named by its place and cause; with `tolerant` they are listed in `broken`.
    """
    source = str(input_path)
    path = hub.download(revision) if source == HUB else BUNDLED.get(source) or Path(source).expanduser()
    if not path.exists():
        choices = f"a folder, a .jsonl file, {HUB}, starter or starter-files"
        raise InputError(f"{source} does not exist; --input_path takes {choices}")
    environments: dict[str, Environment] = {}
    broken = []
    for place, read in _rows(path):
        try:
            row = read()
            environment = Environment.from_row(unseal(row) if is_sealed(row) else row)
            if environments.setdefault(environment.sample_id, environment) is not environment:
                raise InputError(f"the sample_id {environment.sample_id!r} is used twice")
        except (InputError, OSError) as error:
            broken.append(f"{place}: {error}")
    if broken and not tolerant:
        rest = [f"and {len(broken) - 10} more"] if len(broken) > 10 else []
        raise InputError("\n".join(broken[:10] + rest))
    if not environments and not broken:
        raise InputError(f"{source} holds no environment (a JSONL row, or a folder with a {MANIFEST})")
    return Dataset(environments, source, path, broken)


def bundled_environments() -> dict[str, Environment]:
    """The starter of each domain, from whichever bundled set has it, by the domain's name."""
    rows = (entry.read() for folder in BUNDLED.values() for entry in _rows(folder))
    return {row["sample_type"]: Environment.from_row(row) for row in rows}


class _Entry(NamedTuple):
    place: str
    read: Callable[[], Json]


def _rows(path: Path) -> Iterator[_Entry]:
    if path.is_dir():
        for manifest in [path / MANIFEST] if (path / MANIFEST).exists() else sorted(path.glob(f"*/{MANIFEST}")):
            yield _Entry(str(manifest), partial(read_folder, manifest.parent))
    else:
        for number, line in numbered_lines(path):
            yield _Entry(f"{path}, line {number}", partial(decode_object, line))
