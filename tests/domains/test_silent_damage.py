"""Damage that a forgiving reader could miss, by kind and across domains. Each case replaces one text with another."""

import pytest

from tests.domains.helpers import damage

LEDGER = "2023/03/01 Mill\n    flour  $9.00\n    Assets:Till\n\n"
TABLE = "CREATE TABLE berth (id int, code varchar(5), fee decimal(5,2));\n"
ROW = "INSERT INTO berth VALUES (7, 3.10, 8.5);\n"
RULE = "site: $(PAGES)\n\ttouch site\n"
YARA = "rule wide { condition: pe.is_dll() }\n"
ARTICLE = "@article{m, journal = aq, title = {Eels}}\n"
GATE = "qubit q;\nx q;\n"
FEATURE = "feature kern { pos A V -40; } kern;\n"
CONTACT = "<CALL:5>G4ABC<EOR>\n"

# A record, what it must stay above, and the file that they stand in.
PRECEDENCE = [
    ("accounting", "a.ledger", "alias flour=Expenses:Flour\n\n", LEDGER),
    ("accounting", "a.ledger", "bucket Assets:Bank\n\n", LEDGER),
    ("dbschema", "a.sql", TABLE, ROW),
    ("dbschema", "a.sql", "USE harbour;\n", TABLE),
    ("dbschema", "a.sql", "TRUNCATE berth;\n", ROW),
    ("dbschema", "a.sql", "/*!40101 SET NAMES utf8 */;\n", TABLE),
    ("makefile", "Makefile", "PAGES := a.html\n", RULE),
    ("makefile", "Makefile", "include pages.mk\n", RULE),
    ("makefile", "Makefile", "tidy::\n\trm a\n", "tidy::\n\trmdir b\n"),
    ("makefile", "Makefile", "%.pdf: %.tex\n\ttex $<\n", "%.pdf: %.md\n\tpandoc $<\n"),
    ("dbschema", "a.sql", TABLE, "CREATE TABLE boat (at int, FOREIGN KEY (at) REFERENCES berth (id));\n"),
    ("accounting", "a.ledger", "P 2023/03/01 OIL $4\n", "P 2023/03/01 OIL $5\n"),
    ("circuit", "a.cir", ".param gain=4\n", ".param gain=5\n"),
    ("musicsheet", "a.ly", "air = { c4 e }\n", "\\score { \\air }\n"),
    ("protein", "a.pdb", "MODEL        1\n", "ATOM      1  O   HOH A   1       0.000   0.000   0.000  1.00  9.00\n"),
    ("latex", "a.bib", "@inbook{part, crossref = {whole}}\n", "@book{whole, title = {Eels}}\n"),
    ("python", "a.py", "#!/usr/bin/python3\n", "\n\nx = 1\n"),
    ("malware", "a.yar", 'include "base.yar"\n', YARA),
    ("malware", "a.yar", 'import "pe"\n', YARA),
    ("latex", "a.bib", "@string{aq = {Aquatics}}\n", ARTICLE),
    ("mathlean", "A.lean", "import Std\n", "def two : Nat := 2\n"),
    ("quantum", "a.qasm", 'include "stdgates.inc";\n', GATE),
    ("quantum", "a.qasm", "OPENQASM 3;\n", "qubit q;\n"),
    ("fonteng", "a.fea", "languagesystem cyrl dflt;\n", FEATURE),
    ("fonteng", "a.fea", "valueRecordDef -9 TIGHT;\n", "feature kern { pos A V <TIGHT>; } kern;\n"),
    ("python", "a.py", "from __future__ import division\n", "import re\n"),
    ("python", "a.py", "from math import log\n", "from cmath import log\n"),
    ("python", "a.py", '"""Tides."""\n', "import re\n"),
    ("genealogy", "a.ged", "0 HEAD\n1 CHAR UTF-8\n", "0 @I1@ INDI\n1 NAME Ada /Moss/\n"),
    ("hamradio", "a.adi", "<PROGRAMID:3>log<EOH>\n", CONTACT),
]


