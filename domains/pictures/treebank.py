"""Each sentence as a dependency tree, with arcs over its words."""

from docrelay.drawing import FAINT, INK, WIDTH, Box, Panel, Picture, clipped, text_width
from docrelay.scoring import Document, Record

MOST_SENTENCES, MOST_WORDS = 60, 200
_LEVEL = 21
_ARC = "#41566e"


def draw(document: Document, picture: Picture) -> None:
    sentences = picture.excerpt(document["sentence"], MOST_SENTENCES, "sentences", lambda s: [s, *s.data.names])
    for sentence in sentences:
        words = [token for token in sentence.data.names if token.data.id.isdigit()]
        if len(words) > MOST_WORDS:
            picture.note(f"Of each sentence, the first {MOST_WORDS} words are drawn.")
        panel = picture.panel(sentence.key)
        _draw_tree(panel, words[:MOST_WORDS])
        panel.text((12, 18), clipped(sentence["text"], panel.width - 24, 11), 11, FAINT, italic=True)
        panel.spot(sentence, Box(8, 5, panel.width - 16, 18))


def _levels(arcs: list[tuple[int, int]], count: int) -> dict[tuple[int, int], int]:
    """Each arc stands one level over the shorter ones that it spans."""
    heights, levels = [0] * count, {}
    for arc in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
        left, right = sorted(arc)
        levels[arc] = max(heights[left:right]) + 1
        heights[left:right] = [levels[arc]] * (right - left)
    return levels


def _draw_tree(panel: Panel, words: list[Record]) -> None:
    places = {word.data.id: place for place, word in enumerate(words)}
    heads = {n: places[word.data.head] for n, word in enumerate(words) if places.get(word.data.head, n) != n}
    levels = _levels(list(heads.items()), len(words))
    top = max(levels.values(), default=0) + 1
    base = 34 + top * _LEVEL
    boxes, x = [], 10.0
    for word in words:
        texts = (word.data.form[:30], 13), (word.data.lemma[:30], 9), (word.data.deprel[:14], 10), ("PUNCT", 9)
        boxes.append(Box(x, base + 2, max(text_width(text, size) for text, size in texts) + 10, 43))
        x += boxes[-1].width + 2
    panel.width, panel.height = max(WIDTH, x + 8), base + 52
    middles = [box.x + box.width / 2 for box in boxes]
    labels = []
    for place, (word, box, x) in enumerate(zip(words, boxes, middles, strict=True)):
        panel.text((x, base + 16), word.data.form[:30], 13, anchor="middle")
        panel.text((x, base + 29), word.data.upos[:8], 9, _ARC, anchor="middle", bold=True)
        panel.text((x, base + 40), word.data.lemma[:30], 9, FAINT, anchor="middle")
        panel.spot(word, box)
        for field in ("form", "lemma", "upos", "xpos", "feats", "misc"):
            panel.spot(word, box, field)
        if place in heads:
            y = base - levels[place, heads[place]] * _LEVEL
            side = 1 if place > heads[place] else -1
            start = middles[heads[place]] + 5 * side
            line = [(start, base), (start + 4 * side, y), (x - 4 * side, y), (x, base)]
        else:
            y, start = base - top * _LEVEL, x
            line = [(x, y), (x, base)]
        panel.line(line, _ARC, dashed=place not in heads and word.data.head != "0")
        panel.polygon([(x, base + 1), (x - 3, base - 5), (x + 3, base - 5)], _ARC)
        labels.append(((start + x) / 2, y, word))
        panel.spot(word, line, "head")
    for x, y, word in labels:
        width = text_width(word.data.deprel[:14], 9) + 2
        panel.rect(Box(x - width / 2, y - 11, width, 10), "#fff")
        panel.text((x, y - 3), word.data.deprel[:14], 9, INK, anchor="middle")
        panel.spot(word, Box(x - width / 2 - 2, y - 13, width + 4, 14), "deprel")
