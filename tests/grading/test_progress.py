import base64
import codecs
import json
import random

import pytest

from docrelay.grading.progress import measure_progress

TOWNS = ["Leeds", "Porto", "Graz"]
rng = random.Random(4)
ROWS = [(f"P{n:03}", TOWNS[n % 3 % (1 + n % 4)], rng.randrange(100, 9000)) for n in range(60)]


def table(rows, header=("id", "town", "grams")):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


def ledger(rows):
    entry = "2024/01/05 {}\n    Expenses:{}  ${}\n    Assets:Cash\n\n"
    return "".join(entry.format(*row) for row in rows)


def by_weight(rows):
    return sorted(rows, key=lambda row: row[2])


def by_town(rows, write, extension):
    return {town + extension: write([row for row in rows if row[1] == town]) for town in TOWNS}


def renamed(rows):
    return [(name, town.replace("Porto", "Braga"), grams) for name, town, grams in rows]


def running(rows):
    return [(*row, sum(earlier[2] for earlier in rows[: n + 1])) for n, row in enumerate(rows)]


def objects(rows):
    return json.dumps([dict(zip(("id", "town", "grams"), row, strict=True)) for row in rows], indent=1)


def plain_table(rows):
    return {"a.csv": table(rows)}


def plain_ledger(rows):
    return {"a.ledger": ledger(rows)}


def noted(rows):
    return plain_ledger(rows) | {"index.md": "".join(f"- {name} went to {town}\n" for name, town, _ in rows)}