@pytest.mark.parametrize(("domain", "name", "first", "second"), PRECEDENCE)
def test_order_counts_where_the_format_gives_it_meaning(domain, name, first, second):
    assert 1 <= len(damage(domain, name, first + second, second + first)) <= 2


@pytest.mark.parametrize(
    ("domain", "name", "first", "second"),
    [
        ("accounting", "a.ledger", "alias salt=Expenses:Salt\n\n", LEDGER),
        ("dbschema", "a.sql", "TRUNCATE quay;\n", ROW),
        ("makefile", "Makefile", "TOOL = touch\n", "site:\n\t$(TOOL) site\n"),
        ("malware", "a.yar", 'import "elf"\n', YARA),
    ],
)
def test_a_definition_may_pass_what_it_does_not_apply_to(domain, name, first, second):
    assert damage(domain, name, first + second, second + first) == []


def test_rows_that_are_numbered_by_their_place_keep_it():
    script = "CREATE TABLE t (id int AUTO_INCREMENT, a int);\nINSERT INTO t (a) VALUES ({}), ({});".format
    assert damage("dbschema", "a.sql", script(5, 6), script(6, 5)) == ["numbered row t(a): moved"]


def test_provisioners_keep_their_order():
    resource = 'resource "a" "b" {{\n  provisioner "{}" {{}}\n  provisioner "{}" {{}}\n}}\n'.format
    assert len(damage("infra", "a.tf", resource("file", "local-exec"), resource("local-exec", "file"))) == 1


def test_a_lost_record_does_not_move_the_definition_after_it():
    alias, later = "alias flour=Expenses:Flour\n\n", LEDGER.replace("03/01", "04/02")
    assert len(damage("accounting", "a.ledger", LEDGER + alias + later, alias + later)) == 1


COMMENTED = [
    ("json", "a.yaml", "depth: 4  # {}\nspeed: 9  # {}\n"),
    ("python", "a.py", "depth = 4  # {}\nspeed = 9  # {}\n"),
    ("python", "a.py", "# {}\ndepth = 4\n# {}\nspeed = 9\n"),
    ("infra", "a.tf", 'variable "v" {{\n  depth = 4 # {}\n  speed = 9 # {}\n}}\n'),
    ("graphviz", "a.dot", "digraph {{\n a -> b // {}\n c -> d // {}\n}}\n"),
    ("circuit", "a.cir", "* amp\nR1 a 0 1k ; {}\nC1 a 0 1n ; {}\n"),
    ("quantum", "a.qasm", "qubit q;\nx q; // {}\nh q; // {}\n"),
    ("robotics", "a.urdf", '<robot>\n<!-- {} -->\n<link name="a"/>\n<!-- {} -->\n<link name="b"/>\n</robot>'),
    ("docker", "Dockerfile", "FROM scratch\n# {}\nCOPY a /a\n# {}\nUSER 9\n"),
    ("makefile", "Makefile", "# {}\na:\n\ttrue\n# {}\nb:\n\tfalse\n"),
    ("weaving", "a.wif", "[THREADING]\n1=1 ; {}\n2=4 ; {}\n"),
    ("crystal", "a.cif", "data_a\n_cell_length_a 4 # {}\n_cell_length_b 9 # {}\n"),
]


@pytest.mark.parametrize(("domain", "name", "template"), COMMENTED)
def test_a_comment_belongs_to_the_record_beside_it(domain, name, template):
    lines = damage(domain, name, template.format("fathoms", "knots"), template.format("knots", "fathoms"))
    assert lines
    assert all(line.startswith("comment") and line.endswith("moved") for line in lines)


def test_the_lines_of_one_comment_keep_their_order():
    journal = "; {}\n; {}\n" + LEDGER
    lines = ("Count the till first,", "and then lock up.")
    assert len(damage("accounting", "a.ledger", journal.format(*lines), journal.format(*reversed(lines)))) == 1


def test_a_heading_comment_may_follow_the_opening_line():
    model = "{}\n{}\n\nv 0 0 0\n".format
    assert damage("obj3d", "a.obj", model("# A peg", "mtllib a.mtl"), model("mtllib a.mtl", "# A peg")) == []


