"""Wavefront models with their materials."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from math import dist, sqrt
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    divide,
    exact,
    mean,
    number,
    proportion,
    ratio,
)
from docrelay.scoring.similarity import as_numbers
from domains.creative.obj3d.wavefront import POINTS, Part, read_geometry, read_materials
from domains.readers.renames import adopt_names

_CORNER_FIELDS = ("corners", "texture points", "normals")
_FARTHEST = 1e100  # Keeps squared distances finite.
_REACH = 300  # How many places to either side, in sorted order, the nearest vertex is looked for.

Point = tuple[float, ...]
Corner = TypeVar("Corner", bound=int | tuple[str, ...])


class Group(NamedTuple):
    name: str
    material: str
    vertices: list[Point]
    faces: list[tuple[int, ...]]


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        (read_materials if name.endswith(".mtl") else read_geometry)(text, document)
    parts = document.extra.setdefault("parts", {})
    for kind in ("object", "group"):  # One may be opened many times.
        document[kind][:] = {record.key: record for record in document[kind]}.values()
    for record in document["group"] or document["object"]:
        # Faces carry their own material, but a group without faces can name one too.
        if material := parts[record.key.lower() or "default"].unused_material:
            record.fields["material"] = material
    _describe_faces(document)


def _describe_faces(document: Document) -> None:
    """By where their corners are, so that numbering the points another way changes nothing."""
    points = [[record.key for record in document[kind]] for kind in POINTS.values()]
    for face in document["face"]:
        kind, places = face.data
        corners = [tuple(map(_point, points, corner)) for corner in places]
        columns = zip(*(_from_least(corners) if kind == "face" else corners), strict=True)
        face.fields |= {name: " ".join(ends) for name, ends in zip(_CORNER_FIELDS, columns, strict=True) if any(ends)}
        if kind != "face":
            face.fields["kind"] = kind
        face.label = f"of {face['group'] or face['object'] or 'the model'}"


def _point(positions: list[str], place: int | None) -> str:
    if place is None:
        return ""
    return f"({positions[place][:200]})" if 0 <= place < len(positions) else f"(no point {place + 1})"


def _from_least(corners: Sequence[Corner]) -> tuple[Corner, ...]:
    """The same loop, whichever corner it was written from."""
    start = min(range(len(corners)), key=lambda n: (corners[n], corners[n - 1]))
    return (*corners[start:], *corners[:start])


def reconcile(seed: Document, candidate: Document) -> None:
    """A moved point is one fault, not one for each face that meets there."""
    if sum(_adopt_positions(seed[kind], candidate[kind]) for kind in POINTS.values()):
        _describe_faces(candidate)
    for kind in ("texture point", "normal"):
        candidate.lists[kind] = _repeated_as_in(seed[kind], candidate[kind])
    for owners in ("object", "group", "material"):
        adopt_names(seed, candidate, owners, "face")
    for kind in ("object", "group"):
        for ours, theirs in by_key(seed[kind], candidate[kind], lambda record: record.key):
            if seed.extra["parts"][ours.key.lower() or "default"].faces:  # If they are gone, they are listed as lost.
                theirs.fields.pop("material", None)


def _repeated_as_in(seed: list[Record], candidate: list[Record]) -> list[Record]:
    """Faces may share one normal or texture point, or each have an equal one of their own."""
    counts = Counter(point.identity for point in seed)
    known = {point.identity: point for point in candidate if point.identity in counts}
    new = [point for point in candidate if point.identity not in counts]
    return [point for identity, point in known.items() for _ in range(counts[identity])] + new


def _adopt_positions(seed: list[Record], candidate: list[Record]) -> int:
    ours, theirs = [point.key for point in seed], [point.key for point in candidate]
    if ours == theirs:
        return 0
    lost, invented = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    edits = Levenshtein.editops(*as_numbers(ours, theirs), score_hint=64)
    moves = [(edit.src_pos, edit.dest_pos) for edit in edits if edit.tag == "replace"]
    moves = [(row, column) for row, column in moves if ours[row] in lost and theirs[column] in invented]
    for row, column in moves:
        candidate[column].key = ours[row]
    return len(moves)


def _coordinates(text: str) -> Point:
    values = [max(-_FARTHEST, min(_FARTHEST, number(part) or 0.0)) for part in text.split()[:3]]
    return (*values, 0.0, 0.0, 0.0)[:3]


def _groups(document: Document) -> list[Group]:
    parts: dict[str, Part] = document.extra["parts"]
    owners = {vertex: name for name, part in parts.items() for vertex in part.vertices}
    for name, part in parts.items():  # Vertices listed ahead of all faces belong to the group that uses them.
        if not part.vertices:
            used = (vertex for face in part.faces for vertex in face if vertex in owners)
            owners |= {vertex: name for vertex in used if not parts[owners[vertex]].faces}
    owned: dict[str, list[int]] = {name: [] for name in parts}
    for vertex in sorted(owners):
        owned[owners[vertex]].append(vertex)
    groups, earlier = [], 0
    for name, part in parts.items():
        local = {vertex: n for n, vertex in enumerate(owned[name])}
        faces = [_from_least([local.get(vertex, vertex - earlier) for vertex in face]) for face in part.faces]
        vertices = [_coordinates(document["vertex"][vertex]["position"]) for vertex in owned[name]]
        if name != "default" or vertices or faces:
            groups.append(Group(name, part.material.lower(), vertices, faces))
        earlier += len(vertices)
    return groups


def _vertices_kept(a: Group, b: Group) -> float:
    unused, earned = sorted(b.vertices), 0.0
    for vertex in sorted(a.vertices):
        place = bisect_left(unused, vertex)
        if unused[place : place + 1] == [vertex]:
            distance = 0.0
        elif unused:
            nearby = range(max(0, place - _REACH), min(len(unused), place + _REACH))
            distance, place = min((dist(vertex, unused[n]), n) for n in nearby)
        else:
            break
        del unused[place]
        earned += 1.0 if distance < 0.001 else max(0.0, 1 - distance)
    return earned


def _faces_kept(a: Group, b: Group) -> float:
    ours = set(a.faces)
    either_way = sum(face in ours or _from_least(face[::-1]) in ours for face in b.faces)
    return max((Counter(a.faces) & Counter(b.faces)).total(), either_way // 2)


def _accuracy(counts: list[tuple[float, int, int]]) -> float:
    """From what each pair of groups earned, and the size of each side."""
    earned = sum(kept if ours or theirs else 1 for kept, ours, theirs in counts)
    return divide(earned, sum(ours or theirs or 1 for _, ours, theirs in counts), empty=0.0)


def _group_accuracy(a: Group, b: Group) -> float:
    sizes = proportion(len(a.vertices), len(b.vertices)) + proportion(len(a.faces), len(b.faces))
    return 0.4 * exact(a.material, b.material) + 0.3 * sizes


def _material_accuracy(a: Record, b: Record) -> float:
    parts = [exact(a["Illum"], b["Illum"])]
    for name in ("Ka", "Kd", "Ks", "Ke"):
        if a[name] or b[name]:
            apart = dist(_coordinates(a[name]), _coordinates(b[name]))
            parts.append(max(0.0, 1 - apart / sqrt(3)) if a[name] and b[name] else 0.42)
    for name in ("Ns", "Ni", "D"):
        if a[name] or b[name]:
            ours, theirs = _coordinates(a[name])[0], _coordinates(b[name])[0]
            off = abs(ours - theirs) / max(abs(ours), abs(theirs), 1) if abs(ours - theirs) >= 0.01 else 0.0
            parts.append(max(0.0, 1 - off) if a[name] and b[name] else 0.0)
    return mean(parts)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_groups), _groups(candidate)
    groups = by_key(ours, theirs, lambda group: group.name)
    materials = by_key(seed["material"], candidate["material"], lambda material: material["name"].lower())
    parts = {
        "group_coverage": groups.jaccard,
        "vertex_accuracy": _accuracy([(_vertices_kept(a, b), len(a.vertices), len(b.vertices)) for a, b in groups]),
        "face_accuracy": _accuracy([(_faces_kept(a, b), len(a.faces), len(b.faces)) for a, b in groups]),
        "group_accuracy": groups.mean(_group_accuracy),
        "group_order": ratio([group.name for group in ours], [group.name for group in theirs]),
        "material_coverage": materials.jaccard,
        "material_accuracy": materials.mean(_material_accuracy),
    }
    parts["material_score"] = (parts["material_coverage"] + parts["material_accuracy"]) / 2
    rest = sqrt((parts["group_accuracy"] + parts["material_score"] + parts["group_order"]) / 3)
    return {"score": groups.jaccard**2 * parts["vertex_accuracy"] * parts["face_accuracy"] * rest} | parts


DOMAIN = Domain(
    title="Wavefront models",
    about="A polygon mesh in named groups, as an `.obj` file, and its materials in an `.mtl` file.",
    reads=("*.obj", "*.mtl"),
    typical=("*.obj", "*.mtl"),
    spans=("*.obj", "*.mtl"),
    lists={
        "object": "its name",
        "group": "its name",
        "vertex": "its position; not its number",
        "texture point": "likewise; equal ones may be shared",
        "normal": "likewise",
        "face": "its corners in winding order, their texture points and normals, group, material and smoothing",
        "material": "every colour, coefficient and map",
        "library": "the name of a material file",
    },
    strict_spaces=True,
    drawing="domains.pictures.obj3d:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("vertex", "face"),
    scored_by="Groups kept² x vertex nearness x faces kept x √(mean of group sizes, materials and group order).",
    departures=(
        "Negative indices are resolved, a face may start at any corner, and vertices may come before all groups.",
        "A group that is opened twice is one group, every file is read, and having no materials costs nothing.",
        f"In a large group the nearest vertex is sought within {_REACH} places of the sorted list.",
    ),
)
