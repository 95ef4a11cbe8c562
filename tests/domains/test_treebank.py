import pytest

from tests.domains.helpers import damage, score

SEED = """# sent_id = a
# text = Well bees can't swim
1\tWell\twell\tINTJ\tUH\t_\t5\tdiscourse\t_\t_
2\tbees\tbee\tNOUN\tNNS\tCase=Nom|Number=Plur\t5\tnsubj\t5:nsubj\t_
3-4\tcan't\t_\t_\t_\t_\t_\t_\t_\t_
3\tca\tcan\tAUX\tMD\t_\t5\taux\t_\t_
4\tn't\tnot\tPART\tRB\t_\t5\tadvmod\t_\t_
5\tswim\tswim\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No
"""


def faults(candidate):
    return damage("treebank", "a.conllu", SEED, candidate)


def test_the_order_of_features_and_comments_is_free():
    rewritten = SEED.replace("Case=Nom|Number=Plur", "Number=Plur|Case=Nom").replace("# sent_id = a\n", "")
    assert faults("\n#sent_id=a\n" + rewritten) == []


def test_deps_and_misc_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("5:nsubj", "_").replace("SpaceAfter=No", "_")
    assert faults(wrong) == [
        "token bees in a: deps swim:nsubj -> (none)",
        "token swim in a: misc SpaceAfter=No -> (none)",
    ]
    assert score("treebank", "a.conllu", SEED, wrong) == pytest.approx(1)


def test_a_changed_id_or_form_is_no_fault_in_what_depends_on_it():
    assert faults(SEED.replace("= a", "= b").replace("5\tswim", "5\tswam")) == [
        "sentence a: sent_id a -> b",
        "token swim in a: form swim -> swam",
    ]


def test_renumbering_after_a_lost_word_costs_nothing_more():
    lines = SEED.splitlines(keepends=True)
    shorter = "".join(lines[:2] + lines[3:]).translate(str.maketrans("2345", "1234"))
    assert [fault.partition(" (")[0] for fault in faults(shorter)] == ["token Well in a: lost"]


def test_a_wrong_head_costs_its_share():
    assert score("treebank", "a.conllu", SEED, SEED.replace("5\taux", "2\taux")) == pytest.approx(1 - 0.20 / 5)


def test_spaces_for_tabs_cost_only_a_fault():
    assert faults(SEED.replace("3\tca\tcan\t", "3 ca can ")) == [
        "syntax fault a token line has 7 tab-separated columns, not 10: invented"
    ]


def test_a_moved_sentence_is_one_fault():
    other = SEED.replace("= a", "= b")
    assert damage("treebank", "a.conllu", f"{SEED}\n{other}", f"{other}\n{SEED}") == ["sentence a: moved"]


def test_a_decimal_head_is_rounded():
    assert faults(SEED.replace("5\taux", "5.1\taux")) == ["syntax fault the head 5.1 is not a whole number: invented"]
