import pytest

from tests.domains.helpers import damage, score

SEED = """<ADIF_VER:5>3.1.4<EOH>
<CALL:5>G0QVT<QSO_DATE:8>20240914<TIME_ON:4>0923<BAND:3>40M<FREQ:5>7.118<OPERATOR:5>M0QAA<EOR>
<CALL:5>W1QYH<QSO_DATE:8>20240914<TIME_ON:4>1027<BAND:3>20M<NAME:3>Zoë<NOTES:11>a <EOR> tag<EOR>
"""


def faults(candidate):
    return damage("hamradio", "a.adi", SEED, candidate)


def test_case_layout_seconds_and_byte_lengths_are_free():
    rewritten = SEED.replace("<TIME_ON:4>0923", "\n<time_on:6>092300 ").replace("<FREQ:5>7.118", "<FREQ:6:N>7.1180")
    assert faults(rewritten.replace("40M", "40m").replace("NAME:3", "NAME:4")) == []


def test_the_operator_and_header_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("M0QAA", "M0QBB").replace("3.1.4", "2.2.1")
    assert faults(wrong) == [
        "contact G0QVT 20240914 0923: operator M0QAA -> M0QBB",
        "header of the log: adif_ver 3.1.4 -> 2.2.1",
    ]
    assert score("hamradio", "a.adi", SEED, wrong) == pytest.approx(1)


def test_a_wrong_band_costs_its_weight_and_a_fifth():
    accuracy = (0.8 * 12 / 15 + 1) / 2
    assert score("hamradio", "a.adi", SEED, SEED.replace("40M", "80M")) == pytest.approx(0.65 + 0.35 * accuracy)


def test_slips_are_read_but_are_faults():
    assert faults(SEED.replace("<CALL:5>G", "<CALL:7>G").replace("M0QAA<EOR>", "M0QAA")) == [
        "syntax fault call has the wrong length: invented",
        "syntax fault a contact has no <EOR>: invented",
    ]


def test_a_repeated_call_does_not_split_its_contact():
    assert faults(SEED.replace("<BAND:3>40M", "<CALL:5>G0QVT<BAND:3>40M")) == [
        "syntax fault call stands twice, first as G0QVT: invented"
    ]


def test_a_tag_without_a_length_does_not_spoil_the_field_before_it():
    assert faults(SEED.replace("<NAME:3>", "<NAME>")) == [
        "contact W1QYH 20240914 1027: name Zoë -> (none)",
        "comment <NAME>Zoë: invented",
    ]
