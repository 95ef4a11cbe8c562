"""The pictures of a site. Each distinct pair of seed and result is drawn once, into a piece of its own."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.grading.pictures import Seed, picture_of_damage, picture_of_edit
from docrelay.grading.pool import WorkerPool
from docrelay.results.rows import StepRow


class RelayPictures(NamedTuple):
    """`names` are those of the steps' pieces, by step. `pieces` are those that no earlier relay had."""

    names: dict[int, str]
    pieces: dict[str, str]


class StepPictures:
    """Any thread may `draw`."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._drawn: dict[str, bool] = {}  # Whether there is a piece, by name.

    def draw(
        self, rows: Mapping[int, StepRow], files: Mapping[int, AnyFiles], environment: Environment | None
    ) -> RelayPictures:
        found = RelayPictures({}, {})
        if environment is None or not _draws(environment.sample_type):
            return found
        seed = Seed(environment.digest, environment.sample_type, environment.seed, environment.metadata)
        domain = get_domain(seed.domain)
        for k, row in rows.items():
            if row.forward and not any(map(domain.matches, files[k])):
                continue
            name = _name(seed, files[k], row.forward)
            if name not in self._drawn:
                draw = picture_of_edit if row.forward else picture_of_damage
                packed = draw(self._pool, seed, files[k])
                self._drawn[name] = packed is not None
                if packed is not None:
                    found.pieces[name] = packed
            if self._drawn[name]:
                found.names[k] = name
        return found


def _draws(domain: str) -> bool:
    try:
        return get_domain(domain).drawing is not None
    except InputError:
        return False


def _name(seed: Seed, files: AnyFiles, forward: bool) -> str:
    digests = [(name, hashlib.sha256(as_bytes(content)).hexdigest()) for name, content in sorted(files.items())]
    return "picture-" + hashlib.sha256(ascii([seed.digest, forward, digests]).encode()).hexdigest()[:20]