GAME = "1. f3 e5 2. g4 Qh4# 0-1\n"
ATOM = "ATOM      9  ND  HIS B   3       2.000   1.000   0.500  1.00 20.00\n"
MOLECULE = "ion\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 Na  0  0\nM  CHG  1   1   1\nM  END\n"  # noqa: E501
SLIPS = [
    ("chess", "a.pgn", GAME, "Qh4#", "Qh4+"),
    ("chess", "a.pgn", GAME, "g4", "g4+"),
    ("chess", "a.pgn", GAME, "Qh4", "Qxh4"),
    ("dbschema", "a.sql", "CREATE TABLE `group` (id int);", "`", ""),
    ("dbschema", "a.sql", "CREATE TABLE t (`rank` int, KEY k (`rank`));", "(`rank`)", "(rank)"),
    ("graphviz", "a.dot", 'digraph { a -> "edge" }', '"', ""),
    ("graphviz", "a.dot", 'digraph { a -> "main.c" }', '"', ""),
    ("graphviz", "a.dot", 'digraph { a [label="<i>"] }', '"', ""),
    ("quantum", "a.qasm", "OPENQASM 2.0;\nqreg r[3];\n", "qreg r[3]", "qubit[3] r"),
    ("molecule", "a.mol", MOLECULE, "M  CHG", "M CHG"),
    ("audiosyn", "a.csd", "<CsoundSynthesizer><CsScore>\ni1 0 2\n</CsScore></CsoundSynthesizer>", "CsScore", "csscore"),
    ("calendar", "a.ics", 'BEGIN:VEVENT\nATTENDEE;CN="Moss, Ada":mailto:a@b.example\nEND:VEVENT\n', '"', ""),
    ("calendar", "a.ics", "BEGIN:VEVENT\nDTSTART;VALUE=DATE:20230301\nEND:VEVENT\n", ";VALUE=DATE", ""),
    ("fonteng", "a.fea", "feature ss01 { sub \\mark by x; } ss01;", "\\", ""),
    ("molecule", "a.sdf", MOLECULE + "> <A>\n1\n\n> <B>\n2\n\n$$$$\n", "1\n\n>", "1\n>"),
    ("docker", "Dockerfile", "FROM scratch\nENV A=1\nENV B=${A}2\n", "\nENV B", " B"),
]
VALUES = [
    ("json", "a.yaml", "answer: off\n", "off", "false"),
    ("json", "a.yaml", "dial: +44\n", "+", ""),
    ("json", "a.yaml", "mode: 0755\n", "0755", "493"),
    ("json", "a.yaml", "opens: 10:30\n", "10:30", "630"),
    ("json", "a.json", '{"apiVersion": 2.20}', "2.20", "2.2"),
    ("json", "a.json", '{"steps": [1.2, 1.20]}', "1.20", "1.2"),
    ("json", "a.json", '{"rate": 0.33333333333333333333331}', "31}", "39}"),
    ("geodata", "a.geojson", '{"geometry": null, "properties": {"area": 7.00000000000000000002}}', "02}", "03}"),
    ("spreadsheet", "a.csv", "land,dial\nWales,+44\n", "+", ""),
    ("spreadsheet", "a.csv", "part,Firmware\npump,2.30\n", "2.30", "2.3"),
    ("spreadsheet", "a.csv", "a,b\nx,7.2\ny,7.20\n", "7.20", "7.2"),
    ("spreadsheet", "a.csv", "a,b\nx,1.0.4\ny,1.20\n", "1.20", "1.2"),
    ("spreadsheet", "a.csv", "a,b\nx,41E2\n", "41E2", "4100"),
    ("dbschema", "a.sql", TABLE + ROW, "3.10", "3.1"),
    ("infra", "a.tf", 'module "m" {\n  engine_version = 8.10\n}\n', "8.10", "8.1"),
    ("crystal", "a.cif", "data_a\n_audit_conform_dict_version 2.40\n", "2.40", "2.4"),
    ("crystal", "a.cif", "data_a\n_chemical_name_common '?'\n", "'", ""),
    ("landmarks", "a.kml", "<Placemark><postalCode>01234</postalCode></Placemark>", ">0", ">"),
    ("jobboard", "a.txt", "[JOB-1] Cook\nCompany: Inn\nSalary: €38.000/year\n", "38.000", "38"),
    ("recipe", "a.txt", "Ingredient 1: 1.250 g rye\nIngredient 2: 7,5 g salt\n", "1.250", "1,25"),
    ("robotics", "a.urdf", "<robot><gazebo><serial>0042</serial></gazebo></robot>", "00", ""),
    ("foodmenu", "a.txt", "--- WINE ---\nOld port €1.200\n", "1.200", "1.20"),
]
SPACING = [
    ("makefile", "Makefile", "a:\n\tcp b a\n", "cp b", "cp\xa0b"),
    ("dbschema", "a.sql", TABLE, "id int", "id\u2003int"),
    ("accounting", "a.ledger", LEDGER, "flour  ", "flour\xa0\xa0"),
    ("circuit", "a.cir", "* amp\nR1 a 0 1k\n", "0 1k", "0\u202f1k"),
    ("mathlean", "A.lean", "def two : Nat :=\n  2\n", "\n  2", "\n\t2"),
    ("protein", "a.pdb", ATOM, " ND ", "ND  "),
    ("crystal", "a.cif", "data_a\n_shelx_hkl_file\n;\n   1   0  12\n;\n", "   1   0  12", "1 0 12"),
    ("python", "a.py", '"""\n>>> 1 + 1\n2\n"""\n', "1\n2", "1 2"),
    ("vector", "a.svg", "<svg><text><tspan>the </tspan>rapist</text></svg>", "the ", "the"),
    ("vector", "a.svg", '<svg><text xml:space="preserve">x   y</text></svg>', "   ", " "),
    ("makefile", "Makefile", "TOP = /srv\nall:\n\tls $(TOP)/www\n", "/srv", "/srv "),
    ("malware", "a.yar", "rule r { strings: $h = { 4D 5A } condition: $h }", "4D 5A", "4 D5A"),
    ("latex", "a.tex", "Type \\verb|M  END| last.\n", "  ", " "),
    ("subtitles", "a.srt", "1\n00:00:01,000 --> 00:00:02,000\n- Tea?\n- No.\n", "?\n", "? "),
    ("text", "a.md", "Type `M  END` last.\n", "  ", " "),
    ("slides", "a.md", "## Loop\n```\nfor a in b:\n    go()\n```\n", "    go", "go"),
    ("text", "a.rst", "Run this::\n\n   if a:\n      b\n\nDone.\n", "      b", "   b"),
    ("text", "a.rst", "Intro.\n\n.. note::\n   Mind the step.\n", "   Mind", "Mind"),
    ("text", "a.txt", "Tally.\n\n- 3 crates\n", "- 3", "* 3"),
    ("text", "a.txt", "Do.\n\n1. Rinse.\n\n2. Dry.\n", "2.", "1."),
]


@pytest.mark.parametrize(("domain", "name", "seed", "old", "new"), SLIPS + VALUES + SPACING)
def test_slips_coerced_values_and_spacing_are_damage(domain, name, seed, old, new):
    assert 1 <= len(damage(domain, name, seed, seed.replace(old, new))) <= 2


def test_yaml_documents_are_no_list():
    assert damage("json", "a.yaml", "a: 1\n---\nb: 2\n", "- a: 1\n- b: 2\n")
    assert len(damage("json", "a.yaml", "a: 1\nc: 3\n---\nb: 2\n", "a: 1\nc: 3\n")) == 2


def test_a_surname_keeps_all_its_words():
    entry = "@book{{k, author = {{{}}}}}".format
    assert damage("latex", "a.bib", entry("Lloyd Jones, Mair"), entry("Mair Lloyd Jones"))
    assert damage("latex", "a.bib", entry("van Dijk, Mair"), entry("Mair van Dijk")) == []
