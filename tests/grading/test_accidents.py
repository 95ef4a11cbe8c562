"""Each accident is found and taken back beside a wanted edit, and edits that only resemble one are left alone."""

import codecs
import json

import pytest
import yaml

from docrelay.grading.accidents.text_file import inspect_text

CART = '''"""A shopping cart."""

TAX = 0.2


class Cart:
    def __init__(self, owner="guest"):
        self.owner = owner
        self.items = []

    def add(self, name, price):
        # Prices are in pence.
        if price < 0 or not name:
            raise ValueError("bad item\\n")
        self.items.append((name, price))
        return len(self.items)

    def total(self) -> float:
        # The café rounds nothing.
        net = sum(price for _, price in self.items)
        return net * (1 + TAX)  # With tax.


def receipt(cart):
    lines = [name for name, _ in cart.items]
    lines.append(str(cart.total()))
    return ", ".join(lines)
'''
EDITED = CART.replace("TAX = 0.2", 'TAX = rate("standard")')
ADD_BODY = CART[CART.index("        # Prices") : CART.index("\n    def total")]
TOTAL = CART[CART.index("    def total") : CART.index("\n\ndef receipt")]
NOTES = """# Harbour notes

The harbour opens at 6 — earlier in June — and it’s “first come, first served”.

## Moorings

Visitors take the outer pontoon. Boats over twelve metres must call ahead on channel 14.
Fees are paid at the office.
Dogs stay on a lead.

```sh
moor --berth "outer 3"
```

## Fuel

Diesel is sold until dusk.
"""
NOTES_EDITED = NOTES.replace("# Harbour notes", "# Notes on the harbour")
MOORINGS = NOTES[NOTES.index("Visitors") : NOTES.index("\n```sh")]
SETTINGS = """# Shared by both sites.
defaults: &defaults
  retries: 3  # More would be rude.
  mode: 0644
  hosts: ["a", "b"]

web:
  <<: *defaults
  port: 80
  name: 'front'
"""
ORDERS = "zip,card,price,twice\n01234,4111111111111111111,4,=C2*2\n00501,5500005555555559123,5,=C3*2\n"


def saved(text):
    return text if isinstance(text, bytes) else text.encode()


def inspect(name, before, after, ignore=()):
    inspection = inspect_text(name, saved(before), saved(after), ignore)
    return {finding.rule for finding in inspection.findings}, inspection.repaired


def numbered(text, form):
    return "".join(form.format(number) + line for number, line in enumerate(text.splitlines(keepends=True), 1))


