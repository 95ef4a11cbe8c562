"""OpenQASM 3 programs."""

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, divide, ratio, weighted
from domains.readers.braces import Tokens, split, text_at, walk, written
from domains.readers.parts import Part, add_part, follow_owners
from domains.readers.precedence import EVERYTHING, every, keep_precedence
from domains.science.quantum.qasm import TYPES, Statement, code, read_qasm

_MAIN = "main program"
_KINDS = {"const": "constant", "qubit": "register", "extern": "extern", "gate": "gate", "def": "subroutine"}
_NOT_GATES = {*TYPES, "const", "let", "return", "barrier", "delay", "break", "continue", "end", "gphase"}
_IF_NONE_LEFT = {"subroutine": 0.2, "constant": 0.6, "register": 0.7}


class Declaration(NamedTuple):
    kind: str
    name: str
    fields: dict[str, str]
    body: list[Statement]


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        statements = read_qasm(text, document)
        declared = list(map(_declaration, statements))
        ahead = {found.name for found in declared if found}
        for statement, found in zip(statements, declared, strict=True):
            head = statement.head
            if found:
                ahead.discard(found.name)
                document.add(found.kind, found.name, found.fields, head[0].line, data=found)
                _add_statements(document, found.name, found.body)
            elif head[0].text in ("OPENQASM", "include"):
                document.add("header", head[0].text, {"value": code(head[1:]).removesuffix(".0")}, head[0].line)
            elif statement.body is None and _is_prose(head):
                document.unread(written(head), head[0].line)
            else:
                _add_statements(document, _MAIN, [statement])
            early = [token.text for token in walk(head) if token.text in ahead]
            if early and not (found and found.body):  # Parameters may bear the name of a later global.
                document.problem(f"{early[0]} is used before it is declared", head[0].line)


def _is_prose(head: Tokens) -> bool:
    """No instruction starts with three bare words."""
    words = [token.text for token in head[:3]]
    return len(words) == 3 and all(map(str.isidentifier, words)) and not {*words} & {*_NOT_GATES, "measure"}


def _declaration(statement: Statement) -> Declaration | None:
    head, word = statement.head, statement.head[0].text
    left, *values = split(head, "=")
    if word in ("def", "gate", "extern") and len(head) > 1:
        name, listed = head[1].text, text_at(head, 2) == "("
        rest = head[2 + listed :]
        fields = {"parameters": code(head[2].inside) if listed else ""}
        fields |= {"qubits": code(rest)} if word == "gate" else {"returns": code(rest).removeprefix("-> ")}
    elif len(left) > 1 and (word == "const" or (word in (*TYPES, "input", "output") and not values)):
        name = code(left[-1:])
        fields = {"type": code(left[:-1]).removeprefix("const "), "value": code(head[len(left) + 1 :])}
    else:
        return None
    return Declaration(_KINDS.get(word, "variable"), name, fields, statement.body or [])


def _add_statements(document: Document, owner: str, statements: list[Statement], depth: int = 0) -> None:
    for head, text, body in statements:
        fields = {"code": text, "nesting": str(depth or "")}
        add_part(document, "statement", Part(owner, ""), fields, head[0].line)
        _add_statements(document, owner, body or [], depth + 1)


def reconcile(seed: Document, candidate: Document) -> None:
    follow_owners(seed, candidate)
    keep_precedence(seed, candidate, every("header"), every("statement"))
    keep_precedence(seed, candidate, _version, every("header", *_KINDS.values()))


def _version(document: Document) -> list[tuple[Record, str]]:
    return [(header, EVERYTHING) for header in document["header"] if header.key == "OPENQASM"]


def _printed(statements: list[Statement], indent: str = "") -> str:
    text = "\n".join(
        f"{indent}{line};" if body is None else f"{indent}{line} {{\n{_printed(body, indent + '  ')}\n{indent}}}"
        for _, line, body in statements
    )
    return text.replace(f"}}\n{indent}else", "} else")


