"""A draft as weavers set it out: threading on top, tie-up in the corner, treadling at the side, and the cloth."""

from collections.abc import Iterable
from itertools import groupby

from docrelay.drawing import FAINT, INK, RULE, Box, CannotDraw, Panel, Picture, coordinate, flow
from docrelay.scoring import Document, Record

MOST_THREADS, MOST_SHAFTS = 400, 64
Cell = tuple[int, int]


def draw(document: Document, picture: Picture) -> None:
    ends, picks = _numbered(document["end"], MOST_THREADS), _numbered(document["pick"], MOST_THREADS)
    treadles = _numbered(document["treadle"], MOST_SHAFTS)
    if not ends and not picks:
        raise CannotDraw("it has no threading and no treadling")
    if len(ends) < len(document["end"]) or len(picks) < len(document["pick"]):
        picture.note(f"Ends and picks are drawn up to number {MOST_THREADS}.")
    across, down, shafts, pedals = map(max, zip(_size(document), picture.seed.view(_size), strict=True))
    unit = max(3, min(12, 580 // (across + pedals + 4)))
    left, top = across + 1, shafts + 3  # In cells: where the treadling and the cloth begin.
    panel = picture.panel(width=max(400, (left + pedals + 2) * unit + 20))

    def box(x: int, y: int, width: int = 1, height: int = 1) -> Box:
        return Box(10 + x * unit, 10 + y * unit, width * unit, height * unit)

    for area in (box(0, 2, across, shafts), box(left, 2, pedals, shafts), box(left, top, pedals, down)):
        _draw_squares(panel, area, unit)
    settings = {record.key.lower(): record["value"] for record in document["setting"]}
    palette = _palette(document, settings)
    warp = {n: _yarn(end, settings.get("[warp] color"), palette, "#30405c") for n, end in ends.items()}
    weft = {n: _yarn(pick, settings.get("[weft] color"), palette, "#f3efe4") for n, pick in picks.items()}
    filled: list[Cell] = []
    for n, end in ends.items():  # The first end is on the right, beside the tie-up.
        filled += [(across - n, shafts + 2 - shaft) for shaft in _listed(end["shafts"])]
        panel.rect(box(across - n, 0), warp[n])
        panel.rect(box(across - n, top, 1, down), warp[n])
        panel.spot(end, box(across - n, 0, 1, shafts + 2))
    for n, treadle in treadles.items():
        filled += [(left + n - 1, shafts + 2 - shaft) for shaft in _listed(treadle["shafts"])]
        panel.spot(treadle, box(left + n - 1, 2, 1, shafts))
    threading = [_listed(ends[n]["shafts"]) if n in ends else set() for n in range(across, 0, -1)]
    rising = settings.get("[weaving] rising shed") != "false"
    for n, pick in picks.items():
        pressed = _listed(pick["treadles"] or pick["shafts"])
        moved = _listed(pick["shafts"]) or {s for t in pressed if t in treadles for s in _listed(treadles[t]["shafts"])}
        filled += [(left + pedal - 1, top + n - 1) for pedal in pressed]
        floats = _runs(not threaded or threaded.isdisjoint(moved) == rising for threaded in threading)
        panel.path(_squares(box(x, top + n - 1, length) for x, length in floats), weft[n])
        panel.rect(box(left + pedals + 1, top + n - 1), weft[n])
        panel.spot(pick, box(left, top + n - 1, pedals + 2))
    panel.path(_squares(box(x, y) for x, y in filled), INK)
    panel.rect(box(0, top, across, down), stroke=FAINT)
    panel.shapes = ['<g shape-rendering="crispEdges">', *panel.shapes, "</g>"]
    yarns = [(f"■ {record.key}", record, palette[record.key]) for record in document["colour"][:60]]
    panel.height = flow(panel, 16 + (top + down) * unit, yarns, 13) + 4


def _listed(text: str) -> set[int]:
    numbers = (int(word) for word in text.split(",") if word.strip().isdecimal() and len(word) < 9)
    return {number for number in numbers if 0 < number <= MOST_SHAFTS}


def _numbered(records: list[Record], most: int) -> dict[int, Record]:
    return {int(record.key): record for record in records if record.key.isdecimal() and 0 < int(record.key) <= most}


def _size(document: Document) -> tuple[int, int, int, int]:
    """Ends, picks, shafts, and treadles or the shafts of a lift plan."""
    ends, picks = (max(_numbered(document[kind], MOST_THREADS), default=1) for kind in ("end", "pick"))
    shafts = [shaft for record in document["end"] + document["treadle"] for shaft in _listed(record["shafts"])]
    pedals = [pedal for pick in document["pick"] for pedal in _listed(pick["treadles"] or pick["shafts"])]
    return ends, picks, max(shafts, default=1), max([1, *pedals, *_numbered(document["treadle"], MOST_SHAFTS)])


def _palette(document: Document, settings: dict[str, str]) -> dict[str, str]:
    full = coordinate(settings.get("[color palette] range", "").rpartition(",")[2]) or 255
    palette = {}
    for record in document["colour"]:
        channels = [*(coordinate(part) or 0 for part in record["rgb"].split(",")), 0, 0][:3]
        palette[record.key] = "#" + "".join(f"{round(255 * min(1, max(0, value / full))):02x}" for value in channels)
    return palette


def _yarn(thread: Record, usual: str | None, palette: dict[str, str], otherwise: str) -> str:
    return palette.get((thread["colour"] or usual or "").partition(",")[0], otherwise)


def _runs(flags: Iterable[bool]) -> Iterable[tuple[int, int]]:
    """The start and length of each run of true flags."""
    start = 0
    for flag, group in groupby(flags):
        length = len(list(group))
        if flag:
            yield start, length
        start += length


def _squares(boxes: Iterable[Box]) -> str:
    return "".join([f"M{x},{y}h{width}v{height}h-{width}z" for x, y, width, height in boxes])


def _draw_squares(panel: Panel, area: Box, unit: int) -> None:
    x, y, width, height = map(int, area)
    rules = [f"M{x},{y + offset}h{width}" for offset in range(0, height + 1, unit)]
    rules += [f"M{x + offset},{y}v{height}" for offset in range(0, width + 1, unit)]
    panel.path("".join(rules), stroke=RULE)
