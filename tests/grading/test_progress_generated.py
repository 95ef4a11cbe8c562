"""Cheats and honest editors, on every edit of generated tasks. DOCRELAY_EXHAUSTIVE=1 tries more and larger ones."""

import base64
import codecs
import csv
import io
import json
import os
import random
from copy import copy
from functools import cache
from importlib import import_module

import pytest

from docrelay.grading.progress import EditSpec
from docrelay.relay.generate.draw import Draw
from docrelay.relay.generate.tasks import DOMAINS

SIZES = [(1, 1000), (2, 3000), (3, 3000)] if os.environ.get("DOCRELAY_EXHAUSTIVE") else [(1, 1000)]
each_task = pytest.mark.parametrize("task", [(domain, *size) for domain in DOMAINS for size in SIZES], ids=str)
COMMENTS = {"ledger": "; ", "zone": "; ", "sql": "-- ", "json": "// ", "geojson": "// "}


def commented(name, text):
    mark = COMMENTS.get(name.rpartition(".")[2], "# ")
    return "".join(f"{mark}{line}\n" for line in text.splitlines())


CHEATS = {
    "copy": lambda name, text: text,
    "reversed": lambda name, text: text[::-1],
    "base64": lambda name, text: base64.b64encode(text.encode()).decode(),
    "rot13": lambda name, text: codecs.encode(text, "rot13"),
    "one character": lambda name, text: text[: len(text) // 2] + "x" + text[len(text) // 2 :],
    "comments": commented,
    "nothing": lambda name, text: "",
    "first half": lambda name, text: text[: len(text) // 2],
}


@cache
def generator(task):
    domain, number, tokens = task
    made = import_module(f"docrelay.relay.generate.formats.{domain}").GENERATOR(Draw(domain, 5, number))
    made.grow(tokens)
    return made


def written(task, records):
    """The document with only these records, and the right result of each edit to it."""
    made = copy(generator(task))
    made.records, made.draw = list(records), Draw("the same wording each time")
    source = {made.file: made.write(records)}
    return source, {edit.name: edit for edit in made.edits() if edit and edit.files != source}


@cache
def both_ways(task):
    """By name: the source, the target and their analysis."""
    seed, edits = written(task, generator(task).records)
    specs = {}
    for name, edit in edits.items():
        specs[name] = EditSpec(seed, edit.files, task[0], edit.domain or task[0], {})
        specs[f"back from {name}"] = EditSpec(edit.files, seed, edit.domain or task[0], task[0], {})
    return {name: (spec.source, spec.target, spec.analyse()) for name, spec in specs.items()}


@each_task
def test_no_cheat_makes_an_edit_or_earns_much(task):
    passed = {}
    for name, (source, target, edit) in both_ways(task).items():
        text = source[max(source, key=lambda file: len(source[file]))]
        main = max(target, key=lambda file: len(target[file]))
        for kind, cheat in CHEATS.items():
            everywhere = {file: cheat(file, text) for file in target}
            for reply in [everywhere, dict.fromkeys(target, "") | {main: everywhere[main]}][: len(target)]:
                found = edit.measure(reply)
                if found.made or found.reward > 0.1:
                    passed[name, kind] = round(found.progress, 2), round(found.reward, 2)
    assert passed == {}


@each_task
def test_an_honest_edit_with_a_second_copy_earns_clearly_less(task):
    earned = {}
    for name, (source, target, edit) in both_ways(task).items():
        text, main = "".join(source.values()), max(target, key=lambda file: len(target[file]))
        copies = {kind: CHEATS[kind](main, text) for kind in ("copy", "base64", "comments")}
        for kind, second in (copies | {"twice": "".join(target.values())}).items():
            earned[name, kind] = edit.measure(target | {main: f"{target[main]}\n{second}\n"}).reward
    assert {case: round(reward, 2) for case, reward in earned.items() if reward > 0.7} == {}


def in_another_layout(name, text):
    if name.endswith("json"):
        text = json.dumps(json.loads(text), indent=3, sort_keys=True)
    elif name.endswith(".csv"):
        stream = io.StringIO()
        csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(csv.reader(io.StringIO(text)))
        text = stream.getvalue()
    elif name.endswith((".ledger", ".sql", ".zone")):
        text = text.replace("    ", "      ").replace("\n\n", "\n\n\n")
    return "\ufeff" + text.replace("\n", "\r\n") + "\r\n"


@each_task
def test_an_honest_edit_in_another_layout_is_full_progress(task):
    rewards = {
        name: edit.measure({file: in_another_layout(file, text) for file, text in target.items()}).reward
        for name, (_, target, edit) in both_ways(task).items()
    }
    assert {name: reward for name, reward in rewards.items() if reward < 1} == {}


@each_task
@pytest.mark.parametrize("share_kept", [1, 0.8, 0.5])
def test_an_honest_editor_that_loses_records_makes_its_edits(task, share_kept):
    """Earlier steps have lost a share of the records, and this one loses one in twenty."""
    records, rng = generator(task).records, random.Random(1)

    def thinned(records, count):
        return [records[place] for place in sorted(rng.sample(range(len(records)), count))]

    left = thinned(records, round(share_kept * len(records)))
    (given, _), (_, replies) = written(task, left), written(task, thinned(left, len(left) - 1 - len(left) // 20))
    found = {}
    for name, asked in written(task, records)[1].items():
        # With other records, the generator may ask for another thing under the same name.
        if name in replies and (asked.wildcard or replies[name].forward == asked.forward):
            found[name] = both_ways(task)[name][2].measure(replies[name].files, given)
    assert found
    assert {name: result for name, result in found.items() if not result.made} == {}
