import pytest

from tests.domains.helpers import damage, score

SEED = """* Buffer
.param half={vdd/2}
V1 in 0 pulse 0 1.8 100ps
R1 in out 4.7k
.subckt inv a y
M1 y a 0 0 nch w=2u l=1u
.ends inv
X1 out n#1 inv
.model nch nmos(vto=0.7 kp=60u)
.end
"""


def test_case_scale_factors_brackets_and_continuations_are_free():
    rewritten = SEED.replace("pulse 0 1.8 100ps", "PULSE(0, 1800mV, 0.1n)").replace("4.7k", "4700")
    rewritten = rewritten.replace("w=2u l=1u", "L = 1e-6\n+ W=2U").replace("{vdd/2}", "'vdd / 2'")
    rewritten = rewritten.replace("(vto=0.7 kp=60u)", " kp=6e-5 vto=.7").removeprefix("* ")
    assert damage("circuit", "a.cir", SEED, rewritten) == []


def test_widths_terminals_and_top_level_parts_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("w=2u", "w=3u").replace("M1 y a", "M1 a y").replace("4.7k", "4.7meg")
    assert damage("circuit", "a.cir", SEED, wrong) == [
        "element r1: value 4.7k -> 4.7meg",
        "element m1 in inv: nodes y a 0 0 -> a y 0 0",
        "element m1 in inv: w= 2u -> 3u",
    ]
    assert score("circuit", "a.cir", SEED, wrong) == pytest.approx(1)


def test_losing_every_source_cuts_the_whole_score():
    assert score("circuit", "a.cir", SEED, SEED.replace("V1 in 0 pulse 0 1.8 100ps\n", "")) == pytest.approx(0.7 * 0.9)


def test_an_element_cannot_leave_its_subcircuit_unseen():
    moved = SEED.replace(".ends inv\n", "").replace("M1", ".ends\nM1")
    assert damage("circuit", "a.cir", SEED, moved) == ["element m1 in inv: name m1 in inv -> m1"]


def test_a_renamed_subcircuit_is_one_fault():
    renamed = SEED.replace(".subckt inv", ".subckt inv1").replace(".ends inv", ".ends")
    assert damage("circuit", "a.cir", SEED, renamed) == ["subcircuit inv: name inv -> inv1"]


def test_options_have_no_order_and_only_a_path_has_a_case():
    seed = ".options gmin=1p noacct\n.control\nlet a = 2 * b\nwrite Out.raw a\n.endc\n"
    rewritten = ".OPTIONS NOACCT GMIN=1e-12\n.control\nLET A=2*B\nWRITE Out.raw A\n.endc\n"
    assert damage("circuit", "a.cir", seed, rewritten) == []
    assert damage("circuit", "a.cir", seed, seed.lower()) == [
        "control line write Out.raw a: text write Out.raw a -> write out.raw a"
    ]
