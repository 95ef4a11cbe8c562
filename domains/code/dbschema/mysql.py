"""MySQL scripts, read into tables without running them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from docrelay.scoring import Document, number, plain_number, squeeze
from domains.code.dbschema.reserved import check_names
from domains.readers.braces import (
    BLOCK_COMMENT,
    Syntax,
    Token,
    Tokens,
    cut,
    quoted,
    read_braces,
    spell,
    split,
    text_at,
    written,
)

_WORD = r"[\w$@]+(?:'(?:s|t|d|m|ll|re|ve)(?= ))?"  # An apostrophe in a stray sentence opens no string.
_VERSIONED = "/*!"  # It looks like a comment, but MySQL runs it.
_SYNTAX = Syntax(
    comment=rf"--(?!\S).*|---.*|#.*|(?!/\*!){BLOCK_COMMENT}",
    token=BLOCK_COMMENT
    + rf"""|\d+\.\d+|{_WORD}|`[^`\n]*+`|(?:{quoted("'", lines=True)})++|(?:{quoted(lines=True)})++|[<>!:]=|<>""",
    unclosed=r"""['"](?:(?!,$|;$).)*""",
    outermost=r"^(?i:create|drop)(?= +(?i:table)\b)",
    stop=";",
)
_VERB = re.compile(
    r"alter|analyze|begin|call|commit|create|delete|delimiter|drop|flush|grant|insert|lock|rename|replace|revoke|select"
    r"|set|start|truncate|unlock|update|use"
)
_CREATE_TABLE = re.compile(r"create (temporary )?table (if not exists )?")
_CREATE_INDEX = re.compile(r"create (?:unique |fulltext |spatial )?index ")
_KEYS = {"constraint", "primary", "unique", "key", "index", "fulltext", "spatial", "foreign", "check"}
_CLAUSES = {"not", "null", "default", "auto_increment", "comment", "collate", "charset", "character", "on", "as"}
_CLAUSES |= {"primary", "unique", "references", "check", "generated"}
_SYNONYMS = {"integer": "int", "numeric": "decimal", "bool": "tinyint(1)", "boolean": "tinyint(1)", "index": "key"}
_SYNONYMS |= {"true": "1", "false": "0"}
_OPTION = re.compile(
    r"engine|charset|collate|collation|comment|auto_increment|avg_row_length|checksum|compression|connection"
    r"|delay_key_write|encryption|insert_method|key_block_size|m(?:ax|in)_rows|pack_keys|row_format|stats_\w+"
    r"|tablespace|partition"
)
_NUMERIC = re.compile(r"(?:tiny|small|medium|big)?int|decimal|float|double|real")
_NOW = re.compile(r"(?:now|current_timestamp)(?:\(\)|(?=\())")


class Column(NamedTuple):
    name: str
    fields: dict[str, str]
    has_default: bool
    line: int
    file: str | None


class Key(NamedTuple):
    kind: str
    name: str
    columns: tuple[str, ...]
    definition: str
    line: int
    file: str | None
    separate: bool = False


@dataclass
class Table:
    name: str
    line: int
    file: str | None
    options: dict[str, str]
    columns: list[Column] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)


class Script:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.tables: list[Table] = []
        self.standing: dict[str, Table] = {}
        self.drops: dict[str, tuple[str, int, str | None]] = {}  # Those that wait for a table of their name.

    def read(self, text: str) -> None:
        self.checks_keys = "foreign_key_checks" not in text.lower()
        self.awaited: set[str] = set()  # Tables that a foreign key in this file has named before they exist.
        for part in split(read_braces(text, _SYNTAX, self.document), ";"):
            runs = _statements(part)
            for run in runs:
                is_code = _VERB.fullmatch(run[0].text.lower()) or run[0].text.startswith(_VERSIONED)
                if not is_code and not self.tables:
                    self.document.unread(written(run), run[0].line)
                    continue
                if run is not runs[-1] and _start(run).startswith(("create table", "drop table")):
                    self.document.problem("a semicolon is missing", run[-1].last_line)
                if not self.apply(run):
                    self.document.add("statement", "", {"text": _code(run)}, run[0].line)

    def apply(self, run: list[Token]) -> bool:
        """Whether the statement is one that is understood."""
        start, words = _start(run), [token.text.lower() for token in run]
        bracket = words.index("(") if "(" in words else 0
        if (found := _CREATE_TABLE.match(start)) and bracket > found[0].count(" "):
            table = Table(
                _name(run[found[0].count(" ") : bracket]), run[0].line, self.document.file, _options(run[bracket + 1 :])
            )
            table.options["created"] = "".join(filter(None, found.groups())).strip()
            check_names(run[found[0].count(" ") : bracket][:1], self.document)
            self.create(table, run[bracket].inside)
        elif start.startswith("drop table ") and "," not in words:
            size = 4 if start.startswith("drop table if exists ") else 2
            name = _name(run[size:])
            if name in self.drops or name.lower() in self.standing:
                self.standing.pop(name.lower(), None)
                return False
            self.drops[name] = " ".join(words[:size]), run[0].line, self.document.file
        elif _CREATE_INDEX.match(start) and "on" in words[:bracket]:
            if not (owner := self.standing.get(_name(run[words.index("on") + 1 : bracket]).lower())):
                return False
            owner.keys.append(
                _key(run[1 : words.index("on")] + run[bracket:], self.document.file)._replace(separate=True)
            )
        elif start.startswith("alter table ") and (owner := self.standing.get(_name(run[2:3]).lower())):
            return self.alter(owner, split(run[3:], ","))
        elif start.startswith("insert into ") and "values" in words:
            return self.insert(run[2 : words.index("values")], split(run[words.index("values") + 1 :], ","))
        else:
            return False
        return True

    def create(self, table: Table, body: Tokens) -> None:
        table.options["preceded by"] = self.drops.pop(table.name, ("", 0, None))[0]
        self.tables.append(table)
        if table.name.lower() in self.awaited:
            self.document.problem(f"table {table.name[:80]} is created after a foreign key to it", table.line)
        self.standing[table.name.lower()] = table
        for item in split(body, ","):
            if item:
                check_names(_names_in(item), self.document)
                _define(table, item, self.document.file)
            else:
                self.document.problem(f"a comma too many in table {table.name[:80]}", table.line)
        if self.checks_keys:
            targets = (name for key in table.keys for name in re.findall(r" references (\w+)", key.definition))
            self.awaited.update(name for name in targets if name not in self.standing)

    def alter(self, table: Table, actions: list[list[Token]]) -> bool:
        """Adding a key or a last column is another way to write the table. Other changes stay statements."""
        for action in actions:
            placed = any(token.text.lower() in ("first", "after") for token in action)
            if len(action) < 3 or action[0].text.lower() != "add" or placed:
                return False
        for action in actions:
            _define(table, action[2:] if action[1].text.lower() == "column" else action[1:], self.document.file)
        return True

    def insert(self, target: Tokens, rows: list[list[Token]]) -> bool:
        if any(len(row) != 1 for row in rows):
            return False
        into = _code(target)
        listed = target[-1].inside if target else ()
        check_names(listed, self.document)
        table = self.standing.get(_name([token for token in target if token.text != "("]).lower())
        columns = table.columns if table else []
        types = {column.name.lower(): column.fields.get("type", "") for column in columns}
        names = [_name(name).lower() for name in split(listed, ",")] if listed else list(types)
        numeric = {place for place, name in enumerate(names) if _NUMERIC.match(types.get(name, ""))}
        counters = {column.name.lower() for column in columns if "auto_increment" in column.fields}
        kind = "numbered row" if counters - set(names) else "row"
        for (row,) in rows:
            self.document.add(kind, into, {"values": _values(row, numeric)}, row.line, data=written([row]))
        return True


def _values(row: Token, numeric: set[int]) -> str:
    """`4.50` is `4.5` only in a column of numbers."""
    if row.text != "(":
        return _code([row])
    values = enumerate(map(_code, split(row.inside, ",")))
    spelled = (plain_number(value.replace("- ", "-")) if place in numeric else value for place, value in values)
    return f"({', '.join(spelled)})"


def _names_in(item: Tokens) -> Tokens:
    """The name of a column, or those of the columns that a key lists."""
    if item[0].text.lower() not in _KEYS:
        return item[:1]
    if any(token.text.lower() == "check" for token in item):
        return []
    return [part[0] for token in item for part in split(token.inside, ",") if part]


def _statements(tokens: Tokens) -> list[list[Token]]:
    def begins(run: list[Token], place: int) -> bool:
        word, following = tokens[place].text.lower(), text_at(tokens, place + 1).lower()
        if tokens[place].line == run[-1].last_line:
            return False
        if word in ("create", "drop", "alter") and following == "table":
            return True
        return word in ("create", "insert", "set") and _start(run).startswith(("create table", "drop table"))

    return cut(tokens, begins)


def _start(run: Tokens) -> str:
    return " ".join(token.text.lower() for token in run[:7])


def _name(tokens: Tokens) -> str:
    return "".join(written([token]).strip('`"') for token in tokens)


