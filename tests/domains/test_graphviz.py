from math import sqrt

import pytest

from tests.domains.helpers import damage, score

SEED = """digraph mill {
  graph [rankdir=LR];
  node [shape=box];
  subgraph cluster_dry { hopper [color="#AA0000"]; stones; }
  hopper -> stones [weight=2];
  stones -> sack;
  stones -> bin;
}
"""


def changes(old, new):
    return damage("graphviz", "a.dot", SEED, SEED.replace(old, new))


def test_quotes_groups_and_bare_attributes_are_free():
    rewritten = """digraph "mill" { rankdir="LR" node [shape="box"]
    subgraph cluster_dry { "hop" + "per" [color="#aa0000"] stones }
    stones -> {bin sack}; hopper -> stones [weight=2.0,] sack }"""
    assert damage("graphviz", "a.dot", SEED, rewritten) == []


def test_a_default_is_damage_that_the_score_does_not_weigh():
    assert changes("box", "oval") == ["setting node default shape: value box -> oval"]
    assert score("graphviz", "a.dot", SEED, SEED.replace("box", "oval")) == pytest.approx(1)


def test_a_node_cannot_leave_its_cluster_unseen():
    assert changes("stones; }", "} stones;") == ["subgraph cluster_dry: node stones member -> (none)"]


def test_an_edge_attribute_weighs_against_directedness():
    edges = (1.5 / 2 + 1 + 1) / 3
    assert score("graphviz", "a.dot", SEED, SEED.replace(" [weight=2]", "")) == pytest.approx(sqrt((edges + 1) / 2))


def test_a_wrong_bracket_costs_only_itself():
    assert changes("=2]", "=2}") == ["syntax fault [ is closed by }: invented"]


def test_the_layout_of_an_html_label_is_free():
    one, other = "graph { a [label=<<b>x</b>>] }", "graph { a [label=<\n  <b>x</b>\n>] }"
    assert damage("graphviz", "a.dot", one, other) == []
