import pytest

from tests.domains.helpers import damage, score

HIVES = """CREATE TABLE `hives` (
  `id` int NOT NULL,
  `site` varchar(40) DEFAULT NULL,
  `frames` int DEFAULT '10',
  PRIMARY KEY (`id`),
  KEY `ix_site` (`site`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
"""
VISITS = "CREATE TABLE visits (hive int, note text);\n"
SEED = HIVES + VISITS


def changes(old, new):
    return damage("dbschema", "a.sql", SEED, SEED.replace(old, new))


def test_synonyms_table_order_and_where_a_key_is_written_are_free():
    hives = """create table hives (id INTEGER not null primary key, site VARCHAR(40), frames int default 10)
    character set utf8mb4 engine innodb; alter table hives add index ix_site (site);"""
    assert damage("dbschema", "a.sql", SEED, VISITS + hives) == []


def test_a_length_is_damage_that_the_score_does_not_weigh():
    assert changes("(40)", "(20)") == ["column hives.site: type varchar(40) -> varchar(20)"]
    assert score("dbschema", "a.sql", SEED, SEED.replace("(40)", "(20)")) == pytest.approx(1)


def test_a_renamed_table_is_one_fault():
    assert changes("`hives`", "`hive`") == ["table hives: name hives -> hive"]


def test_another_type_class_costs_a_fifth_of_a_column():
    assert score("dbschema", "a.sql", SEED, SEED.replace("note text", "note blob")) == pytest.approx(1 - 0.4 * 0.2 / 4)


def test_a_missing_semicolon_loses_no_table():
    assert changes("utf8mb4;", "utf8mb4") == ["syntax fault a semicolon is missing: invented"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a decimal(4,2) DEFAULT 0.00, b bool DEFAULT FALSE)", "(a decimal(4,2) DEFAULT '0', b bool DEFAULT 0)"),
        ("(a datetime DEFAULT NOW())", "(a datetime DEFAULT CURRENT_TIMESTAMP)"),
        ("(a int GENERATED ALWAYS AS (1))", "(a int AS (1))"),
        ("(a text, KEY (`a`(9) ASC))", "(a text, KEY (a(9)))"),
        ("(a int) COLLATION ENGINE=x MAX_ROWS=9", "(a int) MAX_ROWS 9 COLLATION ENGINE=x"),
    ],
)
def test_other_spellings_are_free(one, other):
    assert damage("dbschema", "a.sql", f"CREATE TABLE t {one};", f"CREATE TABLE t {other};") == []


def test_an_apostrophe_in_a_sentence_opens_no_string():
    seed = "CREATE TABLE t (a text DEFAULT '');"
    assert damage("dbschema", "a.sql", seed, f"Here's t:\n{seed}") == ["unread text Here's t:: invented"]
