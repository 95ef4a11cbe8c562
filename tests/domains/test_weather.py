from itertools import permutations

import pytest

from tests.domains.helpers import damage, score

SEED = """METAR COR XMCM 091154Z 05011KT 1 1/2SM -SN OVC017 M03/M05 A2971 RMK AO2 T10331050 $
METAR XVKH 091150Z 23022KT 9999 SCT009 08/06 Q0991 NOSIG

TAF XVKH 091100Z 0912/1012 26025G38KT 9999 SCT020
  TEMPO 0912/0920 3000 SHRA
  PROB30 TEMPO 0913/0917 1200 TSGS
  FM100100 31016KT CAVOK
"""


def test_wrapping_terminators_and_the_place_of_cor_are_free():
    rewritten = SEED.replace("COR XMCM 091154Z", "XMCM 091154Z COR").replace(" RMK", "\nRMK").replace("NOSIG", "NOSIG=")
    assert damage("weather", "a.txt", SEED, rewritten.replace("\n  ", " ").replace("TAF ", "TAF\n")) == []


def test_flags_trends_and_forecast_metres_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("COR ", "").replace(" NOSIG", "").replace("1200", "0200")
    assert damage("weather", "a.txt", SEED, wrong) == [
        "observation XMCM 091154Z: flags COR -> (none)",
        "observation XVKH 091150Z: trend NOSIG -> (none)",
        "forecast XVKH 091100Z: PROB30 TEMPO 0913/0917 1200 TSGS -> 0200 TSGS",
    ]
    assert score("weather", "a.txt", SEED, wrong) == pytest.approx(1)


def test_a_lost_change_group_is_one_entry():
    assert damage("weather", "a.txt", SEED, SEED.replace("  TEMPO 0912/0920 3000 SHRA\n", "")) == [
        "forecast XVKH 091100Z: TEMPO 0912/0920 3000 SHRA -> (none)"
    ]


def test_wind_speed_is_compared_as_text():
    assert score("weather", "a.txt", SEED, SEED.replace("23022KT", "23025KT")) == pytest.approx(1 - 0.08 * 0.5 / 3)


def test_a_report_without_its_keyword_is_still_read():
    assert damage("weather", "a.txt", SEED, SEED.replace("METAR XVKH", "XVKH")) == [
        "observation XVKH 091150Z: type METAR -> (none)"
    ]


def test_a_report_may_wrap_before_any_group_without_an_indent():
    seed = "STATIONS: XMCM, XVKH\n" + SEED.replace("AO2", "AO2 PK WND 05030/20")
    wrapped = seed.replace(" PK", "\nPK").replace(" 1 1/2", "\n1 1/2").replace(", ", ",\n").replace("  FM", "\nFM")
    assert damage("weather", "a.txt", seed, wrapped) == []


def test_a_report_cannot_move_under_the_wrong_heading_unseen():
    first, second, rest = SEED.split("\n", 2)
    seed, moved = (f"OBSERVATIONS\n{first}\n{a}\n{b}\n{rest}" for a, b in permutations([second, "FORECASTS"]))
    assert damage("weather", "a.txt", seed, moved) == ["observation XVKH 091150Z: section (none) -> forecasts"]
