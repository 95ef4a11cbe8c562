import pytest

import docrelay
from tests.domains.helpers import damage, score

MILL = "<Placemark><name>Mill</name><Point><coordinates>0.15,52.6,0</coordinates></Point></Placemark>"
BANK = "<Placemark><name>Bank</name><LineString><coordinates>1,2 3,4</coordinates></LineString></Placemark>"
SEED = f"<kml><Folder><name>Town</name>{MILL}</Folder><Folder><name>Fen</name>{BANK}</Folder></kml>"


def test_cdata_and_a_zero_altitude_are_free():
    rewritten = SEED.replace("Mill", "<![CDATA[Mill]]>").replace("0.15,52.6,0", "0.150, 52.6")
    assert damage("landmarks", "a.kml", SEED, rewritten) == []


def test_a_later_vertex_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("3,4", "3,5")
    assert damage("landmarks", "a.kml", SEED, wrong) == ["place Bank: LineString/coordinates 1,2 3,4 -> 1,2 3,5"]
    assert score("landmarks", "a.kml", SEED, wrong) == pytest.approx(1)


def test_a_move_between_folders_or_a_renamed_folder_is_one_fault():
    moved = SEED.replace(MILL, "").replace(BANK, MILL + BANK)
    assert damage("landmarks", "a.kml", SEED, moved) == ["place Mill: in folder Town -> Fen"]
    assert damage("landmarks", "a.kml", SEED, SEED.replace("Town", "Towns")) == ["folder Town: name Town -> Towns"]


def test_a_place_some_hundred_metres_out_earns_half():
    expected = ((0.75 + 1) / 2) ** 0.5
    assert score("landmarks", "a.kml", SEED, SEED.replace("52.6", "52.605")) == pytest.approx(expected)


def test_geojson_is_scored_as_places():
    mill = '{"properties": {"name": "Mill"}, "geometry": {"type": "Point", "coordinates": [0.15, 52.6]}}'
    evaluation = docrelay.compare("landmarks", {"a.kml": SEED}, {"a.geojson": f'{{"features": [{mill}]}}'})
    assert (evaluation["coverage_score"], evaluation["coord_score"]) == (0.5, 1)


def test_order_is_free_only_where_ids_carry_it():
    assert damage("landmarks", "a.kml", f"<kml>{MILL}{BANK}</kml>", f"<kml>{BANK}{MILL}</kml>") == ["place Mill: moved"]
    mill, bank = MILL.replace("<Placemark", '<Placemark id="p1"'), BANK.replace("<Placemark", '<Placemark id="p2"')
    assert damage("landmarks", "a.kml", f"<kml>{mill}{bank}</kml>", f"<kml>{bank}{mill}</kml>") == []
