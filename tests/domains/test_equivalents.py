"""Stated defaults and other spellings of the same thing, across domains. Each case replaces one text with another."""

# ruff: noqa: E501

import pytest

from tests.domains.helpers import damage

EVENT = "BEGIN:VEVENT\nUID:7\nRRULE:FREQ=YEARLY;BYWEEKNO=20\nATTENDEE:mailto:a@b.example\nEND:VEVENT\n"
MAIL = "From: a@b.example\nDate: 3 Jul 2023 08:00:00 -0700\n\nHello.\n"
STARS = '<TABLE><FIELD name="n" datatype="int"/><FIELD name="z" datatype="double"/><DATA><TABLEDATA>{}</TABLEDATA></DATA></TABLE>'
CASES = [
    ("calendar", "a.ics", EVENT, "=20", "=+20;WKST=MO"),
    ("calendar", "a.ics", EVENT, "ATTENDEE:", "CLASS:PUBLIC\nATTENDEE;RSVP=FALSE;ROLE=REQ-PARTICIPANT:"),
    ("transit", "stops.txt", "stop_id,location_type\nA,\nB,1\n", "A,", "A,0"),
    ("vector", "a.svg", '<svg><circle r="4"/></svg>', "r=", 'cx="0" style="opacity:1" r='),
    ("vector", "a.svg", '<svg><path d="M1 1L4.1 1L4.1 3Q5 5 6 3ZL2 2"/></svg>', "L4.1 1L4.1 3Q5 5 6 3ZL2 2", "h3.1v2q.9 2 1.9 0zl1 1"),
    ("starcatalog", "a.vot", STARS.format("<TR><TD>1</TD><TD></TD></TR>"), "<TD></TD>", "<TD>nan</TD>"),
    ("playlist", "a.xspf", '<!DOCTYPE p SYSTEM "p"><playlist><trackList><track/></trackList></playlist>', '"', "'"),
    ("emails", "a.eml", MAIL, "-0700", "PDT"),
    ("crystal", "a.cif", "data_a\n_symmetry_equiv_pos_as_xyz -y,x,z+1/3\n", "1/3", "0.3333"),
    ("crystal", "a.cif", "data_a\n_atom_type_symbol C\n_atom_type_number 6\n", "_atom_type_symbol C\n_atom_type_number 6", "loop_\n_atom_type_symbol\n_atom_type_number\nC 6"),
    ("dbschema", "a.sql", "CREATE TABLE t (a float, CHECK (a < 9));", "(a < 9)", "((a < 9))"),
    ("dbschema", "a.sql", "CREATE TABLE t (a float, b char(1));\nINSERT INTO t (b, a) VALUES ('x', -2);", "-2", "-2.00"),
    ("docker", "Dockerfile", "FROM scratch\nCOPY <<TEXT /motd\nhello\nTEXT\n", "TEXT", "STOP"),
    ("fonteng", "a.fea", "feature ccmp { lookupflag 9; sub [A-D] by x; } ccmp;", "9; sub [A-D]", "IgnoreMarks RightToLeft; sub [A - D]"),
    ("graphviz", "a.dot", "digraph { a -> b [constraint=false] }", "false", "No"),
    ("infra", "a.tf", 'locals {\n  a = "ñ-${b.c[1].d}"\n}\n', "ñ-${b.c[1]", "\\u00F1-${b.c.1"),
    ("json", "a.yaml", "no: 1\ncost: 2.50\n", "no: 1\ncost: 2.50", "'no': 1.0\ncost: 2.5"),
    ("json", "a.json", "[0.1]", "0.1", "0.10000000000000001"),
    ("spreadsheet", "a.csv", "item,cost\nrope,2.50\nnet,8\n", "2.50\nnet,8", "2.5\nnet,8.00"),
    ("latex", "a.tex", "Æsir has $e^x + b_\\mu$.\n", "Æsir has $e^x + b_\\mu$", "\\AE sir has $e^{x} + b_{\\mu}$"),
    ("latex", "a.bib", "@string{up = {Uni Press}}\n@book{k, publisher = up}\n", "= up}", '= "Uni Press"}'),
    ("mathlean", "A.lean", "theorem t {p q : Prop} : p ∨ q := sorry\n", "{p q : Prop} : p ∨ q", "{p : Prop} {q : Prop} : p \\/ q"),
    ("musicsheet", "a.ly", "air = { cis'4 ees' }\n", "air = { cis'4 ees' }", "\\language \"italiano\"\nair = { dod'4 mib' }"),
    ("obj3d", "a.obj", "v 0 0 0\nv 2 0 0\nvt 0 0\nl 1/1 2/1\n", "l 1/1 2/1", "vt 0 0\nl 1/1 2/2"),
    ("protein", "a.pdb", "HETATM    1 ZN    ZN A   1       0.000   0.000   0.000  1.00 10.00\n", "10.00", "10.00          ZN"),
    ("slides", "a.md", "## Aims\n- Be *quick* today\n", "*quick*", "_quick_"),
    ("text", "a.md", "Set max_size to a < b.\n", "max_size to a <", "max\\_size to a \\<"),
]  # fmt: skip


@pytest.mark.parametrize(("domain", "name", "seed", "old", "new"), CASES)
def test_another_spelling_is_no_damage_either_way(domain, name, seed, old, new):
    assert old in seed
    assert damage(domain, name, seed, seed.replace(old, new)) == []
    assert damage(domain, name, seed.replace(old, new), seed) == []
