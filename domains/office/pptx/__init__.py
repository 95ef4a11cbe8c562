"""PowerPoint decks."""

from docrelay.scoring import BinaryFiles, Document, Domain
from domains.office._ooxml.reading import SHARED_LISTS, read_packages
from domains.office.pptx.deck import read_deck
from domains.office.pptx.reconciling import reconcile


def parse(files: BinaryFiles, document: Document) -> None:
    read_packages(files, document, "p:presentation", read_deck)


DOMAIN = Domain(
    title="PowerPoint decks",
    about="Slides, with their text, tables, pictures, charts, notes and comments.",
    reads=("*.pptx", "*.pptm", "*.potx"),
    typical=("*.pptx", "*.pptm", "*.potx"),
    binary=True,
    lists={
        "slide": "its layout, section, background, transition and animations, and whether it is hidden",
        "shape": "a placeholder, text box, line or group: its place, size and formatting",
        "paragraph": "its text, level, layout, formatting, links and fields; "
        "in a table, also the settings of the cell and row that it starts",
        "table": "its place, style and column widths",
        "note": "each paragraph of the speaker's notes",
        "comment": "its text and author",
        "layout": "the design of each layout and master that the seed uses",
        "setting": "the size of the slides, custom shows and protection",
        **SHARED_LISTS,
    },
    ordered=("slide", "shape", "paragraph", "note", "picture"),
    keyed=("slide", "shape", "table", "picture", "chart"),
    drawing="domains.pictures.pptx:draw",
    parse=parse,
    reconcile=reconcile,
    scored_by="Fidelity: the share of records that are intact. There is no published evaluator.",
)
