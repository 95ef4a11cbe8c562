import io
import json
import random

import openpyxl
import pytest

import docrelay
from docrelay.guard.pairs import FilePair, Version
from docrelay.guard.patterns import Pattern, RecordName, matches_file
from docrelay.guard.scope import Scope
from docrelay.guard.scope_review import review_in_scope
from tests.guard.repositories import BOM, NOTES, new_repo
from tests.support import refusal

PYTHON = """import math

RATE = 0.2


class Cart:
    def total(self):
        # Before tax.
        prices = [item.price
                  for item in self.items]
        return sum(prices)

    def tax(self):
        # Rounded up.
        return math.ceil(self.total() * RATE)


def receipt(cart):
    return f"Pay {cart.total()}"
"""
SCRIPT = "function a() {\n  return 1;\n}\n\nfunction b() {\n  return 2;\n}\n"
JSON = '{\n  "name": "shop",\n  "server": {\n    "host": "a.example",\n    "port": 80\n  }\n}\n'
YAML = "server:\n  host: a.example  # The old one.\n  port: 80\nlog:\n  level: info\n"
TOML = '[server]\nport = 80\n\n[log]\nlevel = "info"\n'
MARKDOWN = "# Shop\n\nIt sells oars.\n\n## Install\n\nRun make.\n\n### Linux\n\nUse apt.\n\n## Licence\n\nMIT.\n"
CSV = "id,name,price\n1,oar,12.50\n2,rope,3.10\n3,cleat,4.75\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return new_repo(tmp_path, monkeypatch)


def reviewed(name, before, after, allow=(), protect=()):
    scope = Scope(*([Pattern.parse(f"{name}:{record}") for record in records] for records in (allow, protect)))
    versions = (Version(text.encode() if isinstance(text, str) else text) for text in (before, after))
    (review,) = review_in_scope(FilePair(name, *versions), scope, ())
    return review


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("*.md", "docs/a.md", "a.mdx"),
        ("docs", "site/docs/a.md", "docsy/a.md"),
        ("docs/", "docs/deep/a.md", "docs"),
        ("./a.md", "a.md", "docs/a.md"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("src/**/*.py", "src/a.py", "lib/src/a.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("docs\\café.md", "docs/cafe\u0301.md", "docs/cafe.md"),
    ],
)
def test_patterns_of_files(pattern, yes, no):
    assert matches_file(pattern, yes) and not matches_file(pattern, no)


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("server", ".server.hosts[0]", ".servers.port"),
        ("jobs.*.steps[0]", ".jobs.test.steps[0].run", ".jobs.test.steps[1].run"),
        ("Budget", "Budget!C14", "Budget 2!C14"),
        ("'My Budget'!$B$2:D9", "My Budget!C9", "My Budget!C10"),
        ("Budget!C:C", "Budget!A1:J1", "Budget!D3"),
        ("slide 1", "slide 1, title", "slide 10, title"),
        ("cell 4", "4", "40"),
    ],
)
def test_patterns_of_records(pattern, yes, no):
    parsed = Pattern.parse(f"a::{pattern}")
    assert parsed.has_record(RecordName("cell", (yes,))) and not parsed.has_record(RecordName("cell", (no,)))