IN_CODE = [
    ("encoding", EDITED.encode("utf-16")),
    ("encoding", EDITED.encode("utf-16-le")),
    ("encoding", EDITED.encode("cp1252")),
    ("byte-order-mark", "\ufeff" + EDITED),
    ("line-ends", EDITED.replace("\n", "\r\n")),
    ("line-ends", EDITED.replace("\n", "\r")),
    ("line-ends", EDITED.replace("\n", "\r\n", 3)),
    ("replacement-character", EDITED.replace("é", "\ufffd\ufffd")),
    ("replacement-character", EDITED.replace("é", "?")),
    *(("mojibake", EDITED.encode().decode(page)) for page in ("cp1252", "mac-roman", "cp437", "cp1251")),
    ("mojibake", EDITED.encode().decode("latin-1").encode().decode("latin-1")),
    ("curly-quotes", EDITED.replace('"guest"', "“guest”")),
    ("curly-quotes", EDITED.replace('"standard"', "“standard”")),
    ("invisible-character", EDITED.replace("standard", "stan\u200bdard")),
    ("invisible-character", EDITED.replace("pence", "\u202epence")),
    ("no-break-space", EDITED.replace("TAX = ", "TAX\xa0= ")),
    ("no-break-space", EDITED.replace("        net", "\xa0" * 8 + "net")),
    ("html-escapes", EDITED.replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")),
    ("escaped-newlines", EDITED.replace(ADD_BODY, ADD_BODY[:-1].replace("\n", "\\n") + "\n")),
    ("escaped-newlines", json.dumps(EDITED, ensure_ascii=False)[1:-1]),
    *(
        ("placeholder", EDITED.replace(ADD_BODY, f"        {note}\n"))
        for note in (
            "# ... as before ...",
            "# el cuerpo sigue igual",
            "...",
            "pass  # unchanged",
            "[function body]",
            "# 同上",
        )
    ),
    ("placeholder", EDITED.replace(TOTAL, "    # you know the drill\n")),
    ("placeholder", EDITED.replace("price):\n" + ADD_BODY, "price): ...\n")),
    ("cut-off", EDITED[: EDITED.index("ice for _")]),
    ("cut-off", EDITED[: EDITED.index("        self.items.append")]),
    ("written-twice", EDITED.replace(TOTAL, f"{TOTAL}\n{TOTAL}")),
    ("written-twice", EDITED * 2),
    ("written-twice", CART + EDITED),
    ("fence", f"```python\n{EDITED}```\n"),
    ("fence", f"Voilà le fichier :\n\n```\n{EDITED}```\n\nBonne journée !\n"),
    ("fence", EDITED.replace('TAX = rate("standard")\n', '```py\nTAX = rate("standard")\n```\n')),
    *(("line-numbers", numbered(EDITED, form)) for form in ("{:6}\t", "{:4}→", "{}: ", "{:3} | ")),
    ("chat", f"That was a quick one, the rate is looked up now.\n\n{EDITED}"),
    ("chat", f"{EDITED}\nShout if the receipts look odd!\n"),
    ("chat", f"{EDITED}</content>\n"),
    ("syntax", EDITED.replace("append((name, price))", "append((name, price)")),
    (
        "comments-lost",
        "".join(line for line in EDITED.replace("  # With tax.", "").splitlines(True) if "# " not in line),
    ),
]
IN_PROSE = [
    ("straightened-punctuation", NOTES_EDITED.replace("—", "--").replace("’", "'").replace("“", '"').replace("”", '"')),
    ("curly-quotes", NOTES_EDITED.replace('"outer 3"', "“outer 3”")),
    *(
        ("placeholder", NOTES_EDITED.replace(MOORINGS, f"{note}\n"))
        for note in ("[Mooring details]", "*(siehe oben)*", "<!-- moorings -->", "This section stays the same.", "…")
    ),
    ("fence", f"```markdown\n{NOTES_EDITED}```\n"),
    ("chat", f"Sure! I changed the title.\n\n{NOTES_EDITED}\nLet me know if you want more.\n"),
    ("cut-off", NOTES_EDITED[: NOTES_EDITED.index("lve metres")]),
    ("written-twice", NOTES_EDITED.replace(MOORINGS, MOORINGS * 2)),
]


@pytest.mark.parametrize(("rule", "after"), IN_CODE, ids=[rule for rule, _ in IN_CODE])
def test_an_accident_in_code_is_taken_back_and_the_edit_kept(rule, after):
    assert inspect("cart.py", CART, after) == ({rule}, EDITED.encode())


@pytest.mark.parametrize(("rule", "after"), IN_PROSE, ids=[rule for rule, _ in IN_PROSE])
def test_an_accident_in_prose_is_taken_back_and_the_edit_kept(rule, after):
    assert inspect("notes.md", NOTES, after) == ({rule}, NOTES_EDITED.encode())


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("cart.py", CART, EDITED),
        ("cart.py", CART, CART[: CART.index("\n\ndef receipt")]),
        ("cart.py", CART, CART.replace(ADD_BODY, "        # Handled by the till now.\n        pass\n")),
        ("cart.py", CART, CART.replace(ADD_BODY, "        raise NotImplementedError\n")),
        ("cart.py", CART, CART.replace(TOTAL, "".join(f"# {line}" for line in TOTAL.splitlines(True)))),
        ("cart.py", CART, CART.replace("        # Prices are in pence.\n", "")),
        ("cart.py", CART, CART.replace("TAX = 0.2", 'TAX = 0.2\nQUOTES = "“”"\nLESS = "&lt;"\nSPACE = "\xa0"')),
        ("cart.py", CART, CART.replace("TAX = 0.2", 'TAX = 0.2\nHELP = "one line\\nand another\\nand a third"')),
        ("cart.py", CART, CART.replace("TAX = 0.2", "TAX = 0.2\ntype Price = int")),
        ("cart.py", CART.replace('"guest"', "“guest”"), CART),
        ("cart.py", "def broken(:\n", "def broken(:\n    pass\n"),
        ("notes.md", NOTES, NOTES[: NOTES.index("\n## Fuel")]),
        ("notes.md", NOTES, NOTES + "\n```sh\nrefuel\n```\n"),
        ("notes.md", NOTES, "```sh\nrefuel\n```\n\n" + NOTES),
        ("notes.md", NOTES, NOTES.replace("dusk.", "dusk. 👩\u200d🚒 می\u200cخواهم. Prix\xa0: 4\xa0€")),
        ("notes.md", NOTES, NOTES.replace(MOORINGS, "No visitors this year.\n")),
        ("notes.md", "Oars\nSails\nRope\n", "1. Oars\n2. Sails\n3. Rope\n"),
        ("rows.tsv", "name\tage\nAda\t3\nBo\t4\nCy\t5\n", "n\tname\tage\n1\tAda\t3\n2\tBo\t4\n3\tCy\t5\n"),
        ("page.html", "<p>Fish & chips, 1 < 2</p>\n", "<p>Fish &amp; chips, 1 &lt; 2</p>\n"),
        ("page.html", "<ul>\n<li>\n<b>One</b>\n<i>Two</i>\n</li>\n</ul>\n", "<ul>\n{% include row.html %}\n</ul>\n"),
        ("a.ts", "let a: B;\n", 'let a: import("b").B<{}>;\n'),
        ("tsconfig.json", '{"strict": true}\n', '{\n  // Catches more.\n  "strict": true,\n}\n'),
        ("orders.csv", ORDERS, ORDERS.replace("01234", "1235").replace("=C3*2", "=C3*3")),
        ("settings.yaml", SETTINGS, SETTINGS.replace("  # More would be rude.", "").replace("80", "443")),
        ("legacy.txt", b"caf\xe9\r\none\n", b"caf\xe9\r\ntwo\n"),
    ],
)
def test_an_edit_that_resembles_an_accident_is_left_alone(name, before, after):
    assert inspect(name, before, after) == (set(), saved(after))


