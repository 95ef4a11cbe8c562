import pytest

import docrelay
from docrelay.scoring.damage import describe

SEED = {
    "stops.txt": "stop_id,stop_name,stop_lat,stop_url\nA,North pier,56.40,\nB,Hospital gate,56.5,\n",
    "stop_times.txt": "trip_id,arrival_time,stop_id,stop_sequence\nT,6:45:00,A,1\nT,7:05:00,B,2\n",
}


def compare(old, new):
    return docrelay.compare("transit", SEED, {name: text.replace(old, new) for name, text in SEED.items()})


def faults(old, new):
    return [describe(entry) for entry in compare(old, new)["damage"]]


def test_order_padding_and_empty_columns_are_free():
    rewritten = {
        "stops.txt": 'Stop_Name;stop_id;stop_lat\n"Hospital gate";B;56.50\nNorth pier;A;56.4',
        "stop_times.txt": SEED["stop_times.txt"].replace("6:45", "06:45"),
    }
    assert docrelay.compare("transit", SEED, rewritten)["damage"] == []


def test_a_wrong_time_is_one_cell_of_sixteen():
    assert faults("7:05", "8:05") == ["stop time T B: arrival_time 07:05:00 -> 08:05:00"]
    assert compare("7:05", "8:05")["score"] == pytest.approx(15 / 16)


def test_an_id_changed_throughout_is_one_fault():
    assert faults("B,", "HOS,") == ["stop B: stop_id B -> HOS"]


def test_a_surplus_comma_loses_no_row():
    assert faults("B,2", "B,2,") == ["syntax fault stop_times has rows longer than its header: invented"]


def test_a_renamed_column_is_one_fault():
    assert faults("stop_name", "name") == ["syntax fault column stop_name of stops is headed name: invented"]
