import pytest
from hypothesis import given
from hypothesis import strategies as st

from docrelay import InputError, parse_reply
from docrelay.core.fences import read_reply, write_files
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.core.templates import fill

PIECES = ["`", "```", "````", "\n", "\r\n", "\r", " ", "b.md", "<think>", "</think>", "<file_name>", "\u2028", "\ufeff"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)
names = st.sampled_from(["a.txt", "b.md", "Makefile", "dir/c d.csv", ".env", "python"])


@given(st.dictionaries(names, texts, max_size=4))
def test_reading_inverts_writing(files):
    reading = read_reply(write_files(files), files)
    assert reading.files == files
    assert not reading.lenient


@given(st.dictionaries(st.sampled_from(["x.srt", "sub/y.srt"]), texts))
def test_reading_inverts_writing_under_a_wildcard(files):
    assert parse_reply(write_files(files), ["*.srt"]) == files


@given(st.lists(texts, max_size=6).map("\n".join))
def test_any_reply_is_read_into_its_own_text(reply):
    assert all(text in reply for text in parse_reply(reply, ["b.md"]).values())


@pytest.mark.parametrize(
    "reply",
    [
        "```text\nrye\n```",
        "```\nlist.txt\nrye\n```",
        "```text list.txt\nrye\n```",
        "```./list.txt\nrye\n```",
        "```<list.txt>\nrye\n```",
        "### list.txt\n```text\nrye\n```\nRun it with:\n```\ncat it\n```",
        "```\nlist.txt\n```\n```\nrye\n```",
        "```list.txt\nrye\n",
    ],
)
def test_a_repaired_reading_is_marked_lenient(reply):
    reading = read_reply(reply, ["list.txt"])
    assert (reading.files, reading.lenient) == ({"list.txt": "rye\n"}, True)


@pytest.mark.parametrize("opening", ["<think>\n", ""])
def test_a_draft_in_the_reasoning_is_no_file(opening):
    reply = f"{opening}```list.txt\ndraft\n```\n</think>\n```list.txt\nrye\n```"
    assert parse_reply(reply, ["list.txt"]) == {"list.txt": "rye\n"}


def test_the_first_block_of_a_name_counts():
    assert parse_reply("```a.txt\n1\n```\n```a.txt\n2\n```", ["a.txt"]) == {"a.txt": "1\n"}


def test_a_block_left_open_ends_where_the_next_file_begins():
    assert parse_reply("```a.txt\n1\n```b.txt\n2\n```", ["a.txt", "b.txt"]) == {"a.txt": "1\n", "b.txt": "2\n"}


def test_a_language_is_not_guessed_to_be_one_of_several_files():
    assert parse_reply("```csv\n1\n```", ["a.csv", "b.csv"]) == {"csv": "1\n"}


def test_a_reply_over_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        parse_reply("x" * (MAX_REPLY_CHARS + 1))


def test_a_document_that_holds_a_placeholder_stays_as_it_is():
    assert fill("[[A]] [[B]] [[C]]", {"A": r"[[B]] \1", "B": "[[A]]"}) == r"[[B]] \1 [[A]] [[C]]"
