"""RS@k along the steps, with its 95% band. A few runs share a panel, and many get one each."""

import textwrap
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from docrelay.report.figures.style import DARK, FAINT, SMALL, new_figure, run_labels
from docrelay.report.lineup import Lineup
from docrelay.report.tables.base import cell

# Colours of Okabe and Ito. The marker and the dashes tell the lines apart in grey.
_LINES = (
    ("#0072B2", "o", "-"),
    ("#D55E00", "s", "--"),
    ("#009E73", "^", "-."),
    ("#000000", "D", ":"),
    ("#CC79A7", "v", "-"),
)
_MOST_MARKERS = 10
_PANELS_ACROSS, _PANEL_HEIGHT, _TITLE_CHARS, _TEXT_LINE = 3, 0.62, 21, 0.125
_STEPS = "Steps, k (two to a round trip)"


def draw(points: pd.DataFrame, lineup: Lineup) -> Figure:
    """`points` is the table `curves`."""
    curves = [points[points["model"] == model] for model in lineup.models]
    notes = ["Bands are 95% intervals over environments."] if points["low"].notna().any() else []
    if len(curves) <= len(_LINES):
        return _in_one_panel(curves, run_labels(lineup), [*lineup.notes, *notes])
    notes.append(f"The number is {lineup.metric}, and the grey lines are the other runs.")
    return _a_panel_each(curves, run_labels(lineup), [*lineup.notes, *notes])


def _in_one_panel(curves: list[pd.DataFrame], labels: list[str], notes: list[str]) -> Figure:
    figure = new_figure(2.1 + _TEXT_LINE * len(curves), notes)
    axes = figure.subplots()
    for curve, (colour, marker, dashes) in zip(curves, _LINES, strict=False):
        _band(axes, curve, colour, 0.16)
        (line,) = axes.plot(curve["k"], curve["rs"], color=colour, linestyle=dashes, linewidth=1, zorder=3)
        line.set(marker=marker, markersize=3, markevery=ceil(len(curve) / _MOST_MARKERS), clip_on=False)
    _scale(axes, curves, ticks=5)
    axes.set(xlabel=_STEPS, ylabel="RS@k", yticks=range(0, 101, 20))
    axes.grid(axis="y")
    named = [f"{label}: {_last(curve)}" for label, curve in zip(labels, curves, strict=True)]
    figure.legend(axes.get_lines(), named, loc="outside upper center", handlelength=2.8, labelspacing=0.2)
    return figure


def _a_panel_each(curves: list[pd.DataFrame], labels: list[str], notes: list[str]) -> Figure:
    titles = [textwrap.wrap(label, _TITLE_CHARS) for label in labels]
    rows = [titles[start : start + _PANELS_ACROSS] for start in range(0, len(titles), _PANELS_ACROSS)]
    height = sum(_PANEL_HEIGHT + _TEXT_LINE * max(map(len, row)) for row in rows) + 0.3
    figure = new_figure(height, notes)
    for place, (curve, title) in enumerate(zip(curves, titles, strict=True)):
        axes = figure.add_subplot(len(rows), _PANELS_ACROSS, place + 1)
        for other in curves:
            axes.plot(other["k"], other["rs"], color=FAINT, linewidth=0.35, zorder=1)
        _band(axes, curve, DARK, 0.35)
        marker = "o" if len(curve) == 1 else ""
        axes.plot(curve["k"], curve["rs"], color=DARK, linewidth=1, marker=marker, markersize=2, clip_on=False)
        _scale(axes, curves, ticks=2)
        axes.set_yticks([0, 50, 100])
        axes.set_title("\n".join(title), pad=2, loc="left", size=7, linespacing=1)
        is_last_of_column = place + _PANELS_ACROSS >= len(curves)
        axes.tick_params(labelsize=SMALL, labelleft=place % _PANELS_ACROSS == 0, labelbottom=is_last_of_column)
        if is_last_of_column:
            axes.set_xlabel("Steps, k", labelpad=1)
        # In the corner that the curve leaves free.
        is_low = curve["rs"].iloc[0] < 45
        x, y, side = (0.97, 0.78, "right") if is_low else (0.04, 0.06, "left")
        axes.text(x, y, _last(curve), ha=side, transform=axes.transAxes, size=7, weight="bold")
    figure.supylabel("RS@k", size=8)
    return figure


def _band(axes: Axes, curve: pd.DataFrame, colour: str, opacity: float) -> None:
    if len(curve) == 1:
        axes.vlines(curve["k"], curve["low"], curve["high"], color=colour, alpha=2 * opacity, linewidth=3)
    else:
        axes.fill_between(curve["k"], curve["low"], curve["high"], color=colour, alpha=opacity, linewidth=0, zorder=2)


def _scale(axes: Axes, curves: list[pd.DataFrame], ticks: int) -> None:
    last = max(int(curve["k"].max()) for curve in curves)
    trips = MaxNLocator(ticks, integer=True, steps=[1, 2, 2.5, 5, 10]).tick_values(0, last // 2)
    axes.set_xticks([2 * trip for trip in trips if 2 * trip <= last and trip == int(trip)])
    axes.set(xlim=(0, last * 1.03), ylim=(0, 102))


def _last(curve: pd.DataFrame) -> str:
    return cell("rs", float(curve["rs"].iloc[-1]))