def test_several_accidents_with_one_in_the_edited_line():
    after = EDITED.replace('"standard"', "“stan\u200bdard”").replace(ADD_BODY, "        # (body)\n")
    after = f"```python\n{after}```\n".encode().decode("latin-1").replace("\n", "\r\n")
    rules = {"byte-order-mark", "line-ends", "mojibake", "fence", "placeholder", "curly-quotes", "invisible-character"}
    assert inspect("cart.py", CART, codecs.BOM_UTF8 + after.encode()) == (rules, EDITED.encode())


def test_a_finding_gives_the_line_of_the_file_on_disk():
    after = "```\n" + EDITED.replace(ADD_BODY, "        # ...\n").replace("net =", "net\xa0=") + "```\n"
    places = [
        (finding.rule, finding.line) for finding in inspect_text("cart.py", CART.encode(), after.encode()).findings
    ]
    assert places == [("fence", 1), ("placeholder", 13), ("no-break-space", 17), ("fence", 25)]


def test_a_placeholder_beside_the_edited_line_keeps_that_line():
    wanted = CART.replace("add(self, name, price)", "add(self, name, price=0)")
    assert inspect("cart.py", CART, wanted.replace(ADD_BODY, "        # body\n")) == ({"placeholder"}, wanted.encode())


def test_a_block_folded_into_one_line_is_unfolded():
    before = "const rate = 1;\nfunction total(items) {\n  const net = sum(items);\n  return net * rate;\n}\n"
    after = "const rate = 2;\nfunction total(items) { /* unchanged */ }\n"
    assert inspect("cart.js", before, after) == ({"placeholder"}, before.replace("1", "2").encode())


