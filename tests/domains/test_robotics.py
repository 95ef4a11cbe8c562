import pytest

from tests.domains.helpers import damage, score

SEED = """<robot name="picker"><link name="mast"/><link name="boom"/>
<joint name="nod" type="revolute"><parent link="mast"/><child link="boom"/>
<origin xyz="0 0 0.5" rpy="0 0 0"/><axis xyz="0 1 0"/><dynamics damping="0.7"/></joint></robot>"""


def test_defaults_and_number_spelling_are_free():
    assert damage("robotics", "a.urdf", SEED, SEED.replace('0 0 0.5" rpy="0 0 0', "0.0  0 5e-1")) == []


def test_dynamics_and_the_name_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("0.7", "7").replace("picker", "packer")
    assert damage("robotics", "a.urdf", SEED, wrong) == [
        "joint nod: dynamics@damping 0.7 -> 7",
        "header robot: @name picker -> packer",
    ]
    assert score("robotics", "a.urdf", SEED, wrong) == pytest.approx(1)


def test_a_flipped_axis_keeps_four_fifths_of_its_point():
    assert score("robotics", "a.urdf", SEED, SEED.replace("0 1 0", "0 -1 0")) == pytest.approx(0.8 + 0.2 * 5.8 / 6)


def test_shapes_have_no_order_and_a_lost_one_is_one_fault():
    box, ball = (f"<collision><geometry><{shape}/></geometry></collision>" for shape in ('box size="1"', "sphere"))
    seed, swapped, short = (f'<robot><link name="a">{s}</link></robot>' for s in (box + ball, ball + box, ball))
    assert damage("robotics", "a.urdf", seed, swapped) == []
    assert damage("robotics", "a.urdf", seed, short) == ["link a: collision/geometry/box@size 1 -> (none)"]


def test_a_limit_of_zero_may_be_left_out():
    seed = SEED.replace("<dynamics", '<limit lower="0.0" upper="1"/><dynamics')
    assert damage("robotics", "a.urdf", seed, seed.replace('lower="0.0"', "")) == []
