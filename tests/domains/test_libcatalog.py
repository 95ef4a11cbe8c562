import pytest

from tests.domains.helpers import damage, score

NOTE = '<datafield tag="500" ind1=" " ind2=" "><subfield code="a">Signed.</subfield></datafield>'
SALT = f"""<record><leader>00612nam a2200169 i 4500</leader><controlfield tag="001">w1</controlfield>
<datafield tag="245" ind1="1" ind2="0"><subfield code="a">Salt</subfield></datafield>{NOTE}</record>"""
SPRATS = """<record><controlfield tag="001">w2</controlfield><controlfield tag="008">1987    enk</controlfield>
<datafield tag="245" ind1="0" ind2="0"><subfield code="a">Sprats</subfield></datafield></record>"""
SEED = f"<collection>{SALT}{SPRATS}</collection>"


def test_record_order_and_the_spelling_of_a_blank_indicator_are_free():
    rewritten = f"<collection>{SPRATS}{SALT}</collection>".replace('ind1=" "', 'ind1=""')
    assert damage("libcatalog", "a.xml", SEED, rewritten) == []


def test_blanks_count_in_a_control_field():
    assert damage("libcatalog", "a.xml", SEED, SEED.replace("    enk", " enk")) == [
        "field 008 of w2: value 1987    enk -> 1987 enk"
    ]


def test_a_changed_control_number_is_one_fault():
    assert damage("libcatalog", "a.xml", SEED, SEED.replace("w1", "x9")) == ["field 001 of w1: value w1 -> x9"]


def test_a_field_cannot_move_to_another_record_unseen():
    moved = f"<collection>{SALT.replace(NOTE, '')}{SPRATS.replace('</record>', NOTE + '</record>')}</collection>"
    assert "field 500 of w1: name 500 of w1 -> 500 of w2" in damage("libcatalog", "a.xml", SEED, moved)


def test_a_wrong_title_keeps_the_third_that_its_indicators_earn():
    accuracy = (1 + (2 + 1 / 3) / 3) / 2
    assert score("libcatalog", "a.xml", SEED, SEED.replace("Salt", "Sand")) == pytest.approx(0.1 + 0.9 * accuracy)


def test_combining_accents_and_blanks_round_a_control_number_are_free():
    seed = SEED.replace("Salt", "Sale&#x301;")
    assert damage("libcatalog", "a.xml", seed, SEED.replace("Salt", "Salé").replace("w1", " w1 ")) == []
