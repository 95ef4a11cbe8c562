import pytest

from tests.domains.helpers import damage, score

POINTS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
SEED = f"g pane\nusemtl glass\n{POINTS}vn 0 0 1\nf 1//1 2//1 3//1\nf 1 3 4\n"


def test_numbering_and_the_first_corner_are_free():
    rewritten = "v 0 1.000 -0\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvn 0 0 1\ng pane\nusemtl glass\nf 4 1 2\nf -2//1 -1//1 -3//1"
    assert damage("obj3d", "a.obj", SEED, rewritten) == []


def test_a_moved_vertex_is_one_fault_and_costs_its_distance():
    moved = SEED.replace("v 1 1 0", "v 1 1 0.5")
    assert damage("obj3d", "a.obj", SEED, moved) == ["vertex 1 1 0: position 1 1 0 -> 1 1 0.5"]
    assert score("obj3d", "a.obj", SEED, moved) == pytest.approx(3.5 / 4)


def test_winding_and_normals_are_damage():
    assert damage("obj3d", "a.obj", SEED, SEED.replace("f 1 3 4", "f 4 3 1").replace("//1", "")) == [
        "face of pane: normals (0 0 1) (0 0 1) (0 0 1) -> (none)",
        "face of pane: corners (0 0 0) (1 1 0) (0 1 0) -> (0 0 0) (0 1 0) (1 1 0)",
    ]


def test_a_renamed_group_is_one_fault():
    assert damage("obj3d", "a.obj", SEED, SEED.replace("pane", "window")) == ["group pane: name pane -> window"]


def test_commas_in_a_vertex_shift_no_face():
    slip = SEED.replace("v 1 0 0", "v 1, 0, 0")
    assert damage("obj3d", "a.obj", SEED, slip) == ["syntax fault commas between coordinates: invented"]


def test_stray_characters_in_a_face_lose_no_corner():
    slip = SEED.replace("f 1 3 4", "f (1, 3, 4);")
    assert damage("obj3d", "a.obj", SEED, slip) == ["syntax fault stray characters between corners: invented"]
    assert score("obj3d", "a.obj", SEED, slip) == pytest.approx(1)
