"""A static reader of GNU make's syntax. It runs nothing, and reads both branches of a conditional."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, numbered, squeeze
from domains.readers.lines import logical_lines, squeeze_unquoted

_BRACKET = re.compile(r"\$\$|\\[#:]|\$?[({]|[)}]")
_MODIFIERS = r"(?:(?:export|override|private|unexport) (?![:+?!]*=))*+"
_ASSIGNMENT = re.compile(rf"({_MODIFIERS})([^\s:=;]+?) ?(:{{0,3}}=|[+?!]=) ?")
_DEFINE = re.compile(rf"({_MODIFIERS})define ([^\s:=+?!]+) ?(\S*)")
_CONDITIONAL = re.compile(r"(ifn?eq|ifn?def|else|endif)(?![^ (])(?! [:+?!]*=) ?(.*)")
_DIRECTIVE = re.compile(r"(-?include|sinclude|export|unexport|vpath|undefine|override|-?load)(?: (.*)|$)")
_JOINED = re.compile(r"\$[({](\w++)[)}](?=[\w/.-])")
_RULE = re.compile(r"([^:=;]+)(::?)")
_NO_COMMAND = re.compile(r"\S+ [:+?!]*=|[^\s:@\"'-][^:\"'=]*:(?: |$)")
# A condition is repeated on every rule it guards, and stands in full in its own record.
_CONDITION_WIDTH = 200


@dataclass
class Rule:
    line: int
    targets: str
    colon: str
    condition: str
    prerequisites: list[str] = field(default_factory=list)
    order_only: list[str] = field(default_factory=list)
    recipe: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    file: str | None = None


def references(text: str) -> tuple[str, str]:
    """The text with `${X}` spelt `$(X)`, and a copy of equal length with references and escapes blanked out."""
    if "$" not in text and "\\" not in text:
        return text, text
    spelt, masked = list(text), list(text)
    opened: list[re.Match[str]] = []
    for found in _BRACKET.finditer(text):
        if found[0] in ("$(", "${") or (opened and found[0] == opened[-1][0][-1]):
            opened.append(found)
        elif opened and opened[-1][0][-1] + found[0] in ("()", "{}"):
            opener = opened.pop()
            if opener[0] == "${":
                spelt[opener.end() - 1], spelt[found.start()] = "()"
            if not opened:
                masked[opener.start() : found.end()] = "_" * (found.end() - opener.start())
        elif found[0][0] == "\\":
            masked[found.end() - 1] = "_"
    return "".join(spelt), "".join(masked)


class Reader:
    """Adds definitions and comments to the document, and collects the rules."""

    def __init__(self, text: str, document: Document) -> None:
        self.document = document
        self.lines = logical_lines(numbered(text), glue=" ")
        self.rules: dict[object, Rule] = {}
        self.rule: Rule | None = None
        self.conditions: list[str] = []
        self.prefix = "\t"
        self.joined = set(_JOINED.findall(text))

    @property
    def condition(self) -> str:
        return self.conditions[-1] if self.conditions else ""

    def read(self) -> list[Rule]:
        for line, content in self.lines:
            if self.rule and content.startswith(self.prefix):
                self.command(self.rule, content[1:])
            elif self.rule and content.startswith(" ") and self.is_command(squeeze(content)):
                self.document.problem("a recipe is indented with spaces", line)
                self.command(self.rule, content)
            else:
                self.statement(line, *references(squeeze_unquoted(content)))
                self.note_trailing_space(line, content)
        if self.conditions:
            self.document.problem("an endif is missing")
            for rule in self.rules.values():  # That is one fault, and not one in every rule below it.
                rule.condition = rule.condition.removeprefix(self.conditions[0]).strip()
        return list(self.rules.values())

    def note_trailing_space(self, line: int, content: str) -> None:
        """It is part of a value, which shows where more text follows the variable, as in `$(PREFIX)/bin`."""
        for record in self.document["definition"][-1:]:
            is_spaced = record.line == line and content.partition("#")[0][-1:].isspace()
            if is_spaced and record["value"] and record.key in self.joined:
                record.fields["trailing space"] = "yes"

    def is_command(self, text: str) -> bool:
        if not text or text.startswith(("#", "$(error", "$(warning", "$(info")):
            return False
        if self.conditions and _ASSIGNMENT.match(text):
            return False
        return not any(form.match(text) for form in (_NO_COMMAND, _CONDITIONAL, _DIRECTIVE, _DEFINE))

    def command(self, rule: Rule, text: str) -> None:
        if text := references(squeeze_unquoted(text))[0]:
            rule.recipe.append(text if self.condition == rule.condition else f"[{self.condition}] {text}")

    def statement(self, line: int, whole: str, masked: str) -> None:
        masked, mark, _ = masked.partition("#")
        comment = squeeze(whole[len(masked) :].lstrip("#")) if mark else ""
        masked = masked.rstrip()
        text = whole[: len(masked)]
        if found := _CONDITIONAL.match(text):
            self.conditional(line, found[1], found[2], comment)
            return
        if not text:
            self.document.comment(comment, line)
            return
        self.rule = None
        if found := _DEFINE.fullmatch(text):
            body = " ⏎ ".join(self.definition(line))
            self.assign(line, found[2], f"define {found[3] or '='}", body, found[1], comment)
        elif _ASSIGNMENT.match(masked):
            self.assignment(line, text, masked, comment)
        elif not _DIRECTIVE.match(text) and (found := _RULE.match(masked)):
            self.add_rule(line, found, whole, comment)
        elif (found := _DIRECTIVE.match(text)) or (text[0] == "$" and not masked.strip("_ ")):
            name, arguments = found.groups() if found else ("call", text)
            self.document.add("definition", name, {"arguments": arguments, "comment": comment}, line)
        else:
            self.document.unread(whole, line)

    def conditional(self, line: int, word: str, test: str, comment: str) -> None:
        test = re.sub(" ?, ?", ",", test)
        self.document.add("definition", word, {"test": test, "comment": comment}, line)
        if word.startswith("if") and len(self.conditions) >= MAX_DEPTH:
            raise ParseError(f"line {line}: nested deeper than the limit of {MAX_DEPTH}")
        if not word.startswith("if") and not self.conditions:
            self.document.problem(f"an {word} has no conditional", line)
        elif word == "endif":
            self.conditions.pop()
        else:
            outer = self.conditions.pop() if word == "else" else self.condition
            self.conditions.append(f"{outer} {word} {test}".strip()[-_CONDITION_WIDTH:])

    def definition(self, line: int) -> Iterator[str]:
        depth = 1
        for _, content in self.lines:
            first, _, rest = squeeze(content).partition(" ")
            depth += (first == "define") - (first == "endef")
            if not depth:
                self.document.comment(rest.lstrip("#"), line)
                return
            indent = "\t" if content.startswith("\t") else ""
            yield indent + references(squeeze_unquoted(content))[0]
        self.document.problem("an endef is missing", line)

    def assignment(self, line: int, text: str, masked: str, comment: str, targets: str = "") -> bool:
        if found := _ASSIGNMENT.match(masked):
            name, value = text[slice(*found.span(2))], text[found.end() :]
            self.assign(line, f"{targets}: {name}" if targets else name, found[3], value, found[1], comment)
        return bool(found)

    def assign(self, line: int, name: str, operator: str, value: str, modifiers: str, comment: str) -> None:
        operator = ":=" if operator == "::=" else operator
        fields = {"operator": operator, "value": value, "modifiers": modifiers.strip(), "comment": comment}
        self.document.add("definition", name, fields, line)
        if name == ".RECIPEPREFIX":
            self.prefix = value[:1] or "\t"

    def add_rule(self, line: int, head: re.Match[str], whole: str, comment: str) -> None:
        targets, masked = whole[: head.end(1)].strip(), head.string[head.end() :].lstrip()
        start = len(head.string) - len(masked)
        if self.assignment(line, whole[start : len(head.string)], masked, comment, targets):
            return
        # The lines that name one target add up to one rule, but each `::` line is a rule of its own.
        key = (targets, self.condition) if head[2] == ":" and "%" not in targets else line
        rule = self.rule = self.rules.setdefault(key, Rule(line, targets, head[2], self.condition))
        masked, semicolon, _ = masked.partition(";")
        end, bar = start + len(masked), start + len(masked.partition("|")[0])
        pattern, colon, _ = masked.partition(":")  # A second colon makes a static pattern rule.
        if colon and start + len(pattern) < bar:
            rule.prerequisites.append(whole[start : start + len(pattern)].strip() + colon)
            start += len(pattern) + 1
        rule.prerequisites += whole[start:bar].split()
        rule.order_only += whole[bar + 1 : end].split()
        if semicolon:
            self.command(rule, whole[end + 1 :].strip() or ";")
        elif comment:
            rule.comments.append(comment)
