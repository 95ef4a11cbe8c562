"""Drawing each figure that a report has the numbers for, and saving it in each format."""

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from docrelay.core.errors import InputError
from docrelay.core.terminal import printable
from docrelay.report.contents import Contents
from docrelay.report.figures import bars, curves, heat_map
from docrelay.report.figures.style import SETTINGS

log = logging.getLogger(__name__)


def write_figures(contents: Contents, folder: Path) -> list[Path]:
    if contents.relays is None:
        raise InputError("--figures draws relays, and these folders hold none")
    if contents.matrix.lineup.ranking["rs"].isna().all():
        raise InputError(
            "no relay has reached its last step yet, so there is nothing to draw; --k reads an earlier one"
        )
    folder.mkdir(parents=True, exist_ok=True)
    signatures = printable("; ".join(contents.matrix.signatures))
    paths = []
    # The user's own matplotlibrc is set aside, so that the same folder gives the same files.
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        for name, figure in draw_figures(contents):
            paths += _save(figure, folder / name, signatures)
    messages = {str(warning.message) for warning in raised}
    if any(message.startswith("Glyph") for message in messages):
        log.warning(
            "The figures' font lacks some characters of a name. They are boxes in PDF and PNG, and text in SVG."
        )
    for message in sorted(message for message in messages if not message.startswith("Glyph")):
        log.warning("%s", message)
    return paths


def draw_figures(contents: Contents) -> Iterator[tuple[str, Figure]]:
    """Each under the name of its table."""
    tables, lineup = {table.name: table for table in contents.tables}, contents.matrix.lineup
    points = tables["curves"].frame
    yield "curves", curves.draw(points, lineup) if points["k"].nunique() > 1 else bars.scores(lineup)
    yield "matrix", heat_map.draw(contents.matrix)
    yield "loss", bars.loss(tables["loss"].frame, lineup)
    yield "critical", bars.critical(tables["critical"].frame, lineup)
    operations = tables["operations"]
    if operations.frame.empty:
        log.warning("There is no figure of operations. %s", " ".join(operations.notes))
    elif operations.frame["correlation"].isna().all():
        log.warning("There is no figure of operations, since the scores or the tags do not vary.")
    else:
        correlated = operations.frame.dropna(subset="correlation")
        yield "operations", bars.operations(correlated, lineup.only(correlated["model"]))


def _save(figure: Figure, stem: Path, signatures: str) -> list[Path]:
    """The files carry the runs' signatures, and no date."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # Laid out once, and alike in every format.
    metadata: dict[str, dict[str, str | None]] = {
        ".pdf": {"Subject": signatures, "CreationDate": None},
        ".svg": {"Description": signatures, "Date": None},
        ".png": {"Description": signatures},
    }
    for suffix, entries in metadata.items():
        figure.savefig(stem.with_suffix(suffix), metadata=entries)
    return [stem.with_suffix(suffix) for suffix in metadata]
