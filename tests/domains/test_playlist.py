import pytest

from tests.domains.helpers import damage, score

YEAR, LABEL = '<meta rel="year">1990</meta>', '<meta rel="label">Heron</meta>'
KILN = f"<track><title>Kiln</title><creator>Anouk</creator><duration>4000</duration>{YEAR}{LABEL}</track>"
NEAP = "<track><title>Neap</title><annotation>Fade it early.</annotation></track>"
SEED = f"<playlist><title>Show 1</title><trackList>{KILN}{NEAP}</trackList></playlist>"


def test_child_order_and_folding_are_free():
    rewritten = SEED.replace(YEAR + LABEL, LABEL + YEAR).replace("it early", "it\n   early")
    assert damage("playlist", "a.xspf", SEED, rewritten) == []


def test_the_duration_and_the_header_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("4000", "400").replace("Show 1", "Show 2")
    assert damage("playlist", "a.xspf", SEED, wrong) == [
        "track Kiln by Anouk: duration 4000 -> 400",
        "header playlist: title Show 1 -> Show 2",
    ]
    assert score("playlist", "a.xspf", SEED, wrong) == pytest.approx(1)


def test_a_swap_moves_one_track():
    assert damage("playlist", "a.xspf", SEED, SEED.replace(KILN + NEAP, NEAP + KILN)) == ["track Kiln by Anouk: moved"]


def test_a_wrong_year_loses_its_share_of_the_points_at_stake():
    assert score("playlist", "a.xspf", SEED, SEED.replace("1990", "1991")) == pytest.approx((1 / 2 + 1) / 2)


def test_an_extra_root_is_one_fault():
    assert damage("playlist", "a.xspf", SEED, f"<xspf>{SEED}</xspf>") == [
        "syntax fault the playlist is wrapped in <xspf>: invented"
    ]
