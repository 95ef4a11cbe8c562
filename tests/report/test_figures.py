"""The figures and the LaTeX matrix show the tables' numbers, fit a column, and keep names as text."""

import shutil
import subprocess
from itertools import pairwise

import matplotlib
import pytest
from lxml import etree
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import docrelay
from docrelay.api.tables import open_contents
from docrelay.report.figures.style import SETTINGS
from docrelay.report.figures.writing import draw_figures
from docrelay.report.tables.matrix import BAND_COLOURS
from domains import DOMAIN_NAMES
from tests.report.test_report import chain
from tests.support import environment, write_jsonl

ODD = r"_m $\bad{$ \input{x} <b>&50%"
FIGURES = ("curves", "matrix", "loss", "critical", "operations")


def publish(folder, *chains):
    folder.mkdir()
    write_jsonl(folder / "results_x_m.jsonl", [row for rows in chains for row in rows])
    return folder


def counted(score, kept):
    return {"score": score, "ref_count": 100, "gen_count": kept}


@pytest.fixture
def folder(results):
    return publish(
        results,
        chain("a", 1, counted(0.985, 100), model=ODD, domain="chess"),
        chain("b", counted(0.7, 80), counted(0.44, 80), model=ODD, domain="json"),
        chain("a", 1, counted(0.8, 90), model="toy", domain="chess", simulated=True),
    )


@pytest.fixture
def tagged(tmp_path):
    rows = [environment("a"), environment("b")]
    for row in rows:
        for state in row["states"][1:]:
            state["semantic_operations"] = ["sorting" if state["state_id"] == "edit1" else "split_and_merge"]
    return write_jsonl(tmp_path / "tagged.jsonl", rows)


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def test_every_figure_in_every_format(cli, folder, tagged, tmp_path):
    out = tmp_path / "new" / "figures"
    with matplotlib.rc_context({"text.usetex": True}):
        ran = cli("report", folder, "--figures", out, "--input_path", tagged, "--format", "json")
    assert ran.status == 0, ran.err
    assert ran.out.startswith("{")
    assert {path.name for path in out.iterdir()} == {f"{n}.{kind}" for n in FIGURES for kind in ("pdf", "svg", "png")}
    shown = {}
    for name in FIGURES:
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert b"/Type3" not in (out / f"{name}.pdf").read_bytes()
        svg = etree.parse(out / f"{name}.svg")
        assert svg.getroot().get("width") == "234pt"
        shown[name] = {text.text for text in svg.iter("{*}text")}
    assert {f"{ODD}: 71.3", "toy (simulated): 80.0"} <= shown["curves"]
    assert {ODD, "toy (simulated)", "98.5", "44.0", "80.0", "–", "71.3"} <= shown["matrix"]
    assert {ODD, "toy (simulated)", "28.8", "20.0"} <= shown["loss"]
    assert {ODD, "toy (simulated)", "50.0", "100.0"} <= shown["critical"]
    assert {ODD, "sorting", "split and merge"} <= shown["operations"]


def test_the_shapes_are_the_tables_numbers(folder, tagged):
    tables = docrelay.tables(folder, input_path=tagged)
    with matplotlib.rc_context(SETTINGS):
        axes = {name: figure.axes[0] for name, figure in draw_figures(open_contents([folder], tagged, None))}
    points = tables["curves"].query("model == @ODD")
    assert list(axes["curves"].lines[0].get_ydata()) == points["rs"].tolist()
    assert set(axes["curves"].collections[0].get_paths()[0].vertices[:, 1]) == {*points["low"], *points["high"]}
    deletion, _, corruption, _ = axes["loss"].patches
    assert (deletion.get_width(), corruption.get_x(), corruption.get_width()) == pytest.approx((10, 10, 18.75))
    correlations = tables["operations"].query("model == @ODD")["correlation"]
    assert [bar.get_width() for bar in axes["operations"].patches] == sorted(correlations)


def test_many_simulated_runs_fit_a_column_and_say_what_they_are(results):
    chains = [
        chain(domain, 1, 1 - number / 20, model=f"model-number-{number}", domain=domain, simulated=True)
        for number in range(19)
        for domain in DOMAIN_NAMES[:3]
    ]
    with matplotlib.rc_context(SETTINGS | {"figure.dpi": 200}):
        for name, figure in draw_figures(open_contents([publish(results, *chains)], None, None)):
            figure.draw_without_rendering()
            assert figure.get_figwidth() == 3.25
            assert min(text.get_fontsize() for text in texts(figure)) >= 6
            assert any("Simulated results" in text.get_text() for text in texts(figure))
            boxes = [text.get_window_extent() for text in texts(figure) if text.get_text().startswith("model-")]
            assert len(boxes) == 19, name
            assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes), name
            assert all(box.padded(-1).count_overlaps(boxes) == 1 for box in boxes), name


def test_bands_darken_in_grey():
    greys = [0.299 * r + 0.587 * g + 0.114 * b for r, g, b in (to_rgb(f"#{code}") for code in BAND_COLOURS.values())]
    assert all(lighter - darker > 0.07 for lighter, darker in pairwise(greys))


def test_copying_is_marked_and_a_figure_with_no_numbers_is_explained(relay, cli, results, tmp_path):
    relay("--model_names", "control-copy", "--num_round_trips", 1)
    ran = cli("report", results, "--figures", tmp_path / "figures")
    assert "no figure of operations" in ran.err
    assert not (tmp_path / "figures" / "operations.pdf").exists()
    assert "control-copy‡" in (tmp_path / "figures" / "curves.svg").read_text(encoding="utf-8")


def test_what_cannot_be_drawn_is_refused(cli, folder, tmp_path):
    cli(
        "suite",
        "livedrbench",
        "--input_path",
        "starter",
        "--model_names",
        "control-noop",
        "--results_folder",
        tmp_path / "s",
    )
    assert "draws relays" in cli("report", tmp_path / "s", "--figures", tmp_path / "figures").err
    ran = cli("report", folder, "--figures", folder / "results_x_m.jsonl")
    assert ran.status != 0 and "results_x_m.jsonl" in ran.err


def test_the_latex_matrix_has_the_bands(cli, folder):
    latex = cli("report", folder, "--format", "latex").out
    ready, catastrophic = BAND_COLOURS["98-100"], BAND_COLOURS["70-80"]
    assert rf"chess & \cellcolor[HTML]{{{ready}}}98.5 & \cellcolor[HTML]{{{catastrophic}}}80.0 \\" in latex
    assert r"\ondark 44.0 & -- \\" in latex
    assert r"\rotatebox{90}{toy (simulated)}" in latex
    assert r"\input" not in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
@pytest.mark.parametrize(
    "packages", [r"\usepackage{booktabs,graphicx}\usepackage[table]{xcolor}", r"\usepackage{booktabs}"]
)
def test_the_latex_compiles(cli, folder, tmp_path, packages):
    latex = cli("report", folder, "--format", "latex").out
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{packages}\begin{{document}}{latex}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]
