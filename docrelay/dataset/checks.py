"""What can be told about an environment by reading it. Errors spoil a run; advice makes a better environment."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.core.errors import unknown_name
from docrelay.core.names import is_wildcard, matches
from docrelay.dataset.environment import EditPair, Environment

TAGS = (
    "classification",
    "constraint_satisfaction",
    "context_expansion",
    "domain_knowledge",
    "format_knowledge",
    "numerical_reasoning",
    "referencing",
    "sorting",
    "split_and_merge",
    "string_manipulation",
    "topic_modeling",
)
USUAL_TOKENS = range(1_500, 10_001)
_FEWEST_EDITS = 4
_REVERSAL = re.compile(
    r"\b(undo\w*|revert\w*|restor(e|es|ed|ing)|reversib\w+|revers(e|ing) (the|this|that) (edit|change)s?|round.trip"
    r"|(the|its|their) (original|previous|earlier|former)|back (to|into)|as (it was|they were) before)\b",
    re.IGNORECASE,
)


class Finding(NamedTuple):
    is_error: bool
    what: str
    mend: str


def error(what: str, mend: str) -> Finding:
    return Finding(True, what, mend)


def advice(what: str, mend: str) -> Finding:
    return Finding(False, what, mend)


def read_through(environment: Environment, seed_tokens: int) -> Iterator[Finding]:
    yield from _graph(environment)
    yield from _names(environment)
    for edit in environment.edits:
        yield from _edit(edit)
    if not environment.metadata.get("context_license"):
        yield advice(
            "no licence is given", "set context_license, so that --licenses can choose it and others can share it"
        )
    if seed_tokens not in USUAL_TOKENS and not environment.is_binary:
        yield advice(f"the seed has {seed_tokens:,} tokens", "2,000 to 5,000 is usual; size alone moves the score")
    if not environment.distractors:
        yield advice("there is no distractor", "put a related file of another format in distractor_context/")


def _graph(environment: Environment) -> Iterator[Finding]:
    start = environment.start.state_id
    targets = Counter(edit.state.state_id for edit in environment.edits)
    if not targets:
        yield error("there is no edit", f"give {start} a prompt to another state, and that state a prompt to {start}")
    elif len(targets) < _FEWEST_EDITS:
        yield advice(
            f"there are only {len(targets)} edits", f"write {_FEWEST_EDITS} or more, or relays will repeat them"
        )
    if start in targets:
        yield error(f"an edit leads from {start} to itself", "give its result a state of its own")
    for state in environment.states:
        if state.state_id != start and state.state_id not in targets:
            yield advice(f"no edit leads to {state.state_id}", f"add a prompt to it in {start}, or remove it")
        elif state.state_id != start and len(state.prompts) > 1:
            yield advice(f"{state.state_id} has several prompts", f"keep one: only the first to {start} is used")
        if targets[state.state_id] > 1:
            yield error(f"several edits lead to {state.state_id}", "give each its own state, with its own way back")


def _names(environment: Environment) -> Iterator[Finding]:
    for state in environment.states:
        if not state.names:
            yield error(f"{state.state_id} expects no file", "list its file names or wildcards in context")
        for name in state.names:
            if name != name.strip() or re.search(r"[`\n\r\\]", name):
                yield error(
                    f"{state.state_id}: {name!r} cannot head a fenced block", "use / and no backtick or line break"
                )
            for distractor in [other for other in environment.distractors if matches(other, name)]:
                level = advice if is_wildcard(name) else error
                yield level(f"{state.state_id}: the distractor {distractor} matches {name}", "rename the distractor")
    for name in sorted(environment.first_files.keys() - environment.seed.keys()):
        yield advice(
            f"{name} is shown but never compared", "list it in the start state's context, or make it a distractor"
        )


def _edit(edit: EditPair) -> Iterator[Finding]:
    name = edit.state.state_id
    if not edit.state.semantic_operations:
        yield advice(f"{name} has no tag", "set semantic_operations, which reports group by")
    for tag in edit.state.semantic_operations or []:
        if tag not in TAGS:
            yield advice(
                f"{name}: {unknown_name('tag', tag, TAGS)}", "use the usual tags, so that results can be pooled"
            )
    for direction, instruction in (("forward", edit.forward), ("backward", edit.backward)):
        if not instruction.strip():
            yield error(f"{name}: the {direction} instruction is empty", "write it as a request")
        elif hint := _REVERSAL.search(instruction):
            yield advice(
                f"{name}: {hint[0]!r} in the {direction} instruction hints at a reversal", "ask for the result itself"
            )
