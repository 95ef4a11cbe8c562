"""GNU makefiles."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, divide, jaccard, ratio, squeeze
from domains.code.makefile.make import Reader, Rule
from domains.readers.precedence import EVERYTHING, keep_precedence

_TARGET = re.compile(r"[A-Za-z_][\w.-]*")
_REFERENCE = re.compile(r"\$\$|\$\(([\w.-]++)(?::([^\s=$()%]++)=([^\s$()%]{0,40}))?\)")
_NAMED = re.compile(r"\$\(([\w.-]+)[:)]")
_BUILT_IN_PATTERNS = 38
# Variables that name one another can grow without end, so expansion has a budget for the whole document.
_EXPANSION_ROUNDS = 8
_EXPANSION_CHARACTERS = 1_000_000


@dataclass
class Database:
    """What make would know once it had read the files."""

    variables: dict[str, str] = field(default_factory=dict)
    prerequisites: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    recipes: dict[str, str] = field(default_factory=dict)
    phony: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    budget: int = _EXPANSION_CHARACTERS

    def expand(self, text: str) -> str:
        """Variables and suffix substitutions. Function calls stay as they are written."""
        for _ in range(_EXPANSION_ROUNDS):
            before, text = text, _REFERENCE.sub(self._value, text)
            if text == before:
                break
        return text

    def spend(self, size: int) -> bool:
        self.budget -= size
        return self.budget > 0

    def _value(self, reference: re.Match[str]) -> str:
        name, old, new = reference.groups()
        if name not in self.variables or not self.spend(len(self.variables[name]) * (1 + len(new or "") // 2)):
            return reference[0]
        words = self.variables[name].split()
        return " ".join(word.removesuffix(old) + new if old and word.endswith(old) else word for word in words)


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        rules = Reader(text, document).read()
        document.extra.setdefault("rules", []).extend(rules)
        for rule in rules:
            rule.file = document.file
            _add_rule(document, rule)
    # The order of rules means nothing, but for the first: it is what a bare `make` builds.
    goals = (rule for rule in document.extra.get("rules", []) if rule.targets[:1] != "." and "%" not in rule.targets)
    if (goal := next(goals, None)) and not any(record.key == ".DEFAULT_GOAL" for record in document["definition"]):
        document.add("default goal", goal.targets, line=goal.line, file=goal.file)


def _add_rule(document: Document, rule: Rule) -> None:
    if rule.targets == ".PHONY" and not (rule.recipe or rule.order_only):
        for name in dict.fromkeys(rule.prerequisites):
            document.add("phony target", name, {"condition": rule.condition}, rule.line)
        for comment in rule.comments:
            document.comment(comment, rule.line)
        return
    fields = {
        "prerequisites": " ".join(rule.prerequisites),
        "order-only prerequisites": " ".join(sorted(rule.order_only)),
        "recipe": " ⏎ ".join(rule.recipe),
        "double colon": "yes" if rule.colon == "::" else "",
        "condition": rule.condition,
        "comment": "; ".join(rule.comments),
    }
    targets = rule.targets if "$" in rule.targets else " ".join(sorted(rule.targets.split()))
    document.add("rule", targets, fields, rule.line)


def reconcile(seed: Document, candidate: Document) -> None:
    keep_precedence(seed, candidate, _definitions, _uses)


def _definitions(document: Document) -> Iterator[tuple[Record, str]]:
    """Targets and prerequisites are expanded as a rule is read. A target's `::` or pattern rules go by order."""
    indirect = {name for record in document["definition"] for name in _NAMED.findall(record["value"])}
    for record in document["definition"]:
        yield record, EVERYTHING if record.key in indirect or record.key.endswith("include") else record.key
    yield from ((rule, f"{rule.key}::") for rule in document["rule"] if rule["double colon"] or "%" in rule.key)


def _uses(document: Document) -> Iterator[tuple[Record, str]]:
    for rule in document["rule"] + document["phony target"]:
        names = set(_NAMED.findall(f"{rule.key} {rule['prerequisites']} {rule['order-only prerequisites']}"))
        if names:
            names.add(EVERYTHING)
        yield from ((rule, name) for name in (*names, f"{rule.key}::"))


