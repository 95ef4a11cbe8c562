import textwrap

from tests.domains.helpers import damage, score

SEED = """# Bread

Mix the flour and the water, and leave
them for an hour.

1. Fold
2. Shape
   - tightly
3. Bake

| Flour | Grams |
| --- | --: |
| Rye | 200 |

```python
if warm:
    wait()
```
"""


def test_wrapping_padding_and_markers_are_free():
    rewritten = SEED.replace("# Bread", "Bread\n=====").replace("leave\n", "leave ").replace("- t", "* t")
    rewritten = rewritten.replace("| Rye | 200 |", "Rye   |   200").replace("```", "~~~").replace("3.", "3. ")
    assert damage("text", "a.md", SEED, rewritten) == []


def test_levels_nesting_cells_and_indents_are_content():
    wrong = (
        SEED.replace("# B", "## B").replace("200 |", "200 | 5 |").replace("    wait", "wait").replace("   - ", "   > ")
    )
    assert damage("text", "a.md", SEED, wrong) == [
        "block Bread: kind heading 1 -> heading 2",
        "block tightly: kind item -> (none)",
        "block tightly: within numbers > bullets -> numbers > quote",
        "block Rye | 200: text Rye | 200 -> Rye | 200 | 5",
        "block if warm: wait(): text if warm:↵    wait() -> if warm:↵wait()",
    ]


def test_a_lost_item_costs_one_of_nine_blocks_though_the_rest_are_renumbered():
    assert score("text", "a.md", SEED, SEED.replace("1. Fold\n2.", "1.").replace("3.", "2.")) == 8 / 9


def test_plain_prose_may_be_wrapped_at_any_width():
    prose = "    The tide was out and the boats lay on their sides in the mud, waiting for it as they did every day."
    for width in (12, 40, 72):
        assert damage("text", "README", prose, textwrap.fill(prose, width)) == []


def test_a_list_of_lines_and_any_other_format_go_line_by_line():
    assert score("text", "a.txt", "eggs\nmilk\ntea\nsoap\n", "eggs\nmilk\nsoap\n") == 3 / 4
    assert score("text", "a.txt", "eggs\nmilk\n", "eggs milk\n") == 0
    assert damage("text", "a.nim", "if a:\n  b()\n", "if a:\nb()\n") == ["block b(): text   b() -> b()"]


def test_emphasis_marks_accents_and_a_break_at_a_hyphen_are_free():
    assert damage("text", "a.md", "*Café* and **tea**", "_Cafe\u0301_ and __tea__") == []
    assert len(damage("text", "a.md", "`*a*`", "`_a_`")) == 1
    assert damage("text", "a.txt", "A well-known fact.", "A well-\nknown fact.") == []
