"""URDF robot descriptions."""

import re
from collections.abc import Callable
from itertools import chain, count
from math import dist, hypot
from posixpath import basename

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Pairing,
    Record,
    banded,
    by_key,
    divide,
    exact,
    mean,
    number,
    proportion,
    ratio,
    weighted,
)
from docrelay.scoring.pairing import equal_places, unpaired
from domains.readers.numbers import spell_number
from domains.readers.xml import EMPTY, HEADER, Node, Vocabulary, plain_numbers, read_xml

Similarity = Callable[[Node, Node], float]
_PARTS = ("link", "joint", "transmission", "gazebo", "material")
_NAMES = {"name", "link", "joint", "reference", "filename", "version"}
_DEFAULTS = {"origin": EMPTY, "origin@xyz": "0 0 0", "origin@rpy": "0 0 0", "axis@xyz": "1 0 0", "mesh@scale": "1 1 1"}
_DEFAULTS |= dict.fromkeys(("limit@lower", "limit@upper", "mimic@offset"), "0") | {"mimic@multiplier": "1"}
_SHAPE = re.compile(r"(visual|collision)(?:\[([0-9]+)\])?((?:[/@].*)?)")


def _spell(name: str, value: str) -> str:
    if name in _NAMES:
        return value
    return plain_numbers(value) if " " in value else spell_number(name, value)


_URDF = Vocabulary(_spell)


def parse(files: Files, document: Document) -> None:
    for top in read_xml(files, document, "robot", "link", "joint"):
        _add_children(document, top)


def _add_children(document: Document, parent: Node) -> None:
    for node in parent.children:
        if node.name == "robot" or (node.name not in _PARTS and node.first("robot")):
            fields = _URDF.fields(node, {child.name for child in node.children})
            document.add(HEADER, node.name, fields, node.line)
            _add_children(document, node)
            continue
        fields = _URDF.fields(node) | node.misplaced("robot")
        stated = {path: value for path, value in fields.items() if _DEFAULTS.get(basename(path)) != value}
        name = node["reference" if node.name == "gazebo" else "name"].strip()
        if node.name in _PARTS:
            document.add(node.name, name, stated, node.line, data=node, label=name or node.first("plugin")["name"])
        else:
            document.add("other element", f"{node.name} {name}".strip(), stated, node.line)


def _shapes(link: Record, kind: str) -> list[dict[str, str]]:
    """The fields of each visual, or of each collision, by their paths inside it."""
    shapes: list[dict[str, str]] = [{} for _ in link.data.all(kind)]
    for path, value in link.fields.items():
        if (found := _SHAPE.fullmatch(path)) and found[1] == kind:
            shapes[int(found[2] or 1) - 1][found[3]] = value
    return shapes


def _renumbered(seed: Record, candidate: Record, kind: str) -> dict[str, str]:
    ours, theirs = _shapes(seed, kind), _shapes(candidate, kind)
    places = equal_places(*(enumerate(frozenset(shape.items()) for shape in side) for side in (ours, theirs)))
    vacant, changed = unpaired(places, len(ours), len(theirs))
    places += zip(chain(vacant, count(len(ours))), changed, strict=False)
    return {
        f"{kind}[{place + 1}]{path}" if place else kind + path: value
        for place, n in places
        for path, value in theirs[n].items()
    }


def reconcile(seed: Document, candidate: Document) -> None:
    """A link's shapes have no order, so they take the seed's numbers: a lost one does not shift the others."""
    for ours, theirs in by_key(seed["link"], candidate["link"], lambda link: link.key):
        if ours.fields != theirs.fields:
            rest = {path: value for path, value in theirs.fields.items() if not _SHAPE.fullmatch(path)}
            theirs.fields = rest | _renumbered(ours, theirs, "visual") | _renumbered(ours, theirs, "collision")


def _vector(text: str, default: str = "0 0 0") -> list[float]:
    return [number(word) or 0.0 for word in [*(text or default).split(), "0", "0", "0"][:3]]


def _closeness(a: Node, b: Node, names: str, tolerance: float) -> float:
    pairs = ((number(a[name]) or 0.0, number(b[name]) or 0.0) for name in names.split())
    return mean(1.0 if abs(ours - theirs) < tolerance else proportion(ours, theirs) for ours, theirs in pairs)


def _part(a: Node, b: Node, name: str, similarity: Similarity) -> float:
    ours, theirs = a.child(name), b.child(name)
    return similarity(ours, theirs) if ours and theirs else float(not ours and not theirs)


def _origin(a: Node, b: Node) -> float:
    distances = (dist(_vector(a.child("origin")[name]), _vector(b.child("origin")[name])) for name in ("xyz", "rpy"))
    return mean(banded(distance, {1e-6: 1, 1e-3: 0.95, 0.01: 0.7, 0.1: 0.3}) for distance in distances)


def _inertial(a: Node, b: Node) -> float:
    inertia = _part(a, b, "inertia", lambda a, b: _closeness(a, b, "ixx ixy ixz iyy iyz izz", 1e-8))
    return 0.4 * _closeness(a.child("mass"), b.child("mass"), "value", 0) + 0.3 * _origin(a, b) + 0.3 * inertia


