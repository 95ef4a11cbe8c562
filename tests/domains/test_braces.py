import pytest

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError
from docrelay.scoring.records import COMMENT, SYNTAX
from domains.readers.braces import BLOCK_COMMENT, Syntax, quoted, read_braces, spell

C_LIKE = Syntax(comment=rf"//.*|{BLOCK_COMMENT}", token=rf"\w+|{quoted(lines=True)}", stop=";")


def test_brackets_in_strings_and_comments_are_text():
    document = Document()
    tokens = read_braces('/* (\n * note */ f ( "}\n" ,\nb )', C_LIKE, document)
    assert spell(tokens) == 'f("}\n", b)'
    assert (tokens[1].line, tokens[1].last_line) == (2, 4)
    assert [comment["text"] for comment in document[COMMENT]] == ["( note"]


@pytest.mark.parametrize(
    ("text", "read", "fault"),
    [
        ("{ f(a; b }", "{f(a); b}", "a closing ) is missing"),
        ("{ a) }", "{a}", "a ) too many"),
        ("f[a) b", "f[a] b", "[ is closed by )"),
        ('a "b\nc "d"', 'a "b" c "d"', "a closing quote is missing"),
        ("a /* b", "a", "a comment is not closed"),
    ],
)
def test_a_slip_is_noted_and_read_past(text, read, fault):
    document = Document()
    assert spell(read_braces(text, C_LIKE, document)) == read
    assert [problem.key for problem in document[SYNTAX]] == [fault]


def test_nesting_is_bounded():
    with pytest.raises(ParseError, match="line 1: nested deeper"):
        read_braces("(" * (MAX_DEPTH + 1), C_LIKE, Document())