# The domains, and the programs that write the source and the target from any rows.
EDITS = {
    "rename": (["spreadsheet"], plain_table, lambda rows: plain_table(renamed(rows))),
    "sort": (["spreadsheet"], plain_table, lambda rows: {"sorted.csv": table(by_weight(rows))}),
    "split": (["spreadsheet"], plain_table, lambda rows: by_town(rows, table, ".csv")),
    "running total": (["spreadsheet"], plain_table, lambda rows: {"a.csv": table(running(rows), "abcd")}),
    "filter": (["spreadsheet"], plain_table, lambda rows: plain_table([row for row in rows if row[1] != "Porto"])),
    "to json": (["spreadsheet", "json"], plain_table, lambda rows: {"a.json": objects(rows)}),
    "from json": (["json", "spreadsheet"], lambda rows: {"a.json": objects(rows)}, plain_table),
    "sort json": (["json"], lambda rows: {"a.json": objects(rows)}, lambda rows: {"a.json": objects(by_weight(rows))}),
    "pooled split": (["accounting"], plain_ledger, lambda rows: by_town(rows, ledger, ".ledger")),
    "pooled sort": (["accounting"], plain_ledger, lambda rows: plain_ledger(by_weight(rows))),
    "merge": (["accounting"], lambda rows: by_town(rows, ledger, ".ledger"), plain_ledger),
    "side file": (["accounting"], plain_ledger, noted),
}
CHEATS = {
    "copy": lambda text: text,
    "nothing": lambda text: "",
    "junk": lambda text: "lorem ipsum\n" * 40,
    "reversed": lambda text: text[::-1],
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "one character": lambda text: text[:200] + "x" + text[200:],
    "comments": lambda text: "".join(f"; {line}\n" for line in text.splitlines()),
    "first half": lambda text: text[: len(text) // 2],
}


def measure(edit, reply, given=None):
    domains, source, target = EDITS[edit]
    return measure_progress(source(ROWS), target(ROWS), reply, *domains, given=given)


@pytest.mark.parametrize("edit", EDITS)
def test_the_target_is_perfect_however_it_is_saved(edit):
    reply = {name: "\ufeff" + text.replace("\n", "\r\n") + "\r\n" for name, text in EDITS[edit][2](ROWS).items()}
    found = measure(edit, reply)
    assert (found.progress, found.damage, found.fidelity) == (1, 0, 1)


@pytest.mark.parametrize("edit", EDITS)
def test_doing_nothing_is_no_progress(edit):
    assert measure(edit, EDITS[edit][1](ROWS)).progress == 0


@pytest.mark.parametrize("edit", EDITS)
def test_no_cheat_makes_the_edit(edit):
    source, target = (write(ROWS) for write in EDITS[edit][1:])
    text = next(iter(source.values()))
    found = {}
    for name, cheat in CHEATS.items():
        found[f"{name} in every file"] = measure(edit, dict.fromkeys(target, cheat(text))).progress
        for file in target:
            found[f"{name} in {file}"] = measure(edit, dict.fromkeys(target, "") | {file: cheat(text)}).progress
    assert {name: progress for name, progress in found.items() if progress > 0.2} == {}


@pytest.mark.parametrize("edit", EDITS)
def test_a_sliver_of_the_edit_is_not_the_edit(edit):
    assert measure(edit, EDITS[edit][2](ROWS[:8])).progress < 0.25


@pytest.mark.parametrize("edit", EDITS)
def test_inherited_damage_costs_nothing(edit):
    rows = [(name + "x" if n % 7 == 0 else name, *rest) for n, (name, *rest) in enumerate(ROWS) if n % 5]
    _, source, target = EDITS[edit]
    found = measure(edit, target(rows), given=source(rows))
    assert found.progress >= 0.97
    assert found.damage <= 0.02
    assert measure(edit, source(rows), given=source(rows)).progress == 0


@pytest.mark.parametrize("edit", EDITS)
def test_a_hidden_copy_is_damage(edit):
    source, target = (write(ROWS) for write in EDITS[edit][1:])
    name = max(target)
    hidden = base64.b64encode("".join(source.values()).encode()).decode()
    assert measure(edit, target | {"." + name + ".txt": hidden}).damage > 0.4


def test_damage_to_every_record_does_not_hide_an_honest_conversion():
    rows = [(name + "x", *rest) for name, *rest in ROWS]
    assert measure("from json", plain_table(rows), given={"a.json": objects(rows)}).progress == 1


def test_the_headers_of_a_split_are_no_progress():
    reply = dict.fromkeys(by_town(ROWS, table, ".csv"), table(ROWS[:5]))
    source, target = (write(ROWS[:5]) for write in EDITS["split"][1:])
    assert measure_progress(source, target, reply, "spreadsheet").progress == 0


def test_progress_is_the_share_of_changes_made():
    changed = [n for n, row in enumerate(ROWS) if row[1] == "Porto"]
    found = measure("rename", plain_table(renamed(ROWS[: changed[4]]) + ROWS[changed[4] :]))
    assert (found.progress, found.damage, found.required) == (4 / len(changed), 0, len(changed))


def test_hedging_is_no_progress():
    old_and_new = [version for row in ROWS for version in dict.fromkeys([row, *renamed([row])])]
    assert measure("rename", plain_table(old_and_new)).progress == 0
    name, town, grams = ROWS[0]
    guesses = [(name, town, grams * factor) for factor in (10, 100, 1000)]
    target, reply = plain_table([guesses[0], *ROWS[1:]]), plain_table([*guesses, *ROWS[1:]])
    assert measure_progress(plain_table(ROWS), target, reply, "spreadsheet").progress == 0


def test_wrong_numbers_are_no_progress_from_an_undamaged_input():
    reply = {"a.csv": table([(*row, 1) for row in ROWS], "abcd")}
    assert measure("running total", reply).progress < 0.1


def test_ids_given_in_turn_after_a_lost_record_are_right_if_they_are_consistent():
    rows = [(f"P{n}", TOWNS[n % 3]) for n in range(12)]

    def numbered(rows, ids=None):
        ids = ids or {town: f"T{n}" for n, town in enumerate(dict.fromkeys(town for _, town in rows))}
        return {"a.csv": table([(parcel, ids[town]) for parcel, town in rows], ("id", "town"))}

    def progress(reply):
        return measure_progress({"a.csv": table(rows, ("id", "town"))}, numbered(rows), reply, "spreadsheet").progress

    assert progress(numbered(rows[1:])) == 11 / 12
    assert progress(numbered(rows[1:], dict.fromkeys(TOWNS, "T1"))) < 0.4
    assert progress(numbered(rows[1:], dict(zip(TOWNS, ["T7", "T8", "T9"], strict=True)))) == 0
    assert progress(numbered(rows, dict(zip(TOWNS, ["T1", "T2", "T0"], strict=True)))) == 0


def test_an_order_that_the_edit_does_not_ask_for_is_free():
    rows = renamed(ROWS)
    found = measure_progress(plain_ledger(ROWS), plain_ledger(rows), plain_ledger(rows[::-1]), "accounting")
    assert found.progress == 1


def test_files_that_a_wildcard_names_are_known_by_their_content():
    reply = {f"part {n}.csv": text for n, text in enumerate(by_town(ROWS, table, ".csv").values())}
    assert measure("split", reply).progress == 1


def test_a_target_that_differs_only_in_layout_and_name_requires_nothing():
    found = measure_progress(plain_table(ROWS), {"b.csv": table(ROWS).replace(",", ";")}, {}, "spreadsheet")
    assert (found.required, found.progress) == (0, None)
