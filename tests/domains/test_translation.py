import pytest

from tests.domains.helpers import damage, score

SEED = r"""msgid ""
msgstr "Language: de\n"

#: a.py:1 b.py:2
#, fuzzy, c-format
msgid "Open %s"
msgstr "%s öffnen"

msgid "saw"
msgid_plural "saws"
msgstr[0] "Säge"
msgstr[1] "Sägen"

#~ msgid "Fax"
#~ msgstr "Faxgerät"
"""


def test_wrapping_escapes_and_the_order_of_flags_are_free():
    rewritten = (
        SEED.replace('"%s öffnen"', '""\n"%s "\n"\\303\\266ffnen"')
        .replace("a.py:1 b.py:2", "b.py:2\n#: a.py:1")
        .replace("fuzzy, c-format", "c-format,fuzzy")
        .replace("\n\n", "\n")
    )
    assert damage("translation", "de.po", SEED, rewritten) == []


def test_case_and_obsolete_entries_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("%s ö", "%S ö").replace("Faxgerät", "Fax")
    assert damage("translation", "de.po", SEED, wrong) == [
        "entry Open %s: msgstr %s öffnen -> %S öffnen",
        "entry Fax: msgstr Faxgerät -> Fax",
    ]
    assert score("translation", "de.po", SEED, wrong) == pytest.approx(1)


def test_an_empty_plural_form_costs_its_share():
    translation = (1 + 0.7 / 2 + 0.3) / 2
    assert score("translation", "de.po", SEED, SEED.replace("Sägen", "")) == pytest.approx(0.6 + 0.4 * translation)


def test_a_missing_quote_costs_only_the_fault():
    assert damage("translation", "de.po", SEED, SEED.replace('öffnen"', "öffnen")) == [
        "syntax fault a quote is missing or not escaped: invented"
    ]


def test_continued_references_cost_only_the_fault():
    assert damage("translation", "de.po", SEED, SEED.replace(":1 b", ":1 \\\n  b")) == [
        "syntax fault a line of references is continued with a backslash: invented"
    ]
