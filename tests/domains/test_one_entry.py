"""One fault is one entry, and an entry names only what really changed."""

# ruff: noqa: E501

import json

import pytest

import docrelay
from tests.domains.helpers import damage

BOATS = [("Tern", "7.5", "oak"), ("Skua", "9.25", "larch"), ("Auk", "6.1", "pine"), ("Smew", "12.4", "elm")]


def table(header, rows):
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def features(header, rows):
    listed = [{"type": "Feature", "geometry": None, "properties": dict(zip(header, row, strict=True))} for row in rows]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def stars(header, rows):
    columns = "".join(f'<FIELD name="{name}" datatype="char"/>' for name in header)
    cells = "".join("<TR>" + "".join(f"<TD>{cell}</TD>" for cell in row) + "</TR>" for row in rows)
    return f"<TABLE>{columns}<DATA><TABLEDATA>{cells}</TABLEDATA></DATA></TABLE>"


def loop(header, rows):
    return "data_a\nloop_\n" + "".join(f"_boat_{name}\n" for name in header) + table((), rows).replace(",", " ")


def log(header, rows):
    fields = (zip(header, row, strict=True) for row in rows)
    return "".join("".join(f"<{name}:{len(cell)}>{cell}" for name, cell in row) + "<EOR>\n" for row in fields)


TABLES = pytest.mark.parametrize(
    ("domain", "name", "write"),
    [
        ("spreadsheet", "a.csv", table),
        ("transit", "boats.txt", table),
        ("geodata", "a.geojson", features),
        ("starcatalog", "a.vot", stars),
        ("crystal", "a.cif", loop),
        ("hamradio", "a.adi", log),
    ],
)
HEADER = ("boat", "length", "timber")


@TABLES
def test_a_lost_or_new_column_is_one_entry_that_harms_every_row(domain, name, write):
    whole, narrow = {name: write(HEADER, BOATS)}, {name: write(HEADER[::2], [row[::2] for row in BOATS])}
    for seed, candidate in ((whole, narrow), (narrow, whole)):
        evaluation = docrelay.compare(domain, seed, candidate)
        assert [entry["key"] for entry in evaluation["damage"]] == ["length"]
        assert sum(evaluation["damage_counts"].values()) == 1
        assert evaluation["fidelity"] < 0.5


@TABLES
def test_a_renamed_column_is_one_entry(domain, name, write):
    (line,) = damage(domain, name, write(HEADER, BOATS), write(("boat", "length", "wood"), BOATS))
    assert "timber" in line
    assert "wood" in line


def test_other_damage_is_listed_beside_a_lost_and_a_renamed_column():
    rows = [(boat, timber.replace("elm", "ash")) for boat, _, timber in BOATS]
    assert damage("spreadsheet", "a.csv", table(HEADER, BOATS), table(("boat", "wood"), rows)) == [
        "column timber: name timber -> wood",
        "column length: lost",
        "row Smew, 12.4: timber elm -> ash",
    ]


def test_a_column_has_one_decimal_style():
    seed = "item;cost\nmast;2.310,75\nsail;4.500\n"
    assert damage("spreadsheet", "a.csv", seed, seed.replace("4.500", "4500")) == []
    assert damage("spreadsheet", "a.csv", seed, seed.replace("4.500", "4,5")) == ["row sail, 4500: cost 4500 -> 4.5"]
    assert len(damage("spreadsheet", "a.csv", seed, seed.replace("2.310,75", "2310.75"))) == 1
    assert len(damage("spreadsheet", "a.csv", seed, seed.replace("mast;2.310,75\n", ""))) == 1


def test_columns_may_differ_in_decimal_style():
    seed = "cost;weight\n2.310,75;0.25\n4.500;4.500\n"
    assert damage("spreadsheet", "a.csv", seed, seed.replace("4.500;4.500", "4500;4.5")) == []


def test_a_commodity_has_one_decimal_style():
    seed = "2023/01/02 Yard\n    A:Mast  2.310,75 EUR\n    A:Sail  4.500 EUR\n    A:Bank\n"
    assert damage("accounting", "a.ledger", seed, seed.replace("4.500", "4500")) == []
    assert len(damage("accounting", "a.ledger", seed, seed.replace("4.500", "4,5"))) == 1


@pytest.mark.parametrize(
    ("domain", "name", "seed", "old", "new", "lines"),
    [
        ("chess", "a.pgn", "1. d4 d5 2. Nf3 Nf6 3. Nbd2 e6 *", "2. Nf3 Nf6 ", "", ["ply 2. Nf3: lost (in the main line)", "ply 2... Nf6: lost (in the main line)"]),
        ("transit", "fare_attributes.txt", "fare_id,price\nA,2.70\n", "price", "prise", ["syntax fault column price of fare_attributes is headed prise: invented"]),
        ("starcatalog", "a.vot", stars(["z"], [["2.70"]]).replace("char", "float"), "float", "flot", ["column z: @datatype float -> flot"]),
        ("weaving", "a.wif", "[WEFT]\nSpacing=2.70\nThreads=8\n", "WEFT", "WEFF", ["syntax fault [WEFT] is headed [WEFF]: invented"]),
        ("dbschema", "a.sql", "CREATE TABLE t (a float DEFAULT 2.70);\nINSERT INTO t VALUES (1.50);", "float", "flot", ["column t.a: type float -> flot"]),
        ("text", "a.md", "1. Rig\n2. Sail\n3. Moor\n", "2. Sail\n", "", ["block Sail: lost (kind item, text Sail, within numbers)"]),
        ("json", "a.yaml", "off: 1\ntrue: 2\n", "1\ntrue: 2", "3\ntrue: 4", ["value .true: value 2 -> 4", "value .off: value 1 -> 3"]),
        ("graphviz", "a.dot", 'digraph { pump [label="Bilge pump", width=2] }', "pump [", "pomp [width=3] pomp [height=1,", ["node pump: name pump -> pomp", "node pump: height (none) -> 1"]),
    ],
)  # fmt: skip
def test_entries_name_what_changed_and_nothing_else(domain, name, seed, old, new, lines):
    assert sorted(damage(domain, name, seed, seed.replace(old, new))) == sorted(lines)


def test_a_zone_that_loses_its_name_keeps_its_records():
    soa = "quay.example. IN SOA ns hm 1 2 3 4 5\n"
    seed = f"$TTL 60\n{soa}www IN CNAME web.quay.example.\nftp.quay.example. IN A 192.0.2.1\n"
    assert [line.partition(":")[0] for line in damage("dns", "a.zone", seed, seed.replace(soa, ""))] == [
        "record @ SOA",
        "zone name",
    ]


@pytest.mark.parametrize(
    ("domain", "name", "seed"),
    [
        ("json", "a.json", "[\n  1,\n{}  2,\n  3\n]\n"),
        ("json", "a.json", '{\n  "a": 1\n{}}\n'),
        ("python", "a.py", "def f():\n    a = 1\n{}    return a\n"),
    ],
)
def test_a_stray_sentence_is_one_fault(domain, name, seed):
    stray = "    Here it goes on, as you asked\n"
    assert 1 <= len(damage(domain, name, seed.replace("{}", ""), seed.replace("{}", stray))) <= 2