def _gates(statements: list[Statement]) -> Iterator[str]:
    for head, _, body in statements:
        call = split(head, "@")[-1]
        words = [token.text for token in call]
        if body is not None:
            yield from _gates(body if head[0].text in ("for", "while") else [])
        elif not words or words[0] in _NOT_GATES:
            continue
        elif "measure" in words:
            yield "measure"
        elif not any(word.endswith("=") for word in words) and words[1:] != ["("]:
            yield words[0]


def _arguments(subroutine: Declaration) -> str:
    parts = (part.rpartition(" ") for part in subroutine.fields["parameters"].split(", ") if part)
    return ",".join(f"{name}:{'' if kind.startswith('qubit') else kind}" for kind, _, name in parts)


def _field(name: str, a: Declaration, b: Declaration) -> float:
    return ratio(a.fields[name].replace(", ", ","), b.fields[name].replace(", ", ","))


def _size(register: Declaration) -> str:
    return register.fields["type"].removeprefix("qubit")[1:-1] or "1"


def _body(a: Declaration, b: Declaration) -> float:
    return ratio(_printed(a.body), _printed(b.body))


def _subroutine(a: Declaration, b: Declaration) -> float:
    gates = ratio(" ".join(_gates(a.body)), " ".join(_gates(b.body)))
    return (
        0.15 * ratio(_arguments(a), _arguments(b)) + 0.10 * _field("returns", a, b) + 0.5 * _body(a, b) + 0.25 * gates
    )


def formula(seed: Document, candidate: Document) -> Components:
    paired = {kind: by_key(seed.data(kind), candidate.data(kind), lambda item: item.name) for kind in _KINDS.values()}

    def keyed(kind: str, similarity: Callable[[Declaration, Declaration], float]) -> float:
        items = paired[kind]
        f1 = divide(2 * len(items), 2 * len(items) + len(items.lost) + len(items.invented))
        return 0.4 * f1 + 0.6 * items.mean(similarity)

    routines = paired["subroutine"]
    if count := len(routines) + len(routines.lost):
        accuracy = routines.recall * routines.mean(_subroutine) * (1 - min(0.2, len(routines.invented) / count))
    else:
        accuracy = 0.5 if routines.invented else 1.0
    components = weighted(
        subroutine_accuracy=(0.65, accuracy),
        constant_accuracy=(0.10, keyed("constant", lambda a, b: _field("value", a, b))),
        qubit_decl_accuracy=(0.10, keyed("register", lambda a, b: ratio(_size(a), _size(b)))),
        extern_decl_accuracy=(
            0.10,
            keyed("extern", lambda a, b: 0.6 * _field("parameters", a, b) + 0.4 * _field("returns", a, b)),
        ),
        gate_def_accuracy=(0.05, keyed("gate", lambda a, b: 0.7 * _body(a, b) + 0.3 * _field("qubits", a, b))),
    )
    multiplier = prod(factor for kind, factor in _IF_NONE_LEFT.items() if seed[kind] and not candidate[kind])
    return components | {"score": multiplier * components["score"], "multiplier": multiplier}


DOMAIN = Domain(
    title="OpenQASM program",
    about="A quantum program in OpenQASM 3: constants, registers, gate definitions, subroutines and the main circuit.",
    reads=("*",),
    typical=("*.qasm",),
    lists={
        "statement": "its code, its nesting and the gate, subroutine or main program that holds it; not its layout",
        "subroutine": "its parameters and return type",
        "gate": "its angle parameters and qubits",
        "extern": "its parameter and return types",
        "constant": "its type and value",
        "register": "its size",
        "variable": "the type of an input, an output or a global with no first value",
        "header": "the version, or an included file",
    },
    ordered=("statement",),
    strict_spaces=True,
    drawing="domains.pictures.quantum:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("constant", "extern", "gate", "subroutine"),
    scored_by="0.65 subroutines + 0.10 each for constants, registers and externs + 0.05 gate definitions, "
    "cut when all subroutines, constants or registers are gone.",
    departures=(
        "A syntax slip costs what it spoiled; the published evaluator falls back on a rougher reader for the file.",
        "Text with no declaration earns nothing for resembling the seed.",
    ),
)
