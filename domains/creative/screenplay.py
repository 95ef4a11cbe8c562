"""Stage plays in plain text."""

import re
from collections.abc import Iterator

from docrelay.scoring import Components, Document, Domain, Files, jaccard, numbered, ratio, squeeze, weighted
from domains.readers.piecewise import piecewise_ratio

_QUOTES = str.maketrans("‘’“”", "''\"\"")
_HEADING = re.compile(r"#+ ?(CHARACTERS|SCENE|DIALOGUE)\b ?:? ?(.*)", re.IGNORECASE)
_CAST = re.compile(r"[-*+•] ([^:]+):?(.*)")
_SPEECH = re.compile(r"(\w[\w '.&,/-]{0,60}+)(\([^()]{0,300}\))? ?:(.*)")
_SMALL_LETTERS = re.compile(r" and |\bMa?c(?=[A-Z])")  # All that a name in capitals may hold.
_LABELLED = re.compile(r"(\()?(SD ?\d+|stage direction): ?(.*)", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\) ?")
_PUNCTUATION = re.compile(r"[^\w\s]")


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        section = ""
        for line, paragraph in _paragraphs(text.translate(_QUOTES)):
            document.extra.setdefault("text", []).append(_clean(paragraph))
            if heading := _HEADING.match(paragraph):
                section = heading[1].upper()
                document.add("passage", "", {"heading": f"{section} {heading[2]}".strip()}, line, label=section)
            elif section == "CHARACTERS" and (cast := _CAST.match(paragraph)):
                document.add("character", cast[1].strip(), {"description": cast[2].strip()}, line)
            elif section == "SCENE" and not _speech(paragraph):
                document.add("passage", "", {"scene": paragraph}, line, label="setting the scene")
            else:
                _add_dialogue(document, paragraph, line, in_play=bool(section))


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    block: list[tuple[int, str]] = []
    for line, content in numbered(text + "\n"):
        content = squeeze(content)
        if content and not content.startswith("#"):
            block.append((line, content))
            continue
        yield from _unwrapped(block)
        block = []
        if content:
            yield line, content


def _unwrapped(block: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A block is one wrapped paragraph, unless it is a list or its speeches have no blank lines between them."""
    listed = bool(block and _CAST.match(block[0][1]))
    compact = any(_speech(content) for _, content in block[1:])
    paragraphs: list[tuple[int, list[str]]] = []
    after_direction = False
    for line, content in block:
        direction = compact and content[0] == "(" and content[-1] == ")"
        if not paragraphs or direction or after_direction or (_CAST.match(content) if listed else _speech(content)):
            paragraphs.append((line, [content]))
        else:
            is_broken_word = re.search(r"\w-$", paragraphs[-1][1][-1][-2:])
            paragraphs[-1][1].append(content if is_broken_word else f" {content}")
        after_direction = direction
    return ((line, "".join(parts)) for line, parts in paragraphs)


def _speech(paragraph: str) -> re.Match[str] | None:
    found = _SPEECH.match(paragraph)
    return found if found and _SMALL_LETTERS.sub("", found[1]).isupper() else None


def _add_dialogue(document: Document, paragraph: str, line: int, *, in_play: bool) -> None:
    label = ""
    if labelled := _LABELLED.match(paragraph):
        label, paragraph = labelled[2], labelled[3].removesuffix(")" if labelled[1] else "")
        paragraph = paragraph if paragraph.startswith("(") else f"({paragraph})"
    if speech := _speech(paragraph):
        speaker, words = speech[1].strip(), squeeze(f"{speech[2] or ''} {speech[3]}")
        document.extra.setdefault("speeches", []).append((speaker, _clean(_ASIDE.sub("", speech[3]))[:80]))
        document.add("passage", "", {"speaker": speaker, "speech": words}, line, label=f"of {speaker}")
    elif paragraph[0] + paragraph[-1] in ("()", "[]"):
        document.extra.setdefault("directions", []).append(_clean(paragraph))
        fields = {"direction": paragraph[1:-1].strip() or "()", "label": label}
        document.add("passage", "", fields, line, label="of stage direction")
    elif in_play:  # Its place matters: it may carry on the speech before it.
        document.add("passage", "", {"text": f"{label} {paragraph}".strip()}, line, label="of prose")
    else:
        document.unread(f"{label} {paragraph}", line)


def _clean(text: str) -> str:
    return squeeze(_PUNCTUATION.sub("", text.lower()))


def formula(seed: Document, candidate: Document) -> Components:
    def both(name: str) -> Iterator[list[str]]:
        return (side.extra.get(name, []) for side in (seed, candidate))

    cast = ([character.key for character in side["character"]] for side in (seed, candidate))
    return weighted(
        dialogue_sequence_score=(0.45, ratio(*both("speeches"))),
        character_coverage_score=(0.20, jaccard(*cast)),
        stage_direction_score=(0.20, piecewise_ratio(*both("directions"))),
        text_similarity_score=(0.15, piecewise_ratio(*both("text"))),
    )


DOMAIN = Domain(
    title="Stage plays",
    about="A cast list, a scene and dialogue: speeches as `NAME: text`, stage directions in parentheses.",
    reads=("*",),
    lists={
        "character": "its description",
        "passage": "a speech with its speaker and asides, a direction, a scene paragraph or a heading; not line breaks",
    },
    ordered=("passage",),
    parse=parse,
    formula=formula,
    weighs=("passage",),
    scored_by="0.45 speeches (speaker and first 80 characters) + 0.20 cast + 0.20 stage directions + 0.15 whole text.",
    departures=(
        "Wrapped lines are joined, headings of any level are read, and a speech counts under any heading or none.",
        "A name may hold full stops, digits, hyphens, accents and `Mc`, and a cast line needs no description.",
        "The two character ratios come from the longest common subsequence, which can be higher.",
    ),
)
