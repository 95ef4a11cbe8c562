import pytest

from tests.domains.helpers import damage, score

SEED = """import Mathlib.Tactic.Ring
import Mathlib.Order.Basic
namespace Mill
/- An outer /- and an inner -/ theorem in a comment. -/
/-- Adding nothing. -/
@[simp]
theorem add_nothing (n : ℕ) :
    n + 0 = n := by
  cases n
  · skip
    rfl
  rfl
def twice : ℕ → ℕ := fun n => n + n
end Mill
"""


def test_layout_and_synonyms_are_free():
    rewritten = (
        SEED.replace("]\ntheorem", "] lemma")
        .replace(":\n    n + 0", ": n+0")
        .replace("→", "->")
        .replace("=>", "↦")
        .replace("\n  ", "\n    ")
    )
    assert damage("mathlean", "a.lean", SEED, rewritten) == []


def test_a_false_hypothesis_and_a_missing_proof_are_named():
    wrong = SEED.replace("(n : ℕ)", "(n : ℕ) (h : False)").replace("fun n => n + n", "sorry")
    assert damage("mathlean", "a.lean", SEED, wrong) == [
        "command theorem add_nothing: binders (n : ℕ) -> (n : ℕ) (h : False)",
        "command def twice: body fun n => n + n -> sorry",
    ]


def test_a_tactic_cannot_leave_its_bullet_unseen():
    assert damage("mathlean", "a.lean", SEED, SEED.replace("    rfl", "  rfl")) == [
        "command theorem add_nothing: proof by cases n ⏎ · skip rfl ⏎ rfl -> by cases n ⏎ · skip ⏎ rfl ⏎ rfl"
    ]


def test_one_of_two_imports_is_an_eighth_of_the_score():
    seed = "import A\nimport B\ndef one := 1\n"
    wrong = seed.replace("B", "C")
    assert score("mathlean", "a.lean", seed, wrong) == pytest.approx(0.40 + 0.25 / 2 + 0.15 + 0.20 * 30 / 31)


def test_a_missing_end_costs_only_itself():
    assert damage("mathlean", "a.lean", SEED, SEED.replace("end Mill", "")) == ["command end Mill: lost"]


def test_a_plain_term_may_be_wrapped_and_open_may_share_its_line():
    seed = "open Set in\ntheorem t : s ∩ s ⊆ {x | p x} := foo a b\n"
    rewritten = "open Set in theorem t : s∩s ⊆ { x | p x } :=\n  foo\n    a\n    b\n"
    assert damage("mathlean", "a.lean", seed, rewritten) == []


def test_a_doc_comment_cannot_move_to_another_field_unseen():
    seed = "structure P where\n  /-- Across. -/\n  x : ℕ\n  y : ℕ\n"
    moved = "structure P where\n  x : ℕ\n  /-- Across. -/\n  y : ℕ\n"
    assert damage("mathlean", "a.lean", seed, moved) == ["command structure P: doc comment x: Across. -> y: Across."]
