import pytest

import docrelay
from tests.domains.helpers import damage, score

SEED = 'part,bin,price\n"Bolt, hex",007,1.50\nWasher,012,0.25\nNut,031,2.125\n'


@pytest.mark.parametrize(
    "saved",
    [
        "part;bin;price\nBolt, hex;007;1,5\nWasher;012;0,25\nNut;031;2,125\n",
        "sep=|\npart|bin|price\nBolt, hex|007|1.5\n||\nWasher|012|.25\nNut|031|2.125",
        'part\tbin\tprice\n"Bolt, hex" \t007\t1.5\nWasher\t012\t0.25\nNut\t031\t2.125',
    ],
)
def test_separators_and_the_spelling_of_numbers_are_free(saved):
    assert damage("spreadsheet", "a.csv", SEED, saved) == []
    assert damage("spreadsheet", "a.csv", saved, SEED) == []


def test_a_thousands_comma_is_no_decimal_comma():
    assert damage("spreadsheet", "a.csv", 'town,people\nAsk,"1,200"', "town,people\nAsk,1.2") == [
        "row Ask, 1,200: people 1,200 -> 1.2"
    ]


def test_a_title_a_renamed_column_and_a_lost_zero_are_one_fault_each():
    wrong = "Stock list,,\n\n" + SEED.replace("price", "prices").replace("007", "7")
    assert damage("spreadsheet", "a.csv", SEED, wrong) == [
        "column price: name price -> prices",
        "row Bolt, hex, 007: bin 007 -> 7",
        "comment Stock list: invented",
    ]


def test_a_row_is_kept_wholly_or_not_at_all():
    assert score("spreadsheet", "a.csv", SEED, SEED.replace("0.25", "0.26")) == pytest.approx(
        0.60 * 2 / 4 + 0.25 * 2 / 3 + 0.15
    )


def test_an_open_quote_costs_only_its_row():
    evaluation = docrelay.compare("spreadsheet", {"a.csv": SEED}, {"a.csv": SEED.replace('hex"', "hex")})
    assert evaluation["problems"] == ["line 2: a quote is not closed at the end of its cell"]
    assert evaluation["recall"] == 5 / 6


def test_a_row_cannot_pass_to_another_file_unseen():
    seed, moved = {"a.csv": "n,m\n1,2\n3,4", "b.csv": "n,m\n5,6"}, {"a.csv": "n,m\n1,2", "b.csv": "n,m\n3,4\n5,6"}
    (entry,) = docrelay.compare("spreadsheet", seed, moved)["damage"]
    assert (entry["before"], entry["after"]) == ("a.csv", "b.csv")


def test_an_accent_may_be_a_character_of_its_own():
    assert damage("spreadsheet", "a.csv", "town\nMálaga", "town\nMa\u0301laga") == []


def test_a_problem_names_its_file_among_several():
    seed = {"a.csv": "id,name\n1,Ann\n", "b.csv": "id,name\n2,Bo\n"}
    [problem] = docrelay.compare("spreadsheet", seed, seed | {"b.csv": 'id,name\n2,"Bo\n'})["problems"]
    assert problem.startswith("b.csv, line 2: ")
