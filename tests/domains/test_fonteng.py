import pytest

from tests.domains.helpers import damage, score

SEED = """languagesystem DFLT dflt;
languagesystem latn dflt;
@round = [c e o];
lookup tight {
  pos T @round -40;
} tight;
feature liga {
  sub f f i by f_f_i;
  sub f f by f_f;
} liga;
"""


def changes(old, new):
    return damage("fonteng", "a.fea", SEED, SEED.replace(old, new))


def test_long_keywords_escapes_and_layout_are_free():
    assert changes("sub f", "substitute\n\\f") == changes(" = [c e o]", "=[ c e\no ]") == []


def test_a_lookup_is_damage_that_the_score_does_not_weigh():
    assert changes("-40", "-4") == ["rule lookup tight: text pos T @round -40 -> pos T @round -4"]
    assert score("fonteng", "a.fea", SEED, SEED.replace("-40", "-4")) == pytest.approx(1)


def test_a_renamed_feature_is_one_fault():
    assert changes("liga", "dlig") == ["block feature liga: name feature liga -> feature dlig"]


def test_language_systems_weigh_by_their_count():
    fewer = SEED.replace("languagesystem latn dflt;", "")
    assert score("fonteng", "a.fea", SEED, fewer) == pytest.approx((3 + 2 * 0.5**2) / 5)


def test_a_missing_semicolon_costs_only_itself():
    assert changes("f_f_i;", "f_f_i") == ["syntax fault a semicolon is missing: invented"]


def test_the_order_of_lookup_flags_is_free():
    block = "feature kern {{ lookupflag {} {}; }} kern;".format
    assert damage("fonteng", "a.fea", block("IgnoreMarks", "RightToLeft"), block("RightToLeft", "IgnoreMarks")) == []
