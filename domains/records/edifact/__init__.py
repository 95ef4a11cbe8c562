"""UN/EDIFACT interchanges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    divide,
    each_pair,
    indel,
    mean,
    number,
    proportion,
    ratio,
)
from domains.readers.renames import seed_keys
from domains.records.edifact.syntax import Segment, read_segments

_OPENED_BY = {"UNT": "UNH", "UNE": "UNG", "UNZ": "UNB"}
_DEPTH = {"UNB": 0, "UNG": 1, "UNH": 2}
_QUALIFIED = {"ALC", "CNT", "DTM", "FTX", "LOC", "MOA", "NAD", "PCD", "PRI", "QTY", "RFF"}


@dataclass
class Part:
    """An interchange, group or message. It starts with the segment that opens it."""

    segments: list[Segment]
    envelope: str
    items: list[list[Segment]] = field(default_factory=list)
    count: int = 0  # What its trailer counts.


class Item(NamedTuple):
    article: str
    description: str
    quantities: frozenset[tuple[str, float]]
    price: float | None
    status: tuple[str, ...]
    reference: str


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        stack: list[Part] = []
        body: list[Segment] | None = None
        for segment in read_segments(text, document):
            if segment.tag in _DEPTH:
                _close(document, stack, segment.tag)
                if stack:
                    stack[-1].count += 1
                stack.append(Part([segment], _envelope_key(stack[-1].segments[0]) if stack else ""))
                body = stack[-1].segments if segment.tag == "UNH" else None
            elif any(part.segments[0].tag == _OPENED_BY.get(segment.tag) for part in stack):
                _close(document, stack, _OPENED_BY[segment.tag], segment)
                body = None
            elif body is None:
                document.unread(f"{segment.tag}+{segment.text}", segment.line)
            else:
                if segment.tag == "LIN":
                    body = []
                    stack[-1].items.append(body)
                elif segment.tag in ("UNS", "CNT"):
                    body = stack[-1].segments
                body.append(segment)
        _close(document, stack, "UNB")


def _envelope_key(head: Segment) -> str:
    return f"{head.tag} {head.value(5)}"


def _close(document: Document, stack: list[Part], tag: str, trailer: Segment | None = None) -> None:
    while stack and _DEPTH[stack[-1].segments[0].tag] >= _DEPTH[tag]:
        part = stack.pop()
        head = part.segments[0]
        reference = head.value(1 if head.tag == "UNH" else 5)
        if head.tag == "UNH":
            part.count = len(part.segments) + sum(map(len, part.items)) + 1
            _add_message(document, part)
        else:
            fields = {"header": head.text, "envelope": part.envelope}
            document.add("envelope", _envelope_key(head), fields, head.line)
        if trailer is None or head.tag != tag:
            document.problem(f"{head.tag} {reference} has no trailer", head.line)
        elif number(trailer.value(1)) != part.count or trailer.elements[2:] != ((reference,),):
            document.problem(f"{trailer.tag}+{trailer.text} has the wrong count or reference", trailer.line)


def _add_message(document: Document, message: Part) -> None:
    head = message.segments[0]
    name = f"{head.value(2)} {_last(message.segments, 'BGM').value(2) or head.value(1)}"
    # Line numbers stand here, so that renumbering after a lost item is not a fault in every later one.
    numbers = [item[0].value(1).lstrip("0") for item in message.items]
    counted = numbers == [str(n) for n in range(1, len(numbers) + 1)]
    fields = {"envelope": message.envelope, "line numbers": "" if counted else " ".join(numbers) or "none"}
    document.add("message", name, fields | _fields(message.segments), head.line, data=message)
    for item in message.items:
        line = Segment((item[0].elements[0], *item[0].elements[2:]), item[0].line)
        key = item[0].value(3) or _last(item, "PIA").value(2)
        document.add("line item", key, {"message": name} | _fields([line, *item[1:]]), line.line, data=Part(item, ""))


def _name(segment: Segment) -> str:
    return f"{segment.tag} {segment.value(1)}" if segment.tag in _QUALIFIED else segment.tag


def _fields(segments: list[Segment]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for segment in segments:
        text = segment.text
        if segment.tag in _QUALIFIED:
            text = text.removeprefix(segment.value(1)).removeprefix(":")
        values.setdefault(_name(segment), []).append(text or "(empty)")
    return {name: "' ".join(texts) for name, texts in values.items()}


def _last(segments: list[Segment], tag: str) -> Segment:
    return next((segment for segment in reversed(segments) if segment.tag == tag), Segment((), 0))


def _order(part: Part) -> str:
    return ", ".join(map(_name, part.segments))


def _orders(document: Document) -> dict[object, set[str]]:
    orders: dict[object, set[str]] = {}
    for record in document["message"] + document["line item"]:
        orders.setdefault(record.identity, set()).add(_order(record.data))
    return orders


def reconcile(seed: Document, candidate: Document) -> None:
    for holder, kinds in {"envelope": ("envelope", "message"), "message": ("line item",)}.items():
        names = seed_keys(seed, candidate, holder)
        for record in (record for kind in kinds for record in candidate[kind] if record[holder] in names):
            record.fields[holder] = names[record[holder]]
    # Order says which party or charge a segment belongs to. It is listed where nothing else differs.
    for record in candidate["message"] + candidate["line item"]:
        if (known := seed.view(_orders).get(record.identity)) and _order(record.data) not in known:
            record.fields["segment order"] = _order(record.data)


def _item(segments: list[Segment]) -> Item:
    quantities = {qty.value(1): number(qty.value(1, 1)) or 0.0 for qty in segments if qty.tag == "QTY"}
    return Item(
        segments[0].value(3),
        " ".join(filter(None, _last(segments, "IMD").element(3))).lower(),
        frozenset(quantities.items()),
        number(_last(segments, "PRI").value(1, 1)),
        _last(segments, "FTX").element(3),
        _last(segments, "RFF").value(1, 1),
    )


def _similarity(a: Item, b: Item, text_ratio: Callable[[str, str], float] = ratio) -> float:
    quantities = divide(len(a.quantities & b.quantities), len(dict(a.quantities | b.quantities)))
    price = float(a.price == b.price) if a.price is None or b.price is None else proportion(a.price, b.price)
    labels = 0.2 * (a.article == b.article) + 0.1 * (a.status == b.status) + 0.1 * (a.reference == b.reference)
    return labels + 0.2 * text_ratio(a.description, b.description) + 0.25 * quantities + 0.15 * price


def _header_accuracy(a: list[Segment], b: list[Segment]) -> float:
    lasts = [(_last(a, tag).elements, _last(b, tag).elements) for tag in ("DTM", "RFF", "CUX")]
    checks = [float(x == y) for x, y in [(a[0].element(2), b[0].element(2)), *lasts] if x]
    ours, theirs = ({segment.elements for segment in side if segment.tag == "NAD"} for side in (a, b))
    if ours:
        checks.append(len(ours & theirs) / len(ours))
    return mean(checks)


def _message_scores(a: Part, b: Part) -> tuple[float, float, float]:
    ours, theirs = list(map(_item, a.items)), list(map(_item, b.items))
    items = by_assignment(ours, theirs, each_pair(lambda x, y: _similarity(x, y, indel)), identity=tuple)
    kept = [value for pair in items if (value := _similarity(*pair)) > 0.3]
    nothing = float(not ours and not theirs)
    return _header_accuracy(a.segments, b.segments), divide(len(kept), len(ours), nothing), mean(kept, nothing)


def _partners(seed: list[Part], candidate: list[Part]) -> Iterator[tuple[Part, Part]]:
    waiting = [(_last(message.segments, "RFF").value(1, 1), len(message.items), message) for message in candidate]
    for message in seed[: len(candidate)]:
        reference, size = _last(message.segments, "RFF").value(1, 1) or None, len(message.items)
        place = next((n for n, other in enumerate(waiting) if other[0] == reference), None)
        if place is None:
            place = max(range(len(waiting)), key=lambda n: proportion(size, waiting[n][1]))
        yield message, waiting.pop(place)[2]


def formula(seed: Document, candidate: Document) -> Components:
    scores = [_message_scores(*pair) for pair in _partners(seed.data("message"), candidate.data("message"))]
    messages = divide(len(scores), len(seed["message"]))
    header, items, detail = (mean((score[n] for score in scores), empty=0.0) for n in range(3))
    return {
        "score": messages**2 * items**1.5 * (0.2 * header + 0.8 * detail),
        "message_coverage": messages,
        "header_accuracy": header,
        "item_coverage": items,
        "item_detail_accuracy": detail,
    }


DOMAIN = Domain(
    title="EDIFACT messages",
    about="Orders, invoices and despatch advices as tagged segments: an envelope, a header and line items.",
    reads=("*.edi", "*.edifact", "*.txt"),
    typical=("*.edi", "*.edifact"),
    lists={
        "line item": "every segment from its LIN on, their order, and the message that holds it",
        "message": "every segment outside the items, their order, and line numbers that do not count from 1",
        "envelope": "its UNB or UNG; a trailer's count and reference are checked",
    },
    ordered=("line item", "message"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("line item",),
    scored_by="Messages found² x items found^1.5 x (0.2 header + 0.8 article, description, quantity, price and so on).",
    departures=(
        "A decimal comma is read; the published reader takes such a price as absent and such a quantity as 0.",
        "A bad segment or a missing UNT does not void the file.",
    ),
)
