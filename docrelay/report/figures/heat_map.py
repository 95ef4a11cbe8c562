"""The matrix of domains and models, with each cell's score written on the shade of its band."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from docrelay.core.rounding import rounded
from docrelay.report.figures.style import COLUMN, SMALL, new_figure, run_labels, shortened
from docrelay.report.tables.matrix import BAND_COLOURS, BANDS_NOTE, DARK_BANDS, Matrix
from docrelay.report.tables.reconstruction import BANDS, READY_AT, band

_ROW, _NARROWEST_CELL, _CHARACTER = 0.112, 0.128, 0.046
_MARGINS = 0.8  # For the names of domains and categories.
_GAP = 0.4  # Between categories, in rows.
_MOST_WITH_A_DECIMAL = 10


def draw(matrix: Matrix) -> Figure:
    sections, labels = list(matrix.sections()), run_labels(matrix.lineup)
    decimals = 1 if len(labels) <= _MOST_WITH_A_DECIMAL else 0
    notes = [*matrix.notes, BANDS_NOTE]
    rows = sum(len(section) + _GAP for _, section in sections) - _GAP
    longest = _CHARACTER * max(map(len, labels))
    must_turn = 1.2 * longest * len(labels) > COLUMN - _MARGINS
    height = _ROW * rows + (longest if must_turn else _ROW) + 0.45
    figure = new_figure(height, notes, max(COLUMN, _MARGINS + _NARROWEST_CELL * len(labels)))
    axes = figure.subplots()
    top, places, names = 0.0, [], []
    for category, section in sections:
        _cells(axes, section, top, decimals)
        _category(axes, category, top, len(section))
        places += [top + row + 0.5 for row in range(len(section))]
        names += [shortened(domain) for domain in section.index]
        top += len(section) + _GAP
    axes.set(xlim=(0, len(labels)), ylim=(rows, 0))
    axes.set_yticks(places, names, size=7)
    axes.set_xticks([column + 0.5 for column in range(len(labels))], labels, size=7, rotation=90 if must_turn else 0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    _key(figure, matrix)
    return figure


def _cells(axes: Axes, section: pd.DataFrame, top: float, decimals: int) -> None:
    cells = []
    for row, scores in enumerate(section.to_numpy(dtype=float).tolist()):
        for column, score in enumerate(scores):
            colour, ink, text = "white", "black", "–"
            if not pd.isna(score):
                colour, text = f"#{BAND_COLOURS[band(score)]}", rounded(score, decimals)
                ink = "white" if band(score) in DARK_BANDS else "black"
            cells.append(Rectangle((column, top + row), 1, 1, facecolor=colour, edgecolor="white", linewidth=0.3))
            axes.text(column + 0.5, top + row + 0.76, text, ha="center", color=ink, size=6, in_layout=False)
    axes.add_collection(PatchCollection(cells, match_original=True))


def _category(axes: Axes, name: str, top: float, rows: int) -> None:
    """Its name runs down the right edge, where there is room for it."""
    if _CHARACTER * len(name) <= _ROW * rows:
        across = axes.get_yaxis_transform()
        axes.text(1.005, top + rows / 2, shortened(name), transform=across, rotation=270, va="center", style="italic")


def _key(figure: Figure, matrix: Matrix) -> None:
    shades = [Patch(facecolor=f"#{colour}", edgecolor="black", linewidth=0.3) for colour in BAND_COLOURS.values()]
    names = [name.replace("-", "–") for name in BANDS]
    title = matrix.lineup.metric
    if matrix.lineup.k == READY_AT:
        title += " (98 or more is ready)"
    spacing = {"handlelength": 1, "handletextpad": 0.25, "columnspacing": 0.7, "labelspacing": 0.2}
    figure.legend(shades, names, loc="outside upper center", ncols=len(names), title=title, fontsize=SMALL, **spacing)