def _database(document: Document) -> Database:
    known = Database()
    for record in document["definition"]:
        name, operator, value = record.key, record["operator"], record["value"]
        if operator == "+=" and name in known.variables and known.spend(len(known.variables[name])):
            known.variables[name] += f" {value}"
        elif operator and ": " not in name and not (operator == "?=" and name in known.variables):
            known.variables[name] = known.expand(value) if operator == ":=" else value
    for rule in document.extra.get("rules", []):
        _learn(known, rule)
    return known


def _learn(known: Database, rule: Rule) -> None:
    order_only = ["|", *rule.order_only] if rule.order_only else []
    words = known.expand(" ".join(rule.prerequisites + order_only)).split()
    recipe = "\n".join(squeeze(command).lstrip("@-").lower() for command in rule.recipe)
    targets = known.expand(rule.targets).split()
    known.patterns.update(target for target in targets if "%" in target)
    if ".PHONY" in targets:
        known.phony.update(words)
    if "%" not in rule.targets:
        for name in filter(_TARGET.fullmatch, words):
            known.prerequisites.setdefault(name, set())
    for place, target in enumerate(filter(_TARGET.fullmatch, targets)):
        if not place or known.spend(len(words) + len(recipe)):
            known.prerequisites[target].update(words)
            known.recipes[target] = recipe or known.recipes.get(target, "")


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_database), _database(candidate)
    targets = by_key(ours.prerequisites, theirs.prerequisites, str)
    variables = by_key(ours.variables.items(), theirs.variables.items(), lambda variable: variable[0])
    patterns = by_key(ours.patterns, theirs.patterns, str)
    parts = {
        "target_coverage": targets.jaccard,
        "dep_accuracy": targets.mean(lambda a, b: jaccard(ours.prerequisites[a], theirs.prerequisites[b])),
        "recipe_accuracy": targets.mean(lambda a, b: ratio(ours.recipes.get(a, ""), theirs.recipes.get(b, ""))),
        "variable_score": 0.4 * variables.jaccard
        + 0.6 * variables.mean(lambda a, b: ratio(a[1].lower(), b[1].lower())),
        "phony_score": jaccard(ours.phony, theirs.phony),
        "pattern_score": divide(
            len(patterns) + _BUILT_IN_PATTERNS, len(ours.patterns | theirs.patterns) + _BUILT_IN_PATTERNS
        ),
    }
    recall = divide(len(targets), len(ours.prerequisites))
    base = recall**2 * (0.25 * parts["dep_accuracy"] + 0.30 * parts["recipe_accuracy"])
    base += 0.25 * parts["target_coverage"] + 0.15 * parts["variable_score"] + 0.05 * parts["phony_score"]
    return {"score": 0.9 * base + 0.1 * parts["pattern_score"]} | parts


DOMAIN = Domain(
    title="GNU makefiles",
    about="Variables, conditionals and rules: targets with their prerequisites and tab-indented recipes.",
    reads=("*.mk", "*makefile*"),
    typical=("*.mk", "*makefile*"),
    lists={
        "rule": "its targets, prerequisites, recipe, help comment and the condition it stands under",
        "definition": "an assignment with its operator and value, a directive, or a line of a conditional",
        "phony target": "its name, on whichever `.PHONY` line",
        "default goal": "the first target, unless `.DEFAULT_GOAL` is set",
    },
    ordered=("definition",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("rule",),
    scored_by=(
        "0.9 x (0.25 targets kept + targets found² x (0.25 prerequisites + 0.30 recipes) + 0.15 variables"
        " + 0.05 phony) + 0.1 patterns."
    ),
    departures=(
        "make is never run, so the score is repeatable and there is no fallback reader or penalty for using it.",
        "Both branches of a conditional are read. Variables are expanded, but function calls are not.",
        "A recipe indented with spaces is read, `${X}` is `$(X)`, and continued lines are joined.",
    ),
)