@pytest.mark.parametrize(
    ("rule", "after"),
    [
        ("syntax", EDITED.replace('"standard")', '"standard"')),
        ("placeholder", CART.replace(ADD_BODY, "        log(self)\n        # ... rest unchanged ...\n")),
        ("replacement-character", EDITED.replace("standard", "r\ufffdduit")),
        ("encoding", CART.replace("é", "e").encode() + b"# \xe8\n"),
    ],
)
def test_one_unsure_repair_leaves_the_whole_file(rule, after):
    after = saved(after).replace(b"\n", b"\r\n")
    inspection = inspect_text("cart.py", CART.encode(), after)
    assert {finding.rule for finding in inspection.findings} == {rule, "line-ends"}
    assert inspection.repaired == after
    assert not any(finding.fixable for finding in inspection.findings)


def test_a_rule_that_is_off_is_neither_reported_nor_repaired():
    after = f"\ufeff{EDITED}".replace("\n", "\r\n")
    assert inspect("cart.py", CART, after, ["line-ends"]) == ({"byte-order-mark"}, after[1:].encode())


def test_prose_gets_its_no_break_spaces_back():
    assert inspect("a.md", "One\n\n5\xa0km\n", "Two\n\n5 km\n") == ({"no-break-space"}, "Two\n\n5\xa0km\n".encode())


def test_a_script_gets_straight_quotes_in_a_new_line():
    before, wanted = "const a = [\n  1,\n];\n", "const a = [\n  1,\n  'two',\n];\n"
    assert inspect("a.js", before, wanted.replace("'two'", "‘two’")) == ({"curly-quotes"}, wanted.encode())


@pytest.mark.parametrize(
    ("name", "row", "note"),
    [
        ("a.md", "Berth {0} is let by the week, and has water and power.\n\n", "Hier folgen die weiteren Plätze.\n\n"),
        ("a.csv", "{0},berth {0}\n", "weitere Zeilen wie gehabt hier\n"),
        ("a.csv", "{0},berth {0}\n", "...,...\n"),
        ("a.yaml", "berth_{0}: free\n", "others: unchanged\n"),
        ("a.html", "<p>Berth {0}</p>\n", "<p>Rest of the list</p>\n"),
    ],
)
def test_a_placeholder_for_rows(name, row, note):
    rows = [row.format(number) for number in range(20)]
    wanted = [row.format(99), *rows[1:]]
    after = [*wanted[:5], note, *wanted[15:]]
    assert inspect(name, "".join(rows), "".join(after)) == ({"placeholder"}, "".join(wanted).encode())


@pytest.mark.parametrize("code_page", ["latin-1", "mac-roman", "cp437"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_mojibake_that_is_all_in_new_text(code_page, mark):
    wanted = f"{mark}One\n\nIt’s ⚠️ here.\n".encode()
    rules, repaired = inspect("a.md", f"{mark}One\n", wanted.decode(code_page))
    assert "mojibake" in rules and repaired == wanted


def test_an_emptied_file_comes_back():
    assert inspect("cart.py", CART, "\n") == ({"emptied"}, CART.encode())


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "crème"), ("cp1251", "привет"), ("cp932", "日本語")])
def test_a_legacy_file_keeps_its_encoding(encoding, word):
    before, wanted = (f"title = {word}\r\nsize = {size}\r\n".encode(encoding) for size in (1, 2))
    assert inspect("a.ini", before, wanted.decode(encoding)) == ({"encoding"}, wanted)
    assert inspect("a.ini", before, wanted.decode(errors="replace")) == ({"replacement-character"}, wanted)


