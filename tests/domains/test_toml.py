import random
import tomllib

import pytest

from docrelay import compare
from tests.domains.starters import starter

SEED = """name = "x # y" # Why.
[server]
port = 8_080
hosts = [
  "a", # First.
  "b",
]
text = \"""
[not.a.table]
\"""
[[job]]
id = 1
[job.limit]
hours = 1.5
[[job]]
id = 2
"""


def evaluate(after):
    return compare("toml", {"a.toml": SEED}, {"a.toml": after})


def test_another_way_to_write_the_same_tables_is_equal():
    other = """job = [{limit.hours = 15e-1, id = 1}, {id = 2}]
name = 'x # y' # Why.
server.text = "[not.a.table]\\n"
server.hosts = ["a", "b"] # First.
server.port = 0x1f90
"""
    assert evaluate(other)["damage"] == []


@pytest.mark.parametrize(
    ("old", "new", "key", "line"),
    [
        ("8_080", '"8080"', "server.port", 3),
        ("id = 2", "id = 2.0", "job[1].id", 16),
        ("1.5", "1.50000000000000000001", "job[0].limit.hours", 14),
        (" # First.", "", "First.", 5),
        ('  "b",\n', "", "server.hosts[1]", 4),
    ],
)
def test_one_change_is_one_entry_with_its_key_path(old, new, key, line):
    assert [(entry["key"], entry["line"]) for entry in evaluate(SEED.replace(old, new))["damage"]] == [(key, line)]


@pytest.mark.parametrize(("old", "new"), [("8_080", "80 80"), ('"b",\n]', '"b",'), ("id = 2", "id = 2\nid = 3")])
def test_a_broken_statement_is_a_problem_and_spares_the_rest(old, new):
    evaluation = evaluate(SEED.replace(old, new))
    assert len(evaluation["problems"]) == 1
    assert evaluation["recall"] >= 0.8


def test_a_problem_is_reported_exactly_when_the_file_is_invalid():
    ((name, seed),) = starter("toml").seed.items()
    dice = random.Random(0)
    for _ in range(60):
        place = dice.randrange(len(seed))
        text = seed[:place] + dice.choice(["", '"', "[", "]", "=", "#", "'''", "."]) + seed[place + 1 :]
        try:
            is_valid = bool(tomllib.loads(text))
        except tomllib.TOMLDecodeError:
            is_valid = False
        assert ("problems" not in compare("toml", {name: seed}, {name: text})) == is_valid, text[place - 40 : place + 9]
