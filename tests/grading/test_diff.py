import json
import re

import pytest

LEDGER = (
    "2016/06/01 Taxi\n  Expenses:Travel  12.40\n  Assets:Cash\n\n2016/06/02 Tea\n  Expenses:Food  3.00\n  Assets:Cash\n"
)


@pytest.fixture
def diff(cli, tmp_path):
    def run(seed, candidate, *flags):
        for name, text in (seed, candidate):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("diff", *(tmp_path / name.split("/")[0] for name, _ in (seed, candidate)), *flags)

    return run


def test_did_the_assistant_break_my_ledger(diff):
    files = ("books.ledger", LEDGER), ("books.bak", LEDGER.replace("12.40", "14.20"))
    assert diff(*files).out.split("\n")[0] == "line 1: transaction 2016/06/01 Taxi: Expenses:Travel 12.40 -> 14.20"
    assert [diff(*files, "--min_fidelity", least).status for least in (0.5, 0.51, 99)] == [0, 1, 2]


@pytest.mark.parametrize("places", [(10, 150), (0, 199), (10, 16), (3, 70, 140, 190)])
def test_every_change_in_a_long_paragraph_is_marked(diff, places):
    before = " ".join(f"word{n}" for n in range(200))
    after = " ".join(f"ward{n}" if n in places else f"word{n}" for n in range(200))
    line = diff(("a.md", before), ("b.md", after)).out.split("\n")[0]
    assert re.findall(r"\[-(.*?)-\]\{\+(.*?)\+\}", line) == [(f"word{n}", f"ward{n}") for n in places]
    assert len(line) < len(before) / 2


def test_folders_and_files_saved_on_windows(diff):
    finished = diff(
        ("a/b.ledger", LEDGER), ("b/B.LEDGER", "\ufeff" + LEDGER.replace("\n", "\r\n")), "--min_fidelity", 1
    )
    assert (finished.status, "no damage" in finished.out) == (0, True)


@pytest.mark.parametrize(
    ("seed", "candidate", "domain"),
    [
        (("a.json", '{"k": [1]}'), ("b.yaml", "k:\n- 1\n"), "json"),
        (("Makefile", "all:\n\ttrue\n"), ("new", "all:\n\ttrue\n"), "makefile"),
        (("a.txt", "Some words."), ("b.txt", "Some\nwords."), "text"),
    ],
)
def test_the_domain_is_found_from_the_name(diff, seed, candidate, domain):
    found = json.loads(diff(seed, candidate, "--format", "json").out)
    assert (found["domain"], found["fidelity"]) == (domain, 1)


def test_a_document_cannot_steer_the_terminal(diff):
    assert "\x1b" not in diff(("a.txt", "one"), ("b.txt", "one\n\n\x1b[2Jtwo")).out


def test_bad_input_is_named(diff):
    assert "nothing that reads as" in diff(("a.srt", "words"), ("b.srt", "words"), "--domain", "subtitles").err
    assert "two files or two folders" in diff(("a.txt", "words"), ("b/a.txt", "words")).err
    assert "did you mean accounting" in diff(("a.txt", LEDGER), ("b.txt", LEDGER), "--domain", "acounting").err


def test_text_that_is_not_utf8_is_compared_by_its_bytes(diff):
    out = diff(("a.csv", "town\nOrléans,1\n".encode("cp1252")), ("b.csv", "town\nOrléans,1\n")).out
    assert "line 2: line: text Orl" in out and "\\xe9" in out
    assert "the seed is not UTF-8, so compared by its bytes' lines" in out


def test_a_file_that_is_not_what_its_name_says_is_compared_as_text(diff):
    out = diff(("a.srt", "some words"), ("b.srt", "some wards")).out
    assert "some [-words-]{+wards+}" in out
    assert "not read as subtitles" in out


def test_a_repeated_rename_is_said_once(diff):
    seed = "".join(f"send(total, {number});\n" for number in range(40))
    lines = diff(("a.js", seed), ("b.js", seed.replace("total", "sum").replace("39", "93"))).out.splitlines()
    assert lines[:3] == [
        "line 40: statement: code send([-total-]{+sum+}, [-39-]{+93+});",
        "39 times: total -> sum",
        "  line 1, line 2, line 3, line 4, line 5, line 6 and 33 more",
    ]


@pytest.mark.parametrize(
    ("new", "shown"),
    [("a\u00a0b", "{+\\xa0+}"), ("a  b", "{+ ·+}"), ("a b\u200b", "{+\\u200b+}"), ("a b\ufe0f", "\\ufe0f")],
)
def test_an_invisible_change_is_shown(diff, new, shown):
    assert shown in diff(("a.js", 'log("a b");'), ("b.js", f'log("{new}");')).out


def test_colour_marks_the_very_characters(diff):
    files = ("a.js", "pay(account, 1250);"), ("b.js", "pay(account, 1350);")
    assert "\x1b" not in diff(*files).out
    assert "\x1b[32m1\x1b[7m3\x1b[27m50\x1b[0m" in diff(*files, "--color", "always").out


@pytest.mark.parametrize(
    ("saved", "cause"), [("a: 1\r\n", "line ends"), ("\ufeffa: 1\n", "a byte-order"), ("a:  1\n", "layout")]
)
def test_other_bytes_with_the_same_records_are_noted(diff, saved, cause):
    assert f"the bytes differ, but the records do not ({cause}" in diff(("a.yml", "a: 1\n"), ("b.yml", saved)).out
    assert "bytes differ" not in diff(("a.yml", saved), ("b.yml", saved)).out
