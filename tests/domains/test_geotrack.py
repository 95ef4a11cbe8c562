import pytest

from tests.domains.helpers import damage, score

SEED = """<gpx><trk><name>Gill</name><trkseg>
<trkpt lat="54.1" lon="-2.1"><ele>200</ele><time>2024-10-22T08:00:00Z</time></trkpt>
<trkpt lat="54.2" lon="-2.2"><ele>210</ele><extensions><hr>120</hr></extensions></trkpt>
</trkseg></trk></gpx>"""


def test_time_zones_and_trailing_zeros_are_free():
    rewritten = SEED.replace("08:00:00Z", "09:00:00.000+01:00").replace("54.1", "54.100")
    assert damage("geotrack", "a.gpx", SEED, rewritten) == []


def test_a_heart_rate_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("120", "150")
    assert damage("geotrack", "a.gpx", SEED, wrong) == ["track point 54.2, -2.2: extensions/hr 120 -> 150"]
    assert score("geotrack", "a.gpx", SEED, wrong) == pytest.approx(1)


def test_a_split_segment_is_one_fault():
    split = SEED.replace("</trkpt>\n<trkpt", "</trkpt></trkseg><trkseg><trkpt")
    assert damage("geotrack", "a.gpx", SEED, split) == ["track segment: invented"]


@pytest.mark.parametrize("as_route", [False, True])
def test_an_elevation_five_metres_out_earns_three_tenths(as_route):
    seed = SEED.replace("<trkseg>", "").replace("</trkseg>", "").replace("trk", "rte") if as_route else SEED
    expected = 1 - 0.65 * 0.6 * 0.4 * 0.7 / 2
    assert score("geotrack", "a.gpx", seed, seed.replace("210", "215")) == pytest.approx(expected)


def test_a_name_a_lost_zone_and_the_zeros_of_a_code_are_one_fault_each():
    seed = SEED.replace("<hr>120</hr>", "<color>000080</color>")
    assert damage("geotrack", "a.gpx", seed, seed.replace("Gill", "Moor").replace("Z", "").replace("000080", "80")) == [
        "track Gill: name Gill -> Moor",
        "track point 54.1, -2.1: time 2024-10-22T08:00:00Z -> 2024-10-22T08:00:00",
        "track point 54.2, -2.2: extensions/color 000080 -> 80",
    ]
