import json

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
    assert "not UTF-8" in diff(("a.txt", "é".encode("cp1252")), ("b.txt", "é")).err
    assert "nothing that reads as" in diff(("a.srt", "words"), ("b.srt", "words")).err
    assert "did you mean accounting" in diff(("a.txt", LEDGER), ("b.txt", LEDGER), "--domain", "acounting").err
