import pytest

from tests.domains.helpers import damage, score

WALL = '<rect id="wall" x="10" fill="#000000"/>'
DOOR = '<path id="door" d="M 0 0 L 5 -5 A 2 2 0 0 1 0.5 3 Z" transform="translate(1, 2)"/>'
SEED = f'<svg><defs><circle id="dot" r="2"/></defs><g id="plan">{WALL}{DOOR}</g><text>Way out</text></svg>'


def test_the_spelling_of_paint_lengths_and_paths_is_free():
    rewritten = SEED.replace('x="10" fill="#000000"', 'style="fill: Black;" x="10.0px"').replace("(1, 2)", " (1 2.0)")
    rewritten = rewritten.replace("M 0 0 L 5 -5 A 2 2 0 0 1 0.5 3 Z", "M0,0 5-5A2 2 0 01.5 3z")
    assert damage("vector", "a.svg", SEED, rewritten) == []


@pytest.mark.parametrize(
    ("old", "new", "entry"),
    [('r="2"', 'r="9"', "element circle #dot: r 2 -> 9"), (WALL + DOOR, DOOR + WALL, "element rect #wall: moved")],
)
def test_definitions_and_stacking_are_damage_that_the_score_does_not_weigh(old, new, entry):
    assert damage("vector", "a.svg", SEED, SEED.replace(old, new)) == [entry]
    assert score("vector", "a.svg", SEED, SEED.replace(old, new)) == pytest.approx(1)


def test_a_shape_cannot_leave_its_group_unseen():
    outside = SEED.replace(f"{DOOR}</g>", f"</g>{DOOR}")
    assert damage("vector", "a.svg", SEED, outside) == ["element path #door: grouping inside 1 group -> ungrouped"]


def test_the_only_paint_being_wrong_halves_what_is_under_the_root():
    assert score("vector", "a.svg", SEED, SEED.replace("#000000", "red")) == pytest.approx(0.5**0.5)


def test_the_spelling_of_a_style_sheet_is_free():
    seed = "<svg><style>.a,.b{fill:#F00;stroke:url(#g)}</style></svg>"
    tidy = "<svg><style>\n.a, .b {\n fill: rgb(100%, 0%, 0%);\n stroke: url('#g');\n}\n</style></svg>"
    assert damage("vector", "a.svg", seed, tidy) == []
    assert len(damage("vector", "a.svg", seed, seed.replace("F00", "0F0"))) == 1
