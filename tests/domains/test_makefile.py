import pytest

from tests.domains.helpers import damage, score

SEED = """CC := cc
.PHONY: all clean
all: app docs ## Build it.
\t@echo "done: $(CC)" \\
\t  twice
%.o: %.c
\t$(CC) -c $<
ifdef TIDY
clean:
\trm $${OUT}
endif
"""


def test_braces_line_breaks_and_split_rules_are_free():
    rewritten = (
        SEED.replace("$(CC)", "${CC}")
        .replace("\\\n\t  ", "")
        .replace("CC := ", "CC:=")
        .replace(".PHONY: all clean\nall: app docs", ".PHONY: clean\n.PHONY: all\nall: app\nall : docs")
    )
    assert damage("makefile", "a.mk", SEED, rewritten) == []


def test_a_pattern_recipe_and_an_operator_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("-c", "-S").replace(":=", "?=")
    assert damage("makefile", "a.mk", SEED, wrong) == [
        "rule %.o: recipe $(CC) -c $< -> $(CC) -S $<",
        "definition CC: operator := -> ?=",
    ]
    assert score("makefile", "a.mk", SEED, wrong) == pytest.approx(1)


def test_a_rule_cannot_leave_its_conditional_unseen():
    wrong = SEED.replace("endif\n", "").replace("TIDY\n", "TIDY\nendif\n")
    assert damage("makefile", "a.mk", SEED, wrong) == ["rule clean: condition ifdef TIDY -> (none)"]


def test_a_prerequisite_counts_as_a_target():
    base = 0.25 * 3 / 4 + (3 / 4) ** 2 * (0.25 * 2.5 / 3 + 0.30) + 0.15 + 0.05
    assert score("makefile", "a.mk", SEED, SEED.replace(" docs", "")) == pytest.approx(0.9 * base + 0.1)


def test_spaces_for_a_tab_cost_only_the_fault():
    assert damage("makefile", "a.mk", SEED, SEED.replace("\t@", "    @")) == [
        "syntax fault a recipe is indented with spaces: invented"
    ]


def test_variables_that_double_one_another_stay_bounded():
    doubling = "V0 := ab\n" + "".join(f"V{n + 1} := $(V{n}) $(V{n})\n" for n in range(80))
    assert 0 < score("makefile", "a.mk", SEED, SEED + doubling) < 1


def test_the_order_of_targets_and_spacing_in_a_static_pattern_are_free():
    assert damage("makefile", "a.mk", SEED + "a.o b.o: %.o: %.c", SEED + "b.o a.o : %.o : %.c") == []


def test_a_missing_endif_does_not_damage_the_rules_below():
    assert damage("makefile", "a.mk", "ifdef A\nendif\nb:\nc:", "ifdef A\nb:\nc:") == [
        "definition endif: lost",
        "syntax fault an endif is missing: invented",
    ]
