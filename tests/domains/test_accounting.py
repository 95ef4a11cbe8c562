import pytest

from tests.domains.helpers import damage, score

SEED = """account Assets:Bank
    note Main account

2024/03/01 * Taxi | To the fair
    Expenses:Travel    $12.40
    ; Receipt: a.pdf
    Assets:Bank

2024/03/02 Rent
    Expenses:Rent    $1,200.00
    Assets:Bank    $-1,200.00
"""


def faults(candidate, seed=SEED):
    return damage("accounting", "a.ledger", seed, candidate)


def test_spelling_and_the_balancing_amount_are_free():
    rewritten = SEED.replace("2024/03/01", "2024-3-1").replace("    $12.40\n    ;", "\t$ 12.4 ;")
    assert faults(rewritten.replace("Bank\n\n", "Bank  -$12.40\n\n").replace("    $-1,200.00", "")) == []
    assert faults("year 2024\n3/1 X\n  A  2 KG@EUR 4\n  B", "year 2024\n2024/03/01 X\n  A  2 KG @ 4.00 EUR\n  B") == []


def test_currency_and_a_wrong_balancing_amount_are_damage():
    assert faults(SEED.replace("$12", "€12")) == ["transaction 2024/03/01 Taxi: Expenses:Travel $12.40 -> €12.40"]
    assert faults(SEED.replace("Bank\n\n", "Bank  $12.40\n\n")) == [
        "transaction 2024/03/01 Taxi: Assets:Bank balance -> $12.40"
    ]


def test_a_comment_belongs_to_its_posting_and_a_note_to_its_account():
    moved = SEED.replace("; Receipt: a.pdf\n    Assets:Bank", "Assets:Bank\n    ; Receipt: a.pdf")
    assert faults(moved.replace("Main", "Old")) == [
        "transaction 2024/03/01 Taxi: comment on Expenses:Travel Receipt: a.pdf -> (none)",
        "transaction 2024/03/01 Taxi: comment on Assets:Bank (none) -> Receipt: a.pdf",
        "directive account Assets:Bank: lines note Main account -> note Old account",
    ]


def test_a_transaction_in_a_comment_block_is_lost():
    assert score("accounting", "a.ledger", SEED, SEED.replace("2024/03/02", "comment\n2024/03/02")) == 0.25


def test_an_amount_counts_as_smaller_over_larger():
    assert score("accounting", "a.ledger", SEED, SEED.replace("12.40", "24.80")) == pytest.approx((0.5 + 1) / 2)


def test_a_receipt_without_its_semicolon_is_read_but_is_a_fault():
    assert faults(SEED.replace("; Receipt", "Receipt")) == ["syntax fault a comment has no semicolon: invented"]


def test_commas_lots_and_marks_have_one_spelling_but_a_quoted_commodity_is_text():
    seed = '2024/03/01 X\n  * A  1.200,50 EUR\n  B  3 "F 500" {$2} [2024/01/01]\n  C'
    assert faults('2024/03/01 X\n  *A  1200,5 EUR\n  B  +3.0 "F 500" { $2.00 } [2024-01-01]\n  C', seed) == []
    assert len(faults(seed.replace("F 500", "F 500.0"), seed)) == 1


def test_prose_keeps_its_order_and_tags_need_not():
    seed = "2024/03/01 X\n  ; one\n  ; two\n  ; A: 1\n  ; B: 2\n  C  $1\n  D"
    assert faults(seed.replace("A: 1\n  ; B: 2", "B: 2\n  ; A: 1"), seed) == []
    assert len(faults(seed.replace("one\n  ; two", "two\n  ; one"), seed)) == 1


def test_a_stray_or_unindented_line_does_not_end_the_transaction():
    assert faults(SEED.replace("    Expenses:Rent", "oops\nExpenses:Rent")) == [
        "unread text oops: invented",
        "syntax fault a posting is not indented: invented",
    ]