def _word(token: Token) -> str | None:
    text = token.text
    if text[0] in "'\"":
        return "'" + text[1:-1].replace(text[0] * 2, text[0]).replace("\\" + text[0], text[0]).replace("'", "''") + "'"
    if text.startswith(_VERSIONED):
        return squeeze(text)
    if text[0] == "`":
        return text[1:-1].lower() or text
    if text == "(" and len(token.inside) == 1 and token.inside[0].text == "(":
        return _code(token.inside)
    return None if text in "([{" else _SYNONYMS.get(text.lower(), text.lower())


def _code(tokens: Tokens) -> str:
    """One spelling: no backquotes, and lower case outside strings."""
    return spell(tokens, _word)


def _options(tokens: Tokens) -> dict[str, str]:
    """Table options by name. The equals signs, the commas and `DEFAULT` are optional."""
    text = [_code([token]) for token in tokens if token.text not in ("=", ",")]
    options: dict[str, list[str]] = defaultdict(list)
    name = "other options"
    for before, word in pairwise(["", *text]):
        word = "charset" if (before, word) == ("character", "set") else word
        if _OPTION.fullmatch(word) and word not in options:
            name = word
            options[name] = []
        elif word not in ("default", "character"):
            options[name].append(word)
    return {name: " ".join(words) or "yes" for name, words in options.items()}