def _geometry(ours: Node, theirs: Node) -> float:
    a, b = (next(side.child("geometry").find("box", "sphere", "cylinder", "mesh"), None) for side in (ours, theirs))
    if a is None or b is None or a.name != b.name:
        return exact(a, b)
    if a.name == "mesh":
        difference = sum(abs(x - y) for x, y in zip(_vector(a["scale"]), _vector(b["scale"]), strict=True))
        scale = 0.5 if bool(a["scale"]) != bool(b["scale"]) else max(0.0, 1 - difference)
        return 0.8 * ratio(basename(a["filename"]).lower(), basename(b["filename"]).lower()) + 0.2 * scale
    size, radius, length = (dist(_vector(a[name]), _vector(b[name])) < 1e-4 for name in ("size", "radius", "length"))
    if a.name == "cylinder":
        return (radius + length) / 2
    return 1.0 if size and radius else 0.3


def _by_position(ours: list[Node], theirs: list[Node], similarity: Similarity) -> float:
    return divide(sum(map(similarity, ours, theirs)), max(len(ours), len(theirs)))


def _link(a: Node, b: Node) -> float:
    visuals = _by_position(a.all("visual"), b.all("visual"), lambda a, b: (_geometry(a, b) + _origin(a, b)) / 2)
    collisions = _by_position(a.all("collision"), b.all("collision"), _geometry)
    return 0.40 * _part(a, b, "inertial", _inertial) + 0.35 * visuals + 0.25 * collisions


def _axis(a: Node, b: Node) -> float:
    ours, theirs = _vector(a["xyz"], "1 0 0"), _vector(b["xyz"], "1 0 0")
    if dist(ours, theirs) < 1e-4:
        return 1.0
    lengths = hypot(*ours) or 1, hypot(*theirs) or 1
    return 0.8 * abs(sum(x / lengths[0] * (y / lengths[1]) for x, y in zip(ours, theirs, strict=True)))


def _same(ours: str, theirs: str) -> float:
    return exact(ours.lower(), theirs.lower())


def _joint(a: Node, b: Node) -> float:
    points = [_same(a["type"], b["type"])] * 2 + [_origin(a, b)]
    points += [_same(a.child(end)["link"], b.child(end)["link"]) for end in ("parent", "child")]
    if a.child("axis") or b.child("axis"):
        points.append(_part(a, b, "axis", _axis))
    if a.child("limit") or b.child("limit"):
        points.append(_part(a, b, "limit", lambda a, b: _closeness(a, b, "lower upper effort velocity", 1e-3)))
    return mean(points)


def _transmission(a: Node, b: Node) -> float:
    names = [_same(a.child(part)["name"], b.child(part)["name"]) for part in ("joint", "actuator")]
    return mean([*names, _same(a.child("type").text, b.child("type").text)])


def _gazebo(a: Node, b: Node) -> float:
    ours, theirs = ({(plugin["name"], plugin["filename"]) for plugin in side.all("plugin")} for side in (a, b))
    x, y = ({child.name: text.lower() for child in side.children if (text := child.lead.strip())} for side in (a, b))
    parts = [mean(x.get(name) == y.get(name) for name in x | y)] if x or y else []
    if ours & theirs:
        parts.append(1.0 if ours == theirs else 0.5)
    elif ours or theirs:
        parts.append(0.0)
    return mean(parts)


def _accuracy(parts: Pairing[Record], similarity: Similarity) -> float:
    return parts.mean(lambda a, b: 1.0 if a.fields == b.fields else similarity(a.data, b.data))


def _share(parts: Pairing[Record]) -> float:
    return divide(len(parts), len(parts) + max(len(parts.lost), len(parts.invented)))


def formula(seed: Document, candidate: Document) -> Components:
    links, joints, transmissions, gazebo = (
        by_key(seed[kind], candidate[kind], lambda part: part.key.lower()) for kind in _PARTS[:4]
    )
    return weighted(
        link_coverage_score=(0.15, links.jaccard),
        link_accuracy_score=(0.20, _share(links) * _accuracy(links, _link)),
        joint_coverage_score=(0.15, joints.jaccard),
        joint_accuracy_score=(0.20, _share(joints) * _accuracy(joints, _joint)),
        transmission_score=(0.15, transmissions.jaccard * _accuracy(transmissions, _transmission)),
        gazebo_score=(0.15, gazebo.jaccard * _accuracy(gazebo, _gazebo)),
    )


DOMAIN = Domain(
    title="URDF robot",
    about="A robot as links with mass and shape, joined by joints, with transmissions and simulator settings.",
    reads=("*.urdf",),
    typical=("*.urdf",),
    lists={
        "link": "its inertia, and its visuals and collisions in any order; a default value may be left out",
        "joint": "its type, ends, origin, axis, limits, dynamics and mimicry",
        "transmission": "its type, joints, actuators and reduction",
        "gazebo": "its settings, sensors and plugins",
        "material": "its colour and texture",
        "other element": "all it holds",
        HEADER: "the robot's name, or a namespace in use",
    },
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("link", "joint", "transmission", "gazebo"),
    scored_by="For links and for joints, 0.15 names kept + 0.20 accuracy; + 0.15 transmissions + 0.15 gazebo.",
    departures=(
        "A missing origin is all zeros, as URDF defines it.",
        "A link whose shapes only changed places is unchanged.",
        "An XML slip costs what it spoiled, not the whole file.",
    ),
)
