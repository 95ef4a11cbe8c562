"""Points of interest in KML."""

import re
from collections import Counter
from math import inf, sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    distinct,
    mean,
    number,
    plain_number,
    ratio,
    squeeze,
)
from domains.readers.geojson import Position, nearness, read_geojson, straightened
from domains.readers.numbers import spell_number
from domains.readers.renames import renames
from domains.readers.xml import HEADER, Node, Vocabulary, add_header, plain_numbers, read_xml

_FOLDERS = ("Document", "Folder")
_RESOURCES = ("Style", "StyleMap", "Schema", "GroundOverlay", "ScreenOverlay", "PhotoOverlay", "NetworkLink", "Tour")
_RECORDS = ("Placemark", *_FOLDERS, *_RESOURCES)
_WORDS = {"name", "id", "address", "phoneNumber", "Snippet", "SimpleData", "value", "when"}
_SWITCHES = {"visibility", "open", "extrude", "tessellate", "fill", "outline"}
_BLOCK = re.compile(r" ?<(/?(?:br|hr|p|div|h[1-6]|ul|ol|li|table|tr|td|th)) ?/?> ?", re.IGNORECASE)
_PARTIAL_CREDIT = {"address": 0.7, "overview": 0.8, "opening_hours": 0.7}
_LABELS = [re.compile(pattern) for pattern in (r"^[A-Za-z0-9_.]++ ?[-–—] ?", r"^\d++ ", r" ?\([^()]*+\)$")]


class Place(NamedTuple):
    key: str
    rank: float
    position: Position | None
    details: dict[str, str]


def parse(files: Files, document: Document) -> None:
    seen: Counter[str] = Counter()
    kml = {name: text for name, text in files.items() if not name.endswith("json")}
    for top in read_xml(kml, document, "kml", "Placemark", *_FOLDERS):
        add_header(document, top, _KML, _RECORDS)
        _add_contents(document, top, "", seen)
    for _, text in document.each_file({name: text for name, text in files.items() if name not in kml}):
        for feature in read_geojson(text, document)[1]:
            details = {name.lower(): str(value) for name, value in feature.properties.items() if value is not None}
            place = _place(details.get("name", ""), details.get("id", ""), feature.point, details)
            document.add("place", feature.fields.get("name", "").strip('"'), feature.fields, feature.line, data=place)
    document.extra["places"] = document.data("place")  # The formula needs the order that `reconcile` may change.


def _add_contents(document: Document, parent: Node, folder: str, seen: Counter[str]) -> None:
    for node in parent.find(*_RECORDS):
        name = node.child("name").text
        fields = _KML.fields(node, _RECORDS if node.name in _FOLDERS else ()) | {"in folder": folder}
        fields |= node.misplaced("kml", *_FOLDERS)
        if node.name == "Placemark":
            document.add("place", name or node["id"], fields, node.line, data=_placemark(node, name))
        elif node.name in _FOLDERS:
            key = distinct(name[:200] or node.name, seen)
            document.add("folder", key, fields | {"kind": node.name}, node.line)
            _add_contents(document, node, key, seen)
        else:
            document.add("resource", f"{node.name} {node['id'] or name}", fields, node.line)


def _spell(name: str, value: str) -> str:
    if name == "coordinates":
        tuples = (",".join(map(plain_number, axes.split(","))) for axes in re.sub(" ?, ?", ",", value).split())
        return " ".join(axes.removesuffix(",0") if axes.count(",") == 2 else axes for axes in tuples)
    if name == "coord":
        return plain_numbers(value)
    if name in ("description", "text"):  # These hold HTML, where space beside a break or a block is not shown.
        return _BLOCK.sub(lambda tag: f"<{tag[1].lower()}>", value)
    if name in _SWITCHES:
        return {"true": "1", "false": "0"}.get(value, value)
    if name.lower().endswith("color"):
        return value.lower()
    return value if name in _WORDS else spell_number(name, value)


_KML = Vocabulary(_spell, named_by={"SimpleData": "name", "Data": "name", "SimpleField": "name"})