@pytest.mark.parametrize(
    ("name", "before", "scope", "wanted", "stray"),
    [
        ("a.py", PYTHON, "+total", ("sum(prices)", "round( sum(prices), 2 )  # Pence."), ("0.2", "0.25")),
        ("a.py", PYTHON, "+Cart.total", ("self.items]", "self.items if item]"), ("Rounded up", "Rounded")),
        (
            "a.py",
            PYTHON,
            "+Cart.total",
            ("(prices)\n", "(prices) + 1\n"),
            ("\n    def tax", "\n    x = 1\n\n    def tax"),
        ),
        (
            "a.py",
            PYTHON,
            "+Cart",
            ("# Before tax.\n", "\n"),
            ('\n\ndef receipt(cart):\n    return f"Pay {cart.total()}"\n', ""),
        ),
        ("a.py", PYTHON, "+total", ("sum(prices)", "sum( prices )"), ("0.2", "0.25")),
        ("a.py", PYTHON, "-tax", ("import math", "import  math, os"), ("math.ceil", "math.floor")),
        (
            "a.js",
            SCRIPT,
            "+a",
            ("return 1", "return 3"),
            ("function b", "function c() {\n  return 1;\n}\n\nfunction b"),
        ),
        (
            "a.js",
            SCRIPT,
            "+b",
            ("  return 2", "  if (x) {\n    y();\n  }\n  return 2"),
            ("function a() {\n  return 1;\n}\n\n", ""),
        ),
        ("a.json", JSON, "+server.port", ("80", "81"), ("a.example", "b.example")),
        ("a.json", JSON, "+server.port", ("80", "81"), ("\n  }", ',\n    "debug": true\n  }')),
        ("a.json", JSON, "+server", ("80", "81"), ('  "server"', '  "tls": {\n    "on": true\n  },\n  "server"')),
        ("a.json", json.dumps(json.loads(JSON)), "-name", ("80", "[80, 81]"), ('"name": "shop", ', "")),
        ("a.yaml", YAML, "+server.port", ("80", "81"), ("log:\n  level: info\n", "")),
        ("a.yaml", YAML, "-server.host", ("80", "81"), ("old one", "new one")),
        ("a.toml", TOML, "-log", ("80\n", "81\nhost = 'a'\n"), ('[log]\nlevel = "info"\n', "")),
        ("a.md", MARKDOWN, "+Install", ("Use apt.", "Use apt.\n\nOr dnf."), ("MIT.", "GPL.")),
        ("a.csv", CSV, "+price", ("12.50", "13.00"), ("1,oar", "1,paddle")),
        ("a.csv", CSV, "-price", ("rope", "line"), ("3.10", "3.20")),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_stray_change_is_undone_and_the_wanted_one_kept(name, before, scope, wanted, stray, line_end):
    assert wanted[0] in before and stray[0] in before
    texts = (before, before.replace(*wanted), before.replace(*wanted).replace(*stray))
    before, right, after = (text.replace("\n", line_end) for text in texts)
    patterns = {"allow" if scope[0] == "+" else "protect": [scope[1:]]}
    assert reviewed(name, before, right, **patterns).findings == []
    review = reviewed(name, before, after, **patterns)
    assert {finding.rule for finding in review.findings} == {"out-of-scope" if scope[0] == "+" else "protected"}
    assert review.repaired.content.decode() == right


def test_random_edits_of_functions_leave_exactly_those_of_the_allowed_one():
    chance = random.Random(0)

    def edited(body):
        body = [line for line in body if chance.random() > 0.2]
        for _ in range(chance.randrange(3)):
            body.insert(chance.randint(0, len(body)), f"  log({chance.randrange(9)});\n")
        return body

    def script(bodies):
        return "\n".join(f"function f{n}() {{\n{''.join(body)}}}\n" for n, body in enumerate(bodies))

    for _ in range(40):
        old = [[f"  step({chance.randrange(4)});\n" for _ in range(4)] for _ in range(4)]
        new, chosen = list(map(edited, old)), chance.randrange(4)
        review = reviewed("a.js", script(old), script(new), allow=[f"f{chosen}"])
        assert review.repaired.content.decode() == script([*old[:chosen], new[chosen], *old[chosen + 1 :]])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_a_repair_keeps_the_encoding(encoding):
    before = JSON.replace("shop", "café")
    wanted = before.replace("80", "81")
    texts = (text.encode(encoding) for text in (before, wanted.replace("é", "è")))
    assert reviewed("a.json", *texts, allow=["server"]).repaired.content == wanted.encode(encoding)


def test_a_misspelt_record_does_not_undo_the_edit(caplog):
    review = reviewed("a.json", JSON, JSON.replace("80", "81"), allow=["sever.port"])
    assert [finding.fixable for finding in review.findings] == [False] and review.repaired == review.pair.after
    assert "no record 'sever.port'" in caplog.text


def test_a_file_that_no_longer_parses_is_not_passed():
    review = reviewed("a.json", JSON, "]] 81", protect=["name"])
    assert "protected" in {finding.rule for finding in review.findings}


def test_a_sheet_and_a_range():
    def workbook(price, rate):
        book, saved = openpyxl.Workbook(), io.BytesIO()
        book.active.title = "Budget"
        book.active.append(["Oars", price])
        book.create_sheet("Rates").append(["VAT", rate])
        book.save(saved)
        return saved.getvalue()

    before, after = workbook(12, 20), workbook(13, 25)
    for patterns, places in [
        ({"allow": ["Budget"]}, ["Rates!B1"]),
        ({"protect": ["Budget!B1:C9"]}, ["Budget!B1"]),
        ({"protect": ["Budget!A:A"]}, []),
    ]:
        assert [finding.place for finding in reviewed("a.xlsx", before, after, **patterns).findings] == places


def test_files_outside_the_scope_are_put_back_and_undo_returns_them(repo, cli):
    repo.commit({"src/a.py": PYTHON, "b.txt": "Kept.\n", "c.txt": "Gone.\n", "src/notes.txt": NOTES})
    wanted = PYTHON.replace("sum(prices)", "sum(prices, 0)")
    damaged = BOM + wanted.replace("0.2", "0.3").encode()
    edit = {"src/a.py": damaged, "b.txt": b"Changed.\n", "new.txt": b"New.\n", "moved.txt": NOTES}
    repo.write(edit | {"c.txt": None, "src/notes.txt": None})
    scope = ("--allow", "src/a.py:total", "--allow", "src/*.txt")
    assert cli("check", *scope).status == 1
    assert cli("check", *scope, "--fix").status == 0
    assert repo.git("status", "--short") == b" M src/a.py\n" and repo.read("src/a.py").decode() == wanted
    assert cli("check", *scope, "--fix") == (0, "", "")
    assert cli("check", "--undo").status == 0
    assert {name: repo.read(name) for name in edit} == edit and not (repo.root / "c.txt").exists()


def test_patterns_are_read_from_the_working_directory_too_and_a_misspelt_one_is_named(repo, cli, monkeypatch):
    repo.commit({"src/a.py": PYTHON})
    repo.write({"src/a.py": PYTHON.replace("0.2", "0.3")})
    assert "no record 'taxx'" in cli("check", "--protect", "src/a.py:taxx").err
    monkeypatch.chdir(repo.root / "src")
    for pattern in ("./a.py", "src/a.py", "../src", ".", repo.root / "src" / "a.py"):
        assert cli("check", "--protect", pattern).status == 1
    assert "matches no file" in cli("check", "--protect", "scr/").err


@pytest.mark.parametrize(("file", "table"), [("docrelay.toml", ""), ("pyproject.toml", "[tool.docrelay]\n")])
def test_settings(repo, cli, file, table):
    names = ["a.txt", "vendor/b.txt", "c.csv", "LICENSE"]
    repo.commit(dict.fromkeys(names, NOTES))
    repo.write(dict.fromkeys(names, BOM + NOTES))
    settings = 'exclude = ["vendor/"]\nprotect = ["LICENSE"]\nper_file_ignores = {"*.csv" = ["byte-order-mark"]}\n'
    repo.write({file: BOM + (table + settings).encode()})
    assert {finding.file for finding in docrelay.check().findings} == {"a.txt", "LICENSE"}
    repo.write({file: table + 'ignore = ["byte-order-mark"]\nallow = ["*.txt", "*.csv"]\n'})
    assert [(finding.file, finding.rule) for finding in docrelay.check().findings] == [("LICENSE", "out-of-scope")]
    for text, cause in [("ignor = []", "did you mean ignore"), ('ignore = ["bom"]', "unknown rule"), ("a = [", file)]:
        repo.write({file: table + text})
        status, _, err = cli("check")
        assert status == 2 and cause in err


def test_the_judge_sees_what_remains_and_gives_an_opinion(repo, cli, serve):
    server = serve([json.dumps({"unexplained": [{"change": 1, "reason": "The rate\nchanged."}]}), refusal(401)])
    repo.commit({"a.py": PYTHON, "b.txt": "Private.\n"})
    after = PYTHON.replace("0.2", "0.3").replace("Pay", "Due")
    repo.write({"a.py": BOM + after.encode(), "b.txt": "Still private.\n", ".env": "KEY=hidden\n"})
    cli("check")
    assert server.requests == []
    flags = ("check", "--protect", "b.txt", "--request", "Say Due on the receipt", "--judge_model", "m")
    status, out, _ = cli(*flags, "--fix")
    assert status == 1 and "a.py:3: unexplained: a model's opinion (m): The rate changed." in out
    assert repo.read("a.py").decode() == after
    sent = json.dumps(server.requests)
    assert "Say Due" in sent and "+RATE = 0.3" in sent and "private" not in sent and "hidden" not in sent
    repo.write({"a.py": BOM + after.encode()})
    status, out, err = cli(*flags)
    assert status == 1 and "byte-order-mark" in out and "no opinion" in err
