from math import sqrt

import pytest

from tests.domains.helpers import damage, score

SEED = """$ORIGIN mill.example.
$TTL 1h
@ IN SOA ns admin ( 7 2h 30m
    1w 600 )
www A 192.0.2.1 ; shop
    AAAA 2001:db8::a
key TXT "aB;c"
"""


def test_abbreviations_are_free():
    rewritten = """$ORIGIN .
mill.example 3600 SOA NS.mill.example. admin.mill.example. 7 7200 1800 604800 600
key.mill.example. 60m IN TXT "aB;c"
$ORIGIN mill.example.
WWW IN 3600 aaaa 2001:DB8:0::A
www 3600 A 192.0.2.1;shop
"""
    assert damage("dns", "a.zone", SEED, rewritten) == []


def test_comments_and_the_case_of_text_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("aB", "Ab").replace("; shop", "")
    assert damage("dns", "a.zone", SEED, wrong) == [
        "record www A: comment shop -> (none)",
        'record key TXT: data "aB;c" -> "Ab;c"',
    ]
    assert score("dns", "a.zone", SEED, wrong) == pytest.approx(1)


def test_another_origin_is_one_fault():
    assert damage("dns", "a.zone", SEED, SEED.replace("mill", "mall")) == [
        "zone name: origin mill.example. -> mall.example."
    ]


def test_a_wrong_serial_costs_its_record_set_and_a_seventh_of_the_soa():
    assert score("dns", "a.zone", SEED, SEED.replace("( 7", "( 8")) == pytest.approx(3 / 4 * sqrt((1 + 6 / 7) / 2))


def test_a_slip_costs_only_itself():
    assert damage("dns", "a.zone", SEED, SEED.replace(" )", "")) == ["syntax fault a closing ) is missing: invented"]
    assert damage("dns", "a.zone", SEED, SEED.replace("2.1", "2")) == [
        "record www A: data 192.0.2.1 -> 192.0.2",
        "syntax fault www has invalid A data: invented",
    ]


def test_a_sentence_is_no_record_and_an_indented_owner_is_no_type():
    assert damage("dns", "a.zone", SEED, SEED + "Add a host") == ["unread text Add a host: invented"]
    assert score("dns", "a.zone", SEED + "mx IN A 192.0.2.2", SEED + "  mx IN A 192.0.2.2") == pytest.approx(1)


def test_with_no_default_a_record_takes_the_last_ttl_stated():
    seed = "@ 100 SOA ns admin 1 2 3 4 555\na 7 A 192.0.2.1\nb A 192.0.2.2"
    assert damage("dns", "a.zone", seed, seed.replace("b A", "b 7 A")) == []
