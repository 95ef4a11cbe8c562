import pytest

from tests.domains.helpers import damage, score

SEED = """{"type": "FeatureCollection", "features": [
{"type": "Feature", "id": 7, "properties": {"id": "fig", "trees": 4},
 "geometry": {"type": "Point", "coordinates": [-2.7, 52, 60]}}
]}"""


def test_member_order_and_number_spelling_are_free():
    rewritten = SEED.replace('"id": "fig", "trees": 4', '"trees": 4.0, "id": "fig"').replace("52,", "5.2e1,")
    assert damage("geodata", "a.geojson", SEED, rewritten) == []


def test_the_id_and_the_altitude_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace('"id": 7', '"id": "7"').replace("60", "6")
    assert damage("geodata", "a.geojson", SEED, wrong) == [
        'feature 7: /id 7 -> "7"',
        "feature 7: /geometry.coordinates [-2.7, 52, 60] -> [-2.7, 52, 6]",
    ]
    assert score("geodata", "a.geojson", SEED, wrong) == pytest.approx(1)


def test_a_number_earns_its_share_of_the_larger():
    assert score("geodata", "a.geojson", SEED, SEED.replace(": 4", ": 5")) == pytest.approx((1 + 4 / 5) / 2)


def test_a_trailing_comma_costs_only_itself():
    assert damage("geodata", "a.geojson", SEED, SEED.replace("}}\n", "}},\n")) == [
        "syntax fault a comma too many: invented"
    ]


def test_a_flipped_flag_earns_nothing():
    seed = SEED.replace(": 4", ": true")
    assert score("geodata", "a.geojson", seed, seed.replace("true", "false")) == pytest.approx(1 / 2)
