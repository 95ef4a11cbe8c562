import pytest

from tests.domains.helpers import damage, score

SEED = """locals {
  size = 4
  tags = { team = "maps", tier = "gold" }
}

resource "aws_ebs_volume" "tiles" {
  size      = local.size
  encrypted = true
  name      = "tiles-${lookup(local.tags, "tier")}"
}

moved {
  from = aws_ebs_volume.old
  to   = aws_ebs_volume.tiles
}
"""


def changes(old, new):
    return damage("infra", "a.tf", SEED, SEED.replace(old, new))


def test_wrapped_references_map_layout_and_split_locals_are_free():
    assert changes("= local.size", '= "${ local.size }"') == []
    assert changes('{ team = "maps", tier = "gold" }', '{\n"tier" : "gold"\nteam = "maps",\n}') == []
    assert changes("size = 4\n", "size = 4.0\n}\nlocals {\n") == []


def test_a_moved_block_is_damage_that_the_score_does_not_weigh():
    assert changes(".old", ".new") == ["block moved: from aws_ebs_volume.old -> aws_ebs_volume.new"]
    assert score("infra", "a.tf", SEED, SEED.replace(".old", ".new")) == pytest.approx(1)


def test_a_flipped_flag_is_one_of_three_attributes_and_a_marker():
    assert score("infra", "a.tf", SEED, SEED.replace("true", "false")) == pytest.approx((1 + 3 / 4) / 2)


def test_a_missing_brace_does_not_swallow_the_next_resource():
    assert changes("}\n\nresource", "\nresource") == ["syntax fault a closing } is missing: invented"]


def test_spacing_inside_an_interpolation_is_free():
    assert changes('(local.tags, "tier")', '( local.tags,"tier" )') == []


def test_a_missing_brace_does_not_swallow_a_block_without_labels():
    assert changes("}\n\nmoved", "moved") == ["syntax fault a closing } is missing: invented"]
