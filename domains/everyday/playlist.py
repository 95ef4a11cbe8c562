"""XSPF playlists."""

from math import sqrt
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, by_key, divide, plain_number, ratio
from domains.readers.xml import HEADER, Node, Vocabulary, add_header, read_xml

# The points at stake, and those that a wholly similar but unequal text would win.
_POINTS = {
    "album": (2, 1.5),
    "year": (1, 0),
    "label": (1, 0.5),
    "rotation": (0.5, 0),
    "local": (0.25, 0),
    "request": (0.25, 0),
}
_FLAGS = ("local", "request")


class Track(NamedTuple):
    key: tuple[str, str]
    annotation: str
    details: dict[str, str]


def parse(files: Files, document: Document) -> None:
    for top in read_xml(files, document, "playlist", "track"):
        if wrapper := top.child("xspf"):
            document.problem("the playlist is wrapped in <xspf>", wrapper.line)
        add_header(document, wrapper or top, _XSPF, ("track",))
        for node in top.find("track"):
            title, creator = node.child("title").text, node.child("creator").text
            key = " by ".join(filter(None, (title, creator))) or node.child("location").text
            document.add("track", key, _XSPF.fields(node) | node.misplaced("trackList"), node.line, data=_track(node))


def _spell(name: str, value: str) -> str:
    if name == "meta" and value.lower() in ("true", "false"):
        return value.lower()
    return plain_number(value) if name in ("duration", "trackNum") else value


_XSPF = Vocabulary(_spell, named_by={"meta": "rel", "link": "rel", "extension": "application"})


def _track(node: Node) -> Track:
    details = {meta["rel"]: meta.text.lower() for meta in node.all("meta")}
    details["album"] = node.child("album").text.lower()
    details |= {flag: "" for flag in _FLAGS if details.get(flag) != "true"}
    key = (node.child("title").text.lower(), node.child("creator").text.lower())
    return Track(key, node.child("annotation").raw.strip(), details)


def _metadata(a: Track, b: Track) -> float:
    won = stake = 0.0
    for name, (points, partial) in _POINTS.items():
        ours, theirs = a.details.get(name, ""), b.details.get(name, "")
        if ours or theirs:
            stake += points
            won += points if ours == theirs else partial * ratio(ours, theirs)
    return divide(won, stake)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.data("track"), candidate.data("track")
    tracks = by_key(ours, theirs, lambda track: track.key)
    metadata, annotation = tracks.mean(_metadata), tracks.mean(lambda a, b: ratio(a.annotation, b.annotation))
    sequence = ratio([track.key for track in ours], [track.key for track in theirs])
    return {
        "score": tracks.jaccard**2 * metadata * sqrt((annotation + sequence) / 2),
        "track_coverage_score": tracks.jaccard,
        "track_metadata_score": metadata,
        "annotation_score": annotation,
        "sequence_score": sequence,
    }


DOMAIN = Domain(
    title="XSPF playlist",
    about="Tracks in playing order, each with a title, artist, album, notes and whatever else a station logs.",
    reads=("*.xspf",),
    typical=("*.xspf",),
    lists={
        "track": "every child element, in any order; a location is only text",
        HEADER: "the playlist's own title, author, notes and date, or a namespace in use",
    },
    ordered=("track",),
    parse=parse,
    formula=formula,
    weighs=("track",),
    scored_by="Tracks kept² x album, year, label, rotation and flags x √(mean of annotations and order).",
    departures=(
        "An XML slip or a missing namespace costs what it spoiled, not the whole file.",
        "A title or artist folded onto another line is the same.",
    ),
)