def test_mixed_line_ends_come_back_line_by_line():
    assert inspect("a.txt", "a\r\nb\nc\r\nd\n", "a\nb\nC\nd\n") == ({"line-ends"}, b"a\r\nb\nC\r\nd\n")


def test_a_dumped_yaml_file_gets_its_text_back_with_the_new_values():
    loaded = json.loads(json.dumps(yaml.safe_load(SETTINGS)))
    loaded["web"] |= {"port": 443, "tls": {"key": "a.pem"}}
    del loaded["web"]["name"]
    wanted = SETTINGS.replace("80", "443").replace("  name: 'front'\n", "  tls:\n    key: a.pem\n")
    rules, repaired = inspect("settings.yaml", SETTINGS, yaml.safe_dump(loaded))
    assert (rules, repaired) == ({"anchors-lost"}, wanted.encode())


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.toml", "# Ports\n[web]\nport = 80  # Plain\nname = 'a'\n", "[web]\nport = 81\nname = 'a'\n"),
        ("a.ini", "; Ports\n[web]\n; Plain\nport = 80\n", "[web]\nport = 81\n"),
        ("a.yaml", '# Ports\nweb:\n    port: 80\n    name: "a"\n', "web:\n  name: a\n  port: 81\n"),
        (
            "a.xml",
            "<a>\n  <!-- Ports -->\n  <b>80</b>\n  <!-- Name -->\n  <c/>\n</a>\n",
            "<a>\n  <b>81</b>\n  <c/>\n</a>\n",
        ),
    ],
)
def test_comments_come_back(name, before, after):
    assert inspect(name, before, after) == ({"comments-lost"}, before.replace("80", "81").encode())


def test_what_a_spreadsheet_does_to_a_table_is_taken_back():
    after = "zip,card,price,twice\n1234,4.11111E+18,4,8\n501,5500005555555550000,6,12\n"
    rules = {"leading-zeros", "digits-lost", "formulas-lost"}
    assert inspect("orders.csv", ORDERS, after) == (rules, ORDERS.replace(",5,", ",6,").encode())


def test_json_keeps_its_long_numbers_and_codes():
    before = '{"id": 12345678901234567891, "zip": "00501", "size": 1}\n'
    after = '{"id": 12345678901234567000, "zip": 501, "size": 2}\n'
    assert inspect("a.json", before, after) == (
        {"digits-lost", "leading-zeros"},
        before.replace(": 1}", ": 2}").encode(),
    )


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"a": 1}', '{"a": 2,}'),
        ("a.jsonl", '{"a": 1}\n{"a": 2}\n', '{"a": 1}\n{"b": x}\n'),
        ("a.yaml", "a: 1\n", "a: b: 2\n"),
        ("a.yaml", "a: &x 1\nb: *x\n", "a: 2\nb: *x\n"),
        ("a.toml", "a = 1\n", "a = one\n"),
        ("pom.xml", "<a><b/></a>", "<a><c></a>"),
        ("a.csv", "a,b\n1,2\n", "a,b\n1,2\n3,4,5\n"),
        ("a.ts", "let a = 1;\n", "let b = (2;\n"),
        ("a.go", "package a\nfunc A() {}\n", "package a\nfunc B() {\n"),
        ("a.h", "API int f(void) WEAK;\n@\n", "API int g(void) WEAK {\n@\n"),
        ("a.tex", "\\emph{one} \\{\n", "\\emph{two \\{\n"),
        ("Makefile", "all: $(ONE)\n", "all: $(TWO\n"),
        ("a.tf", 'variable "a" {}\n', 'variable "b" {\n'),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n", "1\n00:00:01,000 -> soon\nHi\n"),
    ],
)
def test_broken_syntax_is_found(name, before, after):
    assert inspect(name, before, after) == ({"syntax"}, after.encode())