def _placemark(node: Node, name: str) -> Place:
    details = {entry["name"].lower(): entry.text for entry in node.find("SimpleData")}
    for label in _LABELS:
        name = label.sub("", name)
    axes = [*re.split("[, ]+", node.first("coordinates").text, maxsplit=2), ""]
    longitude, latitude = number(axes[0]), number(axes[1])
    position = None if longitude is None or latitude is None else (longitude, latitude)
    return _place(name, node["id"] or details.get("id", ""), position, details)


def _place(name: str, identifier: str, position: Position | None, details: dict[str, str]) -> Place:
    digits = re.search("[0-9]+", identifier)
    texts = {field: straightened(details.get(field, "")) for field in _PARTIAL_CREDIT}
    return Place(squeeze(name).lower(), float(digits[0]) if digits else inf, position, texts)


def _contents(document: Document) -> list[Record]:
    return [*document["place"], *document["folder"], *document["resource"]]


def _members(document: Document) -> list[tuple[str, str]]:
    return [(record["in folder"], record.key) for record in _contents(document) if record["in folder"]]


def reconcile(seed: Document, candidate: Document) -> None:
    _follow_folders(seed, candidate)
    ranks = [place.rank for place in seed.data("place")]
    if inf not in ranks and len(set(ranks)) == len(ranks):
        _put_in_seed_order(seed["place"], candidate["place"])


def _put_in_seed_order(seed: list[Record], candidate: list[Record]) -> None:
    """Numbered ids carry the order, so where a place stands in the file is free."""
    names = Counter(place.key for place in seed)
    by_name = {place.key: n for n, place in enumerate(seed) if names[place.key] == 1}
    by_rank = {place.data.rank: n for n, place in enumerate(seed)}
    candidate.sort(key=lambda place: by_name.get(place.key, by_rank.get(place.data.rank, len(seed))))


def _follow_folders(seed: Document, candidate: Document) -> None:
    """Only a folder that is itself gone can have been renamed; one that still stands was emptied."""
    standing = {folder.key for folder in candidate["folder"]} & {folder.key for folder in seed["folder"]}
    old_names = renames(*([pair for pair in _members(side) if pair[0] not in standing] for side in (seed, candidate)))
    for record in _contents(candidate):
        if record["in folder"] in old_names:
            record.fields["in folder"] = old_names[record["in folder"]]


def _accuracy(a: Place, b: Place) -> float:
    parts = [1.0] if a.key else []  # The name, which they share.
    for field, credit in _PARTIAL_CREDIT.items():
        ours, theirs = a.details[field], b.details[field]
        if ours or theirs:
            parts.append(1.0 if ours == theirs else credit * ratio(ours, theirs))
    return mean(parts)


def _by_id(places: list[Place]) -> list[str]:
    return [place.key for place in sorted(places, key=lambda place: place.rank)]


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.extra["places"], candidate.extra.get("places", [])
    places = by_key(ours, theirs, lambda place: place.key)
    accuracy, coordinates = places.mean(_accuracy), places.mean(lambda a, b: nearness(a.position, b.position))
    ordering = ratio(_by_id(ours), _by_id(theirs))
    return {
        "score": places.jaccard**2 * accuracy * sqrt((coordinates + ordering) / 2),
        "coverage_score": places.jaccard,
        "accuracy_score": accuracy,
        "coord_score": coordinates,
        "ordering_score": ordering,
    }


DOMAIN = Domain(
    title="KML landmarks",
    about="Placemarks in folders, each with a name, a position and details such as its address and opening hours.",
    reads=("*.kml", "*.geojson", "*.json"),
    typical=("*.kml",),
    lists={
        "place": "its id, name, folder, description, data, style and every vertex; an altitude of 0 may be left out, "
        "and the order is free where every id has a number of its own",
        "folder": "its name, parent and settings",
        "resource": "a style, schema, overlay or link, with all it holds",
        HEADER: "what stands around the folders, or a namespace in use",
    },
    ordered=("place",),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("place",),
    scored_by="Names kept² x accuracy of address, overview and hours x √(mean of position and order by id).",
    departures=(
        "An XML slip or another namespace costs what it spoiled, not the whole file.",
        "A name in CDATA is cleaned like any other.",
    ),
)
