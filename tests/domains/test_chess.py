import pytest

from tests.domains.helpers import damage, score

SEED = """[White "Ana"]
[Black "Ben"]

1. e4 e5 2. Nf3! { Best. } ( 2. f4 exf4 $14 ) 2... Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0
"""


def test_notation_and_the_order_of_tags_are_free():
    rewritten = '[Black "Ben"] [White "Ana"] e2-e4 e7e5 2 Ngf3 $1 (f4 e5xf4 +=) {Best.} Nc6 Bc4 Bc5 0-0 Nf6 1-0'
    assert damage("chess", "a.pgn", SEED, rewritten) == []


def test_comments_and_variations_are_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("Best", "Bad").replace(" exf4 $14", "")
    assert damage("chess", "a.pgn", SEED, wrong) == [
        "ply 2. Nf3: comment Best. -> Bad.",
        "ply 2... exf4 in a variation: lost (annotation ⩲, played in a variation)",
    ]
    assert score("chess", "a.pgn", SEED, wrong) == pytest.approx(1)


def test_the_score_ends_at_an_illegal_move():
    wrong = SEED.replace("Bc4", "Bc3")
    assert damage("chess", "a.pgn", SEED, wrong) == [
        "ply 3. Bc4: name Bc4 -> Bc3",
        "syntax fault 3. Bc3 is illegal or ambiguous: invented",
    ]
    kept = 2 * 4 / (8 + 4)
    assert score("chess", "a.pgn", SEED, wrong) == pytest.approx(0.7 * kept + 0.1 * (0.6 + 0.4 * kept) + 0.2)


def test_a_tag_cannot_pass_to_another_game_unseen():
    games = '[White "{}"]\n1. e4 *\n[White "{}"]\n1. d4 *'
    assert len(damage("chess", "a.pgn", games.format("Ana", "Ben"), games.format("Ben", "Ana"))) == 1


@pytest.mark.parametrize(("end", "what"), [("{ Solid. }", "comment"), ("( 1. d4 )", "variation")])
def test_what_is_left_open_is_a_fault(end, what):
    assert damage("chess", "a.pgn", f"1. e4 {end}", f"1. e4 {end[:-1]}") == [
        f"syntax fault a {what} is not closed: invented"
    ]


def test_unknown_tags_and_the_spelling_of_commands_are_free():
    seed = '[FEN "8/P7/8/8/8/8/k7/7K w - - 0 40"]\n40. a8=Q { [%clk 0:03:00] [%csl Ga1,Rb2] } *'
    rewritten = '[Site "?"]\n' + seed.replace("=Q", "q").replace("0:03", "00:03").replace("Ga1,Rb2", "Rb2,Ga1")
    assert damage("chess", "a.pgn", seed, rewritten) == []
    assert damage("chess", "a.pgn", seed, seed.replace("*", "1-0")) == ["result of the game: score * -> 1-0"]
