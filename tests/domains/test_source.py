import random
import re
import subprocess
import sys

import pytest

from docrelay import compare

# For each language: a function on few lines, with `·` where any white space may stand, and its name.
PROGRAMS = {
    "a.ts": ("class Cart·{·total(·n·:·number·)·{·const s·=·`a  ${·n·}`;·return n·*·41;·}·}", "Cart.total"),
    "a.tsx": ('const Row·=·(·)·=>·{·const s·=·"a  b";·return <p a={·41·}·/>;·};', "Row"),
    "a.js": ('export function total·(·n·)·{·if·(·n·)·{·log·(·"a  b"·,·41·);·}·}', "total"),
    "a.go": ('package p\nfunc (c *Cart) Total(·n int) {·log(·"a  b",·41)·}', "Cart.Total"),
    "a.rs": ('impl Cart·{·fn total·(·&self·)·{·log!(·"a  b"·,·41·);·}·}', "Cart.total"),
    "A.java": ('class Cart·{·void total·(·)·{·log·(·"a  b"·,·41·);·}·}', "Cart.total"),
    "a.c": ('static char·*·total·(·void·)·{·return log·(·"a  b"·,·41·);·}', "total"),
    "a.cpp": ('int Cart::total·(·std::vector<·int·>·&·v·)·{·return log·(·"a  b"·,·41·);·}', "Cart::total"),
    "A.cs": ('class Cart·{·void Total·(·)·{·Log·(·"a  b"·,·41·);·}·}', "Cart.Total"),
    "a.rb": ('class Cart\n·def total(·n·)\n·log(·"a  b",·41·)\n·end\n·end', "Cart.total"),
    "a.sh": ('total()·{\n·log "a  b" 41 &&·sort |·uniq\n·}', "total"),
    "a.css": ('.cart·>·p·{·content:·"a  b";·width:·41px·;·}', ".cart > p"),
}


def damage(name, before, after):
    return compare("source", {name: before}, {name: after})["damage"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_layout_is_free_and_a_change_names_its_function(name):
    template, function = PROGRAMS[name]
    seed, dice = template.replace("·", ""), random.Random(0)
    for _ in range(10):
        assert damage(name, seed, re.sub("·", lambda _: dice.choice(["", " ", "\n", "\n\n\t"]), template)) == []
    for changed in (seed.replace("41", "42"), seed.replace("a  ", "a ")):
        assert [(entry["kind"], entry["key"]) for entry in damage(name, seed, changed)] == [("changed", function)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_cut_off_file_has_a_syntax_fault(name):
    seed = PROGRAMS[name][0].replace("·", " ")
    assert "problems" not in compare("source", {name: seed}, {name: seed + "\n"})
    assert compare("source", {name: seed}, {name: seed[: seed.index("41") + 2]})["problems"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_no_character_can_be_dropped_unseen(name):
    seed = PROGRAMS[name][0].replace("·", " ")
    for place in (place for place, letter in enumerate(seed) if not letter.isspace()):
        assert damage(name, seed, seed[:place] + seed[place + 1 :]), seed[:place]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.sh", "rm -rf $dir/*", "rm -rf $dir /*"),
        ("a.sh", "a=b c", "a= b c"),
        ("a.sh", "make\nmake install", "make make install"),
        ("a.sh", "cat <<E\n  text\nE", "cat <<E\ntext\nE"),
        ("a.sh", "echo $(a)b", "echo $(a) b"),
        ("a.css", "a :hover { top: 0 }", "a:hover { top: 0 }"),
        ("a.css", ".a .b { top: 0 }", ".a.b { top: 0 }"),
        ("a.js", "function f() { return x }", "function f() { return\nx }"),
        ("a.js", "if (a) { b(); c(); }", "if (a) { b(); } c();"),
        ("a.js", "f(`${a} ${b}`)", "f(`${a}${b}`)"),
        ("a.js", "let a = 1;", "let a =\u00a01;"),
        ("a.jsx", "x = <p>a <b>c</b></p>", "x = <p>a<b>c</b></p>"),
        ("a.c", "#define F(x) x", "#define F (x) x"),
        ("a.c", "char c = ' ';", "char c = '\t';"),
        ("a.rb", "puts a[1]", "puts a [1]"),
        ("a.rb", "x = <<E\n  a\nE", "x = <<E\na\nE"),
        ("a.rs", "/// Doc.\nfn f() {}", "// Doc.\nfn f() {}"),
        ("a.go", "package p\n// One.\nvar a = 1\nvar b = 2", "package p\nvar a = 1\n// One.\nvar b = 2"),
        ("a.js", "function f() {\n// Why.\na();\nb();\n}", "function f() {\na();\n// Why.\nb();\n}"),
    ],
)
def test_spaces_and_places_that_carry_meaning_count(name, before, after):
    assert damage(name, before, after)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.sh", "if a; then b >x 2>&1; fi", "if a\nthen\n  b \\\n > x 2>&1\nfi"),
        ("a.c", "#define MAX(a,b) ((a)>(b)?a:b)", "#  define MAX(a, b) \\\n  ((a) > (b) ? a : b)"),
        ("a.c", "/* One two\n * three. */\nint a;", "/*\n * One\n * two three.\n */\nint a;"),
        ("a.rs", "/// One two\n/// three.\nfn f() {}", "/// One\n/// two three.\nfn f() {}"),
        ("a.css", "a,b{color:rgb(1,2,3)!important;}", "a,\nb {\n  color: rgb(1, 2, 3) !important;\n}"),
        ("a.jsx", "x = <p>one two</p>", "x = <p>\n  one\n  two\n</p>"),
    ],
)
def test_other_layouts_are_free(name, before, after):
    assert damage(name, before, after) == []


def test_a_renamed_class_is_one_change():
    seed = "class Cart {\n add(n) { a(n); b(n); }\n drop(n) { c(n); d(n); }\n}"
    assert [entry["after"] for entry in damage("a.js", seed, seed.replace("Cart", "Basket"))] == ["class Basket {"]


def test_code_beyond_its_grammar_is_broken_only_by_its_braces():
    seed = "API int EXPORT(x) f(void) {\n  each(a, b) in c { g(); }\n  return 1;\n}\n"
    assert "problems" not in compare("source", {"a.c": seed}, {"a.c": seed.replace("each(a", "every(z")})
    assert compare("source", {"a.c": seed}, {"a.c": seed[:-2]})["problems"] == ["line 1: a closing } is missing"]


def test_a_long_chain_is_no_deep_nesting():
    seed = "x = " + " + ".join(["a"] * 5000)
    assert len(damage("a.js", seed, seed + " + b")) == 1


def test_only_the_grammar_in_use_is_imported():
    code = """
import sys, docrelay
docrelay.compare("source", {"a.go": "package a"}, {"a.go": "package b"})
print(*(name for name in sys.modules if name.startswith("tree_sitter_") and "." not in name))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["tree_sitter_go"]


def test_nonsense_that_a_grammar_is_slow_on_is_refused(monkeypatch):
    monkeypatch.setattr("domains.code.source._LEAST_SECONDS", 0)
    assert (
        "over the limit"
        in compare("source", {"A.cs": "class A {}".ljust(20_000) + ";"}, {"A.cs": "a<" * 10_000})["detailed_error"]
    )
