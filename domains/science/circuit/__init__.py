"""SPICE netlists."""

from collections.abc import Callable, Iterable

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, divide, exact, mean, ratio, weighted
from domains.readers.precedence import keep_precedence
from domains.readers.renames import Members, renames
from domains.science.circuit.netlist import Part, read_netlist

_SCORED_DIRECTIVES = (
    *(".tran", ".ac", ".dc", ".ic", ".op", ".temp", ".save", ".print", ".plot", ".meas", ".noise", ".sens", ".tf"),
    *(".four", ".include", ".lib", ".global"),
)


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        read_netlist(text, document)


def _scoped(document: Document) -> list[Record]:
    return [record for records in document.lists.values() for record in records if record.data and record.data.scope]


def _members(document: Document) -> Members:
    return [(record.data.scope, record.data.name) for record in _scoped(document)]


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed subcircuit is one fault, not one in all that it holds."""
    old_names = renames(seed.view(_members), _members(candidate))
    for record in _scoped(candidate):
        if record.data.scope in old_names:
            record.key = record.data._replace(scope=old_names[record.data.scope]).key
    keep_precedence(seed, candidate, _overriding, _overriding)


def _overriding(document: Document) -> list[tuple[Record, str]]:
    """Of two parameters or models of one name only one holds, and an included file may define either."""
    includes = [directive for directive in document["directive"] if directive.data.name in (".include", ".lib")]
    return [(record, record.key) for record in document["parameter"] + document["model"] + includes]


def _f1(ours: Iterable[str], theirs: Iterable[str]) -> float:
    a, b = set(ours), set(theirs)
    return divide(2 * len(a & b), len(a) + len(b))


def _keyed(ours: list[Part], theirs: list[Part], similarity: Callable[[Part, Part], float]) -> float:
    parts = by_key(ours, theirs, lambda part: part.name)
    return 0.4 * _f1(_names(ours), _names(theirs)) + 0.6 * parts.mean(lambda a, b: 1.0 if a == b else similarity(a, b))


def _names(parts: list[Part]) -> list[str]:
    return [part.name for part in parts]


def _elements(document: Document) -> dict[str, list[Part]]:
    scopes: dict[str, list[Part]] = {}
    for part in document.data("element"):
        scopes.setdefault(part.scope, []).append(part)
    return scopes


def _top_level(document: Document, letters: str) -> list[Part]:
    return [part for part in document.view(_elements).get("", []) if part.name[0] in letters]


def _parameters(document: Document) -> list[Part]:
    return [part for part in document.data("parameter") if not part.scope]


def _directives(document: Document) -> set[str]:
    return {part.value for part in document.data("directive") if part.value.startswith(_SCORED_DIRECTIVES)}


def _element(a: Part, b: Part) -> float:
    return 0.2 + 0.3 * ratio(a.value, b.value) + 0.5 * _f1(a.nodes, b.nodes)


def _instance(a: Part, b: Part) -> float:
    return 0.4 * exact(a.value, b.value) + 0.6 * _f1(a.nodes, b.nodes)


def _source(a: Part, b: Part) -> float:
    return 0.5 * ratio(a.value, b.value) + 0.5 * _f1(a.nodes, b.nodes)


def _value(a: Part, b: Part) -> float:
    return ratio(a.value, b.value)


def formula(seed: Document, candidate: Document) -> Components:
    sides = seed, candidate
    subcircuits = seed.data("subcircuit"), candidate.data("subcircuit")
    instances = _top_level(seed, "x"), _top_level(candidate, "x")
    sources = _top_level(seed, "vi"), _top_level(candidate, "vi")
    elements = mean(
        _keyed(seed.view(_elements).get(name, []), candidate.view(_elements).get(name, []), _element)
        for name in (f"{part.scope}/{part.name}".lstrip("/") for part in subcircuits[0])
    )
    ours, theirs = map(_directives, sides)
    components = weighted(
        subckt_coverage=(0.10, _f1(*map(_names, subcircuits))),
        subckt_port_accuracy=(0.10, by_key(*subcircuits, lambda part: part.name).mean(_value)),
        subckt_element_accuracy=(0.30, elements),
        top_instance_accuracy=(0.20, _keyed(*instances, _instance)),
        source_accuracy=(0.10, _keyed(*sources, _source)),
        param_accuracy=(0.10, _keyed(_parameters(seed), _parameters(candidate), _value)),
        control_block_accuracy=(0.05, ratio(*(" ".join(side.extra.get("control", [])) for side in sides))),
        directive_accuracy=(0.05, 0.6 * _f1(ours, theirs) + 0.4 * divide(len(ours & theirs), len(ours), not theirs)),
    )
    multiplier = 1.0
    for (wanted, found), factor in ((subcircuits, 0.3), (instances, 0.4), (sources, 0.7)):
        if wanted and not found:
            multiplier *= factor
    return components | {"score": multiplier * components["score"], "multiplier": multiplier}


DOMAIN = Domain(
    title="SPICE netlists",
    about="A circuit as cards: elements between named nodes, subcircuits, models, parameters and analyses.",
    reads=("*",),
    typical=("*.cir", "*.sp", "*.spice", "*.ckt"),
    lists={
        "element": "its subcircuit, nodes in order, value and settings; `100ps` and `0.1n` are equal",
        "subcircuit": "its ports in order, and its default settings",
        "model": "its type and each setting",
        "parameter": "its value or expression",
        "directive": "its words; options, global nodes and initial conditions in any order",
        "control line": "its words",
    },
    ordered=("control line",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("element", "subcircuit"),
    scored_by="0.50 subcircuits (names, ports, elements) + 0.20 instances + 0.10 sources + 0.10 parameters "
    "+ 0.05 control block + 0.05 directives, cut sharply if all subcircuits, instances or sources are gone.",
    departures=(
        "A title needs no `*`, a node's name may hold `#`, and an unclosed block or a bad card costs only itself.",
        "A netlist with no subcircuits has a port accuracy of 1, not 0.",
        "Parameters in single quotes or with bare expressions are read whole.",
    ),
)
