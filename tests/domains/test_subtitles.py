import pytest

from tests.domains.helpers import damage, score

SEED = """1
00:00:01,000 --> 00:00:02,000
ANA: Is the kettle on?

2
00:00:03,000 --> 00:00:04,000
It boiled
an hour ago.
"""


def test_numbers_and_line_breaks_are_free():
    assert damage("subtitles", "a.srt", SEED, SEED.replace("1\n", "7\n").replace("boiled\n", "boiled ")) == []


def test_slips_in_the_layout_are_faults_that_cost_no_cue():
    rewritten = (
        "7\n0:00:01.000 --> 0:00:02.000\nANA: Is the kettle on?\n00:00:03,000 --> 00:00:04,000\nIt boiled an hour ago."
    )
    assert damage("subtitles", "a.srt", SEED, rewritten) == [
        "syntax fault times are not written as 00:00:00,000 --> 00:00:00,000: invented",
        "syntax fault a cue has no number: invented",
        "syntax fault a cue has no blank line before it: invented",
    ]
    assert score("subtitles", "a.srt", SEED, rewritten) == 1


def test_a_wrong_speaker_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("ANA", "BEN")
    assert damage("subtitles", "a.srt", SEED, wrong) == [
        "cue at 00:00:01,000: text ANA: Is the kettle on? -> BEN: Is the kettle on?"
    ]
    assert score("subtitles", "a.srt", SEED, wrong) == pytest.approx(1)


def test_timing_is_a_quotient_of_absolute_times():
    late = SEED.replace("00:00:04,000", "00:00:08,000")
    timing = (1 + (1 + 4 / 8) / 2) / 2
    assert score("subtitles", "a.srt", SEED, late) == pytest.approx(0.75 + 0.25 * timing)


def test_a_sentence_before_the_first_cue_costs_only_itself():
    assert damage("subtitles", "a.srt", SEED, "Here you are.\n\n" + SEED) == ["unread text Here you are.: invented"]


def test_a_cue_number_may_end_in_a_full_stop():
    assert damage("subtitles", "a.srt", SEED, SEED.replace("\n2\n", "\n2.\n")) == []
