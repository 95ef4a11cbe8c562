"""Terraform configuration."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_key,
    divide,
    jaccard,
    mean,
    number,
    proportion,
    ratio,
)
from docrelay.scoring.records import COMMENT
from domains.code.infra.hcl import Block, Value, printed, read_hcl

_KINDS = {"terraform", "provider", "locals", "variable", "output", "resource", "data", "module"}
_REFERENCE = re.compile(r"\b(?:var|local|(?:data\.)?aws_[a-z_]++|random_[a-z_]++)\.[a-z_][a-z0-9_]*")
_LONGEST_PATH = 200


class Body(NamedTuple):
    key: tuple[str, ...]
    type: str
    values: dict[str, Value]


def parse(files: Files, document: Document) -> None:
    bodies: list[Body] = []
    remarks: set[str] = set()
    document.extra |= {"bodies": bodies, "remarks": remarks}
    for _, text in document.each_file(files):
        earlier = len(document[COMMENT])
        file = read_hcl(text, document)
        rows, comments = text.split("\n"), defaultdict(list)
        for comment in document[COMMENT][earlier:]:
            comments[comment.line or 1].append(comment["text"])
        for line, texts in comments.items():  # The formula passes over a comment at the end of a line.
            if rows[line - 1].lstrip().startswith(("#", "//")) or "/*" in rows[line - 1]:
                remarks.update(map(str.lower, texts))
        for name, value in file.attributes.items():
            document.unread(f"{name} = {printed(value)}", file.lines[name])
        for block in file.blocks:
            _add_block(document, block)
            if block.kind in _KINDS:
                inner: list[Value] = [text for n in range(block.line, block.last_line) for text in comments.get(n, [])]
                kind = " ".join([block.kind, *block.labels[:1]]) if block.kind in ("resource", "data") else block.kind
                bodies.append(Body((block.kind, *block.labels), kind, _values(block) | ({"#": inner} if inner else {})))


def _add_block(document: Document, block: Block) -> None:
    if block.kind == "locals" and not block.blocks and not block.labels:
        for name, value in block.attributes.items():
            document.add("local", name, dict(_leaves("value", value)), block.lines[name])
    else:
        alias = [printed(block.attributes.get("alias", "")).strip('"')] if block.kind == "provider" else []
        key = f"{block.kind} {'.'.join(filter(None, [*block.labels, *alias]))}".strip()
        document.add("block", key, _fields(block), block.line)


def _fields(block: Block) -> dict[str, str]:
    fields = {path: leaf for name, value in block.attributes.items() for path, leaf in _leaves(name, value)}
    provisioners = [" ".join(nested.labels) for nested in block.blocks if nested.kind == "provisioner"]
    if len(set(provisioners)) > 1:  # They run in the order in which they stand.
        fields["order of provisioners"] = ", ".join(provisioners)
    for name, blocks in _nested(block).items():
        inner = [_fields(nested) for nested in blocks]
        if len(inner) == 1 and inner[0] and len(name) < _LONGEST_PATH:
            fields |= {f"{name} > {path}": leaf for path, leaf in inner[0].items()}
        else:  # Repeated blocks have no names of their own, so together they are one field.
            fields[f"{name} block"] = " ".join(printed({**each}) for each in inner)
    return fields


def _leaves(path: str, value: Value) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value and len(path) < _LONGEST_PATH:
        for name, member in value.items():
            yield from _leaves(f"{path}.{name}", member)
    else:
        yield path, printed(value)


def _nested(block: Block) -> dict[str, list[Block]]:
    groups = defaultdict(list)
    for nested in block.blocks:
        groups[" ".join([nested.kind, *nested.labels])].append(nested)
    return groups


def _values(block: Block) -> dict[str, Value]:
    """The body as the published reader gives it, with a marker that always agrees."""
    nested: dict[str, Value] = {name: [*map(_values, blocks)] for name, blocks in _nested(block).items()}
    return block.attributes | nested | {"": "block"}


def _similarity(a: Value, b: Value) -> float:
    if a == b:
        return 1.0
    if isinstance(a, dict) and isinstance(b, dict):
        return mean(_similarity(a[name], b[name]) if name in a and name in b else 0 for name in a | b)
    if isinstance(a, list) and isinstance(b, list):
        return divide(sum(map(_similarity, a, b)), max(len(a), len(b)))
    ours, theirs = printed(a), printed(b)
    if (first := number(ours)) is not None and (second := number(theirs)) is not None:
        return proportion(first, second)
    return 0.0 if {ours, theirs} == {"true", "false"} else ratio(_wrapped(ours), _wrapped(theirs))


def _wrapped(text: str) -> str:
    return text if text.startswith(('"', "<<", "[", "{")) or number(text) is not None else "${" + text + "}"


def _references(document: Document) -> set[str]:
    return {name for body in document.extra["bodies"] for name in _REFERENCE.findall(printed(body.values | {"#": ""}))}


def formula(seed: Document, candidate: Document) -> Components:
    sides: list[list[Body]] = [seed.extra["bodies"], candidate.extra["bodies"]]
    blocks = by_key(sides[0], sides[1], lambda body: body.key)
    bodies = blocks.mean(lambda a, b: _similarity(a.values, b.values))
    ours, theirs = (Counter(body.type for body in side).items() for side in sides)
    counts = by_key(ours, theirs, lambda count: count[0])
    types = (counts.jaccard + counts.mean(lambda a, b: proportion(a[1], b[1]))) / 2
    references = jaccard(seed.view(_references), _references(candidate)) if seed.view(_references) else 1.0
    comments = jaccard(seed.extra["remarks"], candidate.extra["remarks"]) if seed.extra["remarks"] else 1.0
    return {
        "score": blocks.jaccard**2 * bodies * sqrt((types + references + comments) / 3),
        "block_coverage": blocks.jaccard,
        "body_accuracy": bodies,
        "type_distribution": types,
        "reference_integrity": references,
        "comment_preservation": comments,
    }


DOMAIN = Domain(
    title="Terraform configuration",
    about="Infrastructure in HCL 2: resources, variables, outputs and modules, with expressions that refer to them.",
    reads=("*.tf",),
    typical=("*.tf",),
    spans=("*.tf",),
    lists={
        "block": "its kind, labels, attributes and nested blocks; not its file, layout or the order of attributes",
        "local": "its value, whichever `locals` block holds it",
    },
    strict_spaces=True,
    parse=parse,
    formula=formula,
    weighs=("block",),
    scored_by="Blocks kept² x similarity of their bodies x √(mean of block types, references and comments kept).",
    departures=(
        "A syntax slip costs what it spoiled; the published evaluator scores the whole document 0.",
        '`"${x}"` equals `x`, and a quoted map key equals a bare one.',
        "Comments count only in `.tf` files.",
    ),
)
