import pytest

from tests.domains.helpers import damage, score

SEED = """<VOTABLE><RESOURCE><INFO name="epoch" value="1964"/><TABLE name="stars">
<FIELD name="Name" datatype="char"/><FIELD name="Vmag" datatype="float"/><FIELD name="Note" datatype="char"/>
<DATA><TABLEDATA>
<TR><TD>007</TD><TD>10.0</TD><TD></TD></TR>
<TR><TD>012</TD><TD>12.5</TD><TD>red</TD></TR>
</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>"""


def test_number_spelling_is_free_in_numeric_columns_only():
    assert damage("starcatalog", "a.xml", SEED, SEED.replace("10.0", "1e1").replace("<TD></TD>", "<TD/>")) == []
    assert damage("starcatalog", "a.xml", SEED, SEED.replace("007", "7")) == ["row 007: Name 007 -> 7"]


def test_an_info_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("1964", "1946")
    assert damage("starcatalog", "a.xml", SEED, wrong) == ["note INFO epoch: @value 1964 -> 1946"]
    assert score("starcatalog", "a.xml", SEED, wrong) == pytest.approx(1)


def test_a_renamed_column_or_table_is_one_fault():
    assert damage("starcatalog", "a.xml", SEED, SEED.replace("Vmag", "Bmag")) == ["column Vmag: @name Vmag -> Bmag"]
    assert damage("starcatalog", "a.xml", SEED, SEED.replace("stars", "star")) == ["table stars: @name stars -> star"]


def test_a_number_five_percent_out_earns_seven_tenths():
    assert score("starcatalog", "a.xml", SEED, SEED.replace("10.0", "10.5")) == pytest.approx(0.3 + 0.7 * 3.7 / 4)


def test_a_missing_cell_is_a_fault_even_where_it_was_empty():
    assert damage("starcatalog", "a.xml", SEED, SEED.replace("<TD></TD>", "")) == [
        "syntax fault a row of stars does not have one cell for each column: invented"
    ]


def test_a_parameter_and_a_boolean_are_read_by_value():
    seed = SEED.replace("<DATA>", '<PARAM name="p" datatype="float" value="1.50"/><DATA>').replace("red", "T")
    seed = seed.replace('"Note" datatype="char"', '"Note" datatype="boolean"')
    assert damage("starcatalog", "a.xml", seed, seed.replace("1.50", "1.5").replace(">T<", ">true<")) == []


def test_a_renamed_column_is_one_fault_though_another_table_has_its_name():
    seed = SEED.replace("</RESOURCE>", '<TABLE name="more"><FIELD name="Vmag"/></TABLE></RESOURCE>')
    assert damage("starcatalog", "a.xml", seed, seed.replace("Vmag", "Bmag", 1)) == ["column Vmag: @name Vmag -> Bmag"]