def _define(table: Table, item: list[Token], file: str | None) -> None:
    if item[0].text.lower() in _KEYS:
        table.keys.append(_key(item, file))
        return
    name, line = _name(item[:1]), item[0].line
    fields: dict[str, str] = {}
    has_default = False
    for n, run in enumerate(_clauses(item[1:])):
        word, text = run[0].text.lower(), _code(run)
        has_default |= word == "default"
        if text in ("primary key", "unique", "unique key"):
            table.keys.append(Key(word, "", (name.lower(),), f"({name.lower()})", line, file))
        elif text not in ("null", "default null"):  # A column is that unless it says otherwise.
            clause, value = ("type", text) if n == 0 else _clause(run, fields.get("type", ""))
            fields[clause if clause not in fields else f"{clause} {n}"] = value
    table.columns.append(Column(name, fields, has_default, line, file))


def _clauses(tokens: Tokens) -> list[list[Token]]:
    def begins(run: list[Token], place: int) -> bool:
        word, before = tokens[place].text.lower(), run[-1].text.lower()
        return word in _CLAUSES and before not in ("not", "default", "set", "always", "collate")

    return cut(tokens, begins)


def _clause(run: Tokens, column_type: str) -> tuple[str, str]:
    if run[0].text.lower() == "generated" and text_at(run, 2).lower() == "as":
        run = run[2:]
    size = 2 if run[0].text.lower() in ("not", "on", "character") else 1
    name, value = _code(run[:size]).replace("character set", "charset"), _code(run[size:])
    if name in ("default", "on update") and (now := _NOW.match(value)):
        value = "current_timestamp" + value[now.end() :]
    elif name == "default" and number(bare := value.strip("'").replace("- ", "-")) is not None:
        value = plain_number(bare) if _NUMERIC.match(column_type) else bare
    return name, value or "yes"


def _key(item: list[Token], file: str | None) -> Key:
    line, name = item[0].line, ""
    if item[0].text.lower() == "constraint" and len(item) > 2:
        name, item = ("", item[1:]) if item[1].text.lower() in _KEYS else (_code(item[1:2]), item[2:])
    kind, rest = _code(item[:1]), item[1 + (text_at(item, 1).lower() in ("key", "index")) :]
    misspelt = kind in ("primary", "foreign") and text_at(item, 1).lower() != "key"
    if rest and rest[0].text.lower() not in ("(", "using") and not misspelt:
        name, rest = f"{name} {_code(rest[:1])}".strip(), rest[1:]
    inside = next((token.inside for token in rest if token.text == "("), ())
    columns = tuple(_name(part[:1]).lower() for part in split(inside, ","))
    target, *actions = _code(rest).split(" on ")
    definition = " on ".join([re.sub(r" asc(?=[,)])", "", target), *sorted(actions)])
    return Key(kind, name, columns, definition, line, file)
