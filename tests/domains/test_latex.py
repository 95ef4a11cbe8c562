import pytest

import docrelay
from docrelay.scoring.damage import describe
from tests.domains.helpers import damage

TEX = r"""\section{Tides}
Walls lose 4\% a year
\cite{hall,roe}. % check

Lime helps \cite{hall}.
"""
BIB = r"""@book{hall,
  author = {Hall, Ren{\'e}e and {Sea and Stone Trust}},
  title = {Walls},
  year = {2001},
  doi = {10.5555/1}
}
@misc{roe, title = {Lime}}
"""


def compare(tex=TEX, bib=BIB):
    evaluation = docrelay.compare("latex", {"a.tex": TEX, "a.bib": BIB}, {"a.tex": tex, "a.bib": bib})
    return [describe(entry) for entry in evaluation["damage"]], evaluation["score"]


def test_line_breaks_delimiters_and_name_order_are_free():
    tex = TEX.replace("year\n", "year ").replace("{Tides}", "{Tides}\n").replace(",roe", ", roe")
    bib = BIB.replace(r"Hall, Ren{\'e}e", "Renée Hall").replace("{2001}", "2001").replace("@", "  @")
    assert compare(tex, bib.replace("title = {Walls}", 'TITLE="Walls"')) == ([], 1)


def test_a_doi_and_a_comment_are_damage_that_the_score_does_not_weigh():
    assert compare(TEX.replace("% check", ""), BIB.replace("5/1", "5/2")) == (
        ["reference hall: doi 10.5555/1 -> 10.5555/2", "comment check: lost"],
        pytest.approx(1),
    )


def test_a_key_renamed_throughout_is_one_fault():
    assert compare(TEX.replace("hall", "h1"), BIB.replace("hall", "h1"))[0] == [
        "reference hall: citation key hall -> h1"
    ]


def test_a_wrong_year_makes_another_work():
    assert compare(bib=BIB.replace("2001", "2002"))[1] == pytest.approx(0.35 + 0.25 / 3 + 0.20 / 3 + 0.20)


def test_a_missing_brace_costs_only_the_fault():
    assert compare(bib=BIB.replace("\n}", "")) == (["syntax fault hall is not closed: invented"], pytest.approx(1))


def test_spaces_count_in_text_and_not_in_maths():
    seed = r"\section{A}\label{a} Let $x \leq y+1$, \[a=b \text{ if so}\] \begin{center}\bf c\end{center}"
    spaced = seed.replace(r"}\label", "}\n\\label").replace("+", " + ").replace("[a=b ", "[\n a = b")
    spaced = spaced.replace(r"}\bf c", "}\n\\bf c\n")
    assert damage("latex", "a.tex", seed, spaced) == []
    for old, new in ((r"\leq y", r"\leqy"), ("if so", "ifso"), ("Let $", "Let$")):
        assert len(damage("latex", "a.tex", seed, seed.replace(old, new))) == 1


def test_a_citation_in_a_comment_counts():
    assert compare(TEX + r"% \cite{roe}")[1] == pytest.approx(0.75 + 0.25 * 6 / 7)
