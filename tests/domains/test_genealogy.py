import pytest

from tests.domains.helpers import damage, score

SEED = """0 @I1@ INDI
1 NAME Ana /Roe/
1 SEX F
1 BIRT
2 DATE 1 JAN 1900
1 OCCU Net mender
1 FAMS @F1@
0 @I2@ INDI
1 NAME Ben /Roe/
1 NOTE Went to sea
0 @I3@ INDI
1 NAME Ben /Roe/
1 NOTE Died young
0 @F1@ FAM
1 WIFE @I1@
1 CHIL @I2@
0 TRLR
"""


def faults(candidate):
    return damage("genealogy", "a.ged", SEED, candidate)


def test_ids_indentation_and_continuations_are_free():
    rewritten = SEED.replace("@I", "@P").replace("2 DATE 1 JAN", "  2 DATE 01 Jan").replace("Ana /", "Ana/")
    assert faults(rewritten.replace("to sea", "to s\n2 CONC ea")) == []


def test_an_occupation_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("1 OCCU Net mender\n", "")
    assert faults(wrong) == ["person Ana Roe 1900: occupation Net mender -> (none)"]
    assert score("genealogy", "a.ged", SEED, wrong) == pytest.approx(1)


def test_a_changed_name_is_no_fault_in_the_family():
    assert faults(SEED.replace("Ana", "Anna")) == ["person Ana Roe 1900: name Ana /Roe/ -> Anna /Roe/"]


def test_a_link_to_a_namesake_is_damage():
    assert faults(SEED.replace("CHIL @I2@", "CHIL @I3@")) == ["family Ana Roe 1900: children Ben Roe (2) -> Ben Roe"]


def test_a_wrong_sex_is_one_of_the_facts_of_one_of_two_keys():
    accuracy = (0.5 + 1) / 2
    assert score("genealogy", "a.ged", SEED, SEED.replace("SEX F", "SEX M")) == pytest.approx(0.45 * accuracy + 0.55)


def test_a_skipped_level_costs_only_itself():
    assert faults(SEED.replace("2 DATE", "3 DATE")) == ["syntax fault DATE skips a level: invented"]


def test_two_records_with_one_id_score_as_one_person():
    assert score("genealogy", "a.ged", SEED, SEED.replace("1 BIRT", "0 @I1@ INDI\n1 BIRT")) == pytest.approx(1)
