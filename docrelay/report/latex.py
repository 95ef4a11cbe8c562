"""Text as LaTeX, and the matrix of domains and models with each cell shaded by its band."""

import pandas as pd

from docrelay.core.terminal import printable
from docrelay.report.tables.base import cell
from docrelay.report.tables.matrix import BAND_COLOURS, BANDS_NOTE, DARK_BANDS, Matrix
from docrelay.report.tables.reconstruction import BANDS, READY_AT, band

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_LATEX_TABLE = str.maketrans(_LATEX)
# So that a document with only booktabs still compiles, with no shades.
_OPENING = r"""% Needs \usepackage{booktabs,graphicx} and, for the shades, \usepackage[table]{xcolor}.
\begin{table*}
\ifdefined\cellcolor\def\ondark{\color{white}}\else\def\ondark{}\newcommand{\cellcolor}[2][]{}\fi
\providecommand{\rotatebox}[2]{#2}\providecommand{\resizebox}[3]{#3}
\centering"""
_NO_WIDER_THAN_THE_TEXT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def escaped(text: str) -> str:
    return printable(text.strip()).translate(_LATEX_TABLE)


def shaded_matrix(matrix: Matrix) -> str:
    count = len(matrix.labels)
    lines = [
        _OPENING,
        rf"\caption{{{escaped(matrix.title)}}}",
        r"\smallskip\scriptsize\setlength{\tabcolsep}{2pt}",
        _NO_WIDER_THAN_THE_TEXT,
        rf"\begin{{tabular}}{{ll*{{{count}}}{{r}}}}",
        r"\toprule",
        _row(["", "", *(rf"\multicolumn{{1}}{{c}}{{\rotatebox{{90}}{{{escaped(name)}}}}}" for name in matrix.labels)]),
    ]
    for category, section in matrix.sections():
        lines.append(r"\midrule")
        for place, (domain, scores) in enumerate(section.iterrows()):
            heading = rf"\textit{{{escaped(category)}}}" if place == 0 else ""
            lines.append(_row([heading, escaped(str(domain)), *map(_score, scores.tolist())]))
    names = {name: name.replace("-", "--") for name in BANDS}
    names[BANDS[0]] += " (ready)" if matrix.lineup.k == READY_AT else ""
    key = " & ".join(_shaded(name, words) for name, words in names.items())
    notes = [*matrix.notes, BANDS_NOTE]
    lines += [
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip\begin{{tabular}}{{*{{{len(BANDS)}}}{{c}}}}{key}\end{{tabular}}",
        rf"\par\smallskip {escaped(' '.join(notes))}",
        *(rf"\par {escaped(signature)}" for signature in matrix.signatures),
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _score(score: float) -> str:
    return "--" if pd.isna(score) else _shaded(band(score), cell("rs", score))


def _shaded(band_name: str, text: str) -> str:
    if band_name in DARK_BANDS:
        text = rf"\ondark {text}"
    return rf"\cellcolor[HTML]{{{BAND_COLOURS[band_name]}}}{text}"
