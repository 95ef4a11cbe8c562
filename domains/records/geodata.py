"""GeoJSON feature collections."""

import json
from math import sqrt
from typing import Any

from docrelay.scoring import Components, Document, Domain, Files, divide, jaccard, mean, number, ratio
from domains.readers.geojson import Feature, nearness, read_geojson, straightened

_METADATA = ("type", "name", "crs", "bbox")
_NAMING = ("/id", "id", "name", "title")


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        members, features = read_geojson(text, document)
        if metadata := {member: members[member] for member in _METADATA if member in members}:
            document.extra[name] = metadata
        for feature in features:
            document.add("feature", _name(feature), feature.fields, feature.line, data=feature)


def _name(feature: Feature) -> str:
    spelled = {name.lower(): value for name, value in sorted(feature.fields.items())}
    return next((spelled[name].strip('"') for name in _NAMING if spelled.get(name, "null") != "null"), "")


def _key(feature: Feature, place: int) -> str:
    properties = feature.properties
    if properties.get("id"):
        return f"id {str(properties['id']).strip().lower()}"
    values = [properties[name] for name in sorted(properties)[:3] if properties[name] is not None]
    if values:
        return "|".join(value.lower().strip()[:40] if isinstance(value, str) else str(value) for value in values)
    return f"at {point[0]:.4f},{point[1]:.4f}" if (point := feature.point) else f"number {place}"


def _keys(document: Document) -> list[str]:
    return [_key(feature, place) for place, feature in enumerate(document.data("feature"))]


def _keyed(document: Document) -> dict[tuple[str, int | None], Feature]:
    """A feature that repeats a key pairs only with one at the same place in the other file."""
    features: dict[tuple[str, int | None], Feature] = {}
    for place, (key, feature) in enumerate(zip(document.view(_keys), document.data("feature"), strict=True)):
        features[key, place if (key, None) in features else None] = feature
    return features


def _similarity(a: Any, b: Any) -> float:
    if a == b:
        return 1.0
    if a is None or b is None or (isinstance(a, bool) and isinstance(b, bool)):
        return 0.0
    if isinstance(a, str) and isinstance(b, str):
        return ratio(straightened(a), straightened(b))
    if isinstance(a, dict) and isinstance(b, dict):
        return mean(_similarity(a[name], b[name]) if name in a and name in b else 0.0 for name in a | b)
    if isinstance(a, list) and isinstance(b, list):
        return divide(sum(map(_similarity, a, b)), max(len(a), len(b)))
    ours, theirs = (number(str(value)) if isinstance(value, int | float) else None for value in (a, b))
    if ours is None or theirs is None:
        return 0.5 * ratio(str(a), str(b))
    return max(0.0, 1 - abs(ours - theirs) / max(abs(ours), abs(theirs)))


def _members(a: dict[str, Any], b: dict[str, Any]) -> float:
    return mean(_similarity(a.get(name), b.get(name)) for name in a | b)


def _coordinates(a: Feature, b: Feature) -> float:
    if a.geometry.get("type") != b.geometry.get("type"):
        return 0.0
    if a.geometry.get("type") == "Point":
        return nearness(a.point, b.point)
    ours, theirs = a.geometry.get("coordinates"), b.geometry.get("coordinates")
    return 1.0 if ours == theirs else ratio(*(json.dumps(side, separators=(",", ":")) for side in (ours, theirs)))


def _metadata(ours: dict[str, Any], theirs: dict[str, Any]) -> float:
    if bool(ours) != bool(theirs):
        return 0.5
    return mean(_members(ours.get(name, {}), theirs.get(name, {})) for name in ours | theirs)


def formula(seed: Document, candidate: Document) -> Components:
    coverage = jaccard(seed.view(_keys), candidate.view(_keys))
    ours, theirs = seed.view(_keyed), _keyed(candidate)
    pairs = [(ours[key], theirs[key]) for key in ours if key in theirs]
    properties = mean((_members(a.properties, b.properties) for a, b in pairs), empty=coverage)
    coordinates = mean((_coordinates(a, b) for a, b in pairs), empty=coverage)
    ordering = ratio(seed.view(_keys), candidate.view(_keys))
    metadata = _metadata(seed.extra, candidate.extra)
    return {
        "score": coverage**2 * properties * sqrt((coordinates + ordering + metadata) / 3),
        "coverage": coverage,
        "property_accuracy": properties,
        "coordinate_accuracy": coordinates,
        "ordering": ordering,
        "metadata_score": metadata,
    }


DOMAIN = Domain(
    title="GeoJSON features",
    about="An RFC 7946 feature collection: points, lines and polygons, each with its own properties.",
    reads=("*.geojson", "*.json"),
    typical=("*.geojson",),
    lists={
        "feature": "every property with its type, and its own members (`/id`, `/geometry`) down to each vertex",
        "header": "the collection's other members, such as its name, `crs` and `bbox`",
    },
    ordered=("feature",),
    tables=("feature",),
    drawing="domains.pictures.geodata:draw",
    parse=parse,
    formula=formula,
    weighs=("feature",),
    scored_by="Features kept² x accuracy of properties x √(mean of coordinates, order and collection metadata).",
    departures=(
        "A JSON slip, such as a trailing comma or a cut-off file, costs what it spoiled, not the whole file.",
        "A lone feature or geometry is read as a collection of one.",
    ),
)
