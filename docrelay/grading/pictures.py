"""Drawing in worker processes, where a crash or a hang costs one picture."""

import gzip
import json
import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from docrelay.core.errors import InputError, ScorerFailure
from docrelay.core.files import AnyFiles
from docrelay.core.limits import PICTURE_TIMEOUT
from docrelay.drawing.marks import STYLES, key_image
from docrelay.drawing.picture import CannotDraw
from docrelay.drawing.views import View, draw_alone, failed, side_by_side, with_damage
from docrelay.grading import worker
from docrelay.grading.pool import WorkerPool
from docrelay.scoring import Metadata
from docrelay.scoring.reference import Reference


class Seed(NamedTuple):
    """A worker keeps the parsed seed, and its picture, under `digest`."""

    digest: str
    domain: str
    files: AnyFiles
    metadata: Metadata


def picture_of_damage(pool: WorkerPool, seed: Seed, result: AnyFiles, seconds: float = PICTURE_TIMEOUT) -> str:
    """A `View` as JSON, compressed with gzip, in base64. If there is no picture, the view says why."""
    try:
        return str(pool.call(seconds, worker.ask, partial(_with_damage, seed.files, result), *seed))
    except (InputError, ScorerFailure) as error:
        return _packed(failed(str(error).replace("the scorer", "the drawing")))


def picture_of_edit(pool: WorkerPool, seed: Seed, result: AnyFiles) -> str | None:
    """Of a result that was meant to differ, so nothing is marked. None if it is no longer such a document."""
    try:
        packed = pool.call(PICTURE_TIMEOUT, worker.ask, partial(_unmarked, seed.files, result, seed.metadata), *seed)
    except (InputError, ScorerFailure):
        return None
    return None if packed is None else str(packed)


def _with_damage(seed: AnyFiles, result: AnyFiles, reference: Reference) -> str:
    with _silence():
        view = with_damage(reference.comparison(result), seed, result)
    return _packed(view | {"legend": {kind: key_image(kind) for kind in STYLES}})


def _unmarked(seed: AnyFiles, result: AnyFiles, metadata: Metadata, reference: Reference) -> str | None:
    domain = reference.domain
    with _silence():
        edited = draw_alone(domain, Reference(domain, result, metadata).seed, result)
        if isinstance(edited, CannotDraw):
            return None
        return _packed(side_by_side(draw_alone(domain, reference.seed, seed), edited, {}))


def _packed(view: View) -> str:
    return b64encode(gzip.compress(json.dumps(view, separators=(",", ":")).encode(), 4, mtime=0)).decode()


@contextmanager
def _silence() -> Iterator[None]:
    """Graphviz writes its warnings, with a document's own words, straight to the terminal."""
    terminal, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)
        os.close(terminal)
        os.close(nowhere)
