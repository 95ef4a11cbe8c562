"""What all figures share. Lengths are in inches, and type sizes in points."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from docrelay.core.terminal import printable
from docrelay.report.lineup import Lineup

COLUMN = 3.25  # The narrowest column of the usual two-column templates.
SMALL = 6.5
DARK, LIGHT, FAINT = "#1f4e79", "#f3b562", "#d9d9d9"
SETTINGS: dict[str, Any] = {
    # Names come from users and datasets, so a dollar sign or a backslash in one is no command.
    "text.parse_math": False,
    "text.usetex": False,
    # The first comes with matplotlib. The others have its widths, for whoever opens the SVG without it.
    "font.serif": ["STIXGeneral", "Times New Roman", "Liberation Serif", "Times"],
    "font.family": ["serif", "DejaVu Sans"],
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.labelsize": 8,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.4,
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.borderpad": 0.3,
    "legend.borderaxespad": 0.1,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("size", 2), ("width", 0.5), ("pad", 2))},
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts, which are the default.
    "svg.fonttype": "none",
    "svg.hashsalt": "docrelay",
    "savefig.dpi": 400,
}
_LONGEST_NAME = 36
_NOTE_CHARS, _NOTE_LINE, _MARGIN = 84, 0.105, 0.03


def new_figure(height: float, notes: Sequence[str], width: float = COLUMN) -> Figure:
    """With `height` to draw in, above the notes."""
    lines = textwrap.wrap(" ".join(notes), _NOTE_CHARS)
    foot = _NOTE_LINE * len(lines) + 2 * _MARGIN
    whole = height + foot
    figure = Figure(figsize=(width, whole))
    figure.set_layout_engine("constrained", rect=(0, foot / whole, 1, height / whole), w_pad=0.02, h_pad=0.02)
    figure.text(
        _MARGIN / width, _MARGIN / whole, "\n".join(lines), size=SMALL, va="bottom", style="italic", linespacing=1.15
    )
    return figure


def shortened(name: str) -> str:
    """Both ends are kept, since names tend to differ at their ends."""
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def run_labels(lineup: Lineup) -> list[str]:
    """Names that are alike once shortened get their place in the order."""
    names = [shortened(model) for model in lineup.models]
    counts = Counter(names)
    names = [name if counts[name] == 1 else f"{name} #{place}" for place, name in enumerate(names, 1)]
    return [name + mark for name, mark in zip(names, lineup.marks, strict=True)]
