"""The figures with a row for each run or operation: scores, kinds of loss, critical failures, and difficulty."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from docrelay.report.figures.style import DARK, LIGHT, SMALL, new_figure, run_labels, shortened
from docrelay.report.lineup import INCOMPLETE, SHORTCUTS, Lineup
from docrelay.report.tables.base import cell

_ROW, _THICKNESS = 0.135, 0.72
_OUTLINE: dict[str, Any] = {"edgecolor": "black", "linewidth": 0.3}
_PARTS = {
    "deletion": ("Deletion", DARK, ""),
    "corruption": ("Corruption", LIGHT, ""),
    "unsplit": ("Not split", "white", "//////"),
}


def scores(lineup: Lineup) -> Figure:
    """RS@k with its interval, for runs of one round trip, which have no curve."""
    rows = lineup.ranking
    notes = ["Lines are 95% intervals over environments."] if rows["low"].notna().any() else []
    figure = new_figure(_ROW * len(rows) + 0.45, [*lineup.notes, *notes])
    axes, places = figure.subplots(), range(len(rows))
    axes.barh(places, rows["rs"].fillna(0), _THICKNESS, color=LIGHT, **_OUTLINE)
    axes.hlines(places, rows["low"], rows["high"], color="black", linewidth=0.8)
    _name_rows(axes, run_labels(lineup))
    for place, score in enumerate(rows["rs"].tolist()):
        axes.text(102, place, cell("rs", score), va="center_baseline", size=SMALL)
    axes.set(xlim=(0, 100), xlabel=lineup.metric)
    return figure


def loss(frame: pd.DataFrame, lineup: Lineup) -> Figure:
    """`frame` is the table `loss`."""
    rows = frame.set_index("model").loc[lineup.models]
    parts, notes = ["deletion", "corruption"], lineup.notes
    if (rows["unsplit"] > 0).any():
        parts.append("unsplit")
        notes.append("Loss is not split where rows hold no record counts.")
    figure = new_figure(_ROW * len(rows) + 0.6, notes)
    axes, places = figure.subplots(), range(len(rows))
    for number, part in enumerate(parts):
        label, colour, hatch = _PARTS[part]
        start = rows[parts[:number]].sum(axis="columns")
        axes.barh(places, rows[part], _THICKNESS, left=start, label=label, color=colour, hatch=hatch, **_OUTLINE)
    _name_rows(axes, run_labels(lineup))
    _write_values(axes, rows["loss"])
    end = max(float(rows["loss"].max()), 1)
    ticks = [tick for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, end) if tick <= 100]
    axes.set(xticks=ticks, xlim=(0, end * 1.16), xlabel=f"Points lost (100 − {lineup.metric})")
    figure.legend(loc="outside upper right", ncols=len(parts))
    return figure


def critical(frame: pd.DataFrame, lineup: Lineup) -> Figure:
    """`frame` is the table `critical`."""
    rows = frame.set_index("model").loc[lineup.models]
    figure = new_figure(_ROW * len(rows) + 0.7, lineup.notes)
    figure.suptitle("Critical failures: 10 points or more lost in one round trip", size=8)
    left, right = figure.subplots(1, 2, sharey=True)
    panels = (
        (left, "relays_hit", f"Relays hit by\nstep {lineup.k or 'k'} (%)", DARK),
        (right, "share_of_points", "Share of all\npoints lost (%)", LIGHT),
    )
    for axes, column, title, colour in panels:
        axes.barh(range(len(rows)), rows[column].fillna(0), _THICKNESS, color=colour, **_OUTLINE)
        _name_rows(axes, run_labels(lineup))
        _write_values(axes, rows[column])
        axes.set(xlim=(0, 135), xticks=[0, 50, 100])
        axes.set_title(title, pad=3, loc="left", linespacing=1)
        axes.spines["bottom"].set_bounds(0, 100)
    return figure


def operations(frame: pd.DataFrame, lineup: Lineup) -> Figure:
    """`frame` is the table `operations`. A simulated run would pull the mean of real ones, and is left out of them."""
    real = lineup.ranking.index[~lineup.ranking["simulated"]]
    lineup = lineup.only(real) if len(real) else lineup
    rows = frame[frame["model"].isin(lineup.models)]
    means = rows.groupby("operation")["correlation"].mean().sort_values()
    notes = [note.lstrip(f"{INCOMPLETE}{SHORTCUTS} ") for note in lineup.notes]
    notes.append("Below 0 is harder: round trips with that operation score less than the others.")
    figure = new_figure(1.25 * _ROW * len(means) + 0.6, notes)
    axes, places = figure.subplots(), range(len(means))
    axes.axvline(0, color="black", linewidth=0.5)
    is_one_run = len(lineup.models) == 1
    label = shortened(lineup.models[0]) if is_one_run else f"Mean of {len(lineup.models)} runs"
    shown: dict[str, Artist] = {label: axes.barh(places, means, _THICKNESS, color=LIGHT, **_OUTLINE)[0]}
    if not is_one_run:
        heights = means.index.get_indexer(pd.Index(rows["operation"]))
        dots = axes.scatter(rows["correlation"], heights, s=5, color=DARK, alpha=0.7, linewidths=0, zorder=3)
        shown["One run"] = dots
    _name_rows(axes, [shortened(name.replace("_", " ")) for name in means.index])
    reach = max(float(rows["correlation"].abs().max()), 0.05) * 1.1
    axes.set(xlim=(-reach, reach), xlabel="Correlation with the round trip’s score")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    figure.legend(shown.values(), shown.keys(), loc="outside upper right", ncols=2)
    return figure


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _write_values(axes: Axes, values: "pd.Series[float]") -> None:
    for place, value in enumerate(values.tolist()):
        end = (0 if pd.isna(value) else value, place)
        axes.annotate(cell("", value), end, (2, 0), textcoords="offset points", va="center_baseline", size=SMALL)
