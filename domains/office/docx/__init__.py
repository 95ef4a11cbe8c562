"""Word documents."""

from docrelay.scoring import BinaryFiles, Document, Domain
from domains.office._ooxml.reading import SHARED_LISTS, match_definitions, read_packages
from domains.office.docx.body import read_document


def parse(files: BinaryFiles, document: Document) -> None:
    read_packages(files, document, "w:document", read_document)


def reconcile(seed: Document, candidate: Document) -> None:
    match_definitions(seed, candidate, "style")


DOMAIN = Domain(
    title="Word documents",
    about="Paragraphs and tables, with their formatting, links, notes, comments and tracked changes.",
    reads=("*.docx", "*.docm", "*.dotx"),
    typical=("*.docx", "*.docm", "*.dotx"),
    binary=True,
    lists={
        "paragraph": "its text, style, list, layout, formatting, links, fields, anchors, objects and tracked changes; "
        "in a table, also the settings of the cell and row that it starts",
        "table": "its style, column widths and layout",
        "header": "each paragraph of a header, and the pages that show it",
        "footer": "each paragraph of a footer, and the pages that show it",
        "footnote": "each paragraph of a footnote, and the word that the note follows",
        "endnote": "each paragraph of an endnote, and the word that the note follows",
        "comment": "its text, author and state, and the words that it is on",
        "shape": "a text box or drawing: its size, place and formatting",
        "section": "its page size, margins, columns and numbering",
        "style": "the formatting of each style that the seed uses",
        "setting": "protection, change tracking and other settings of the document",
        **SHARED_LISTS,
    },
    ordered=("paragraph", "header", "footer", "footnote", "endnote", "section", "picture"),
    drawing="domains.pictures.docx:draw",
    parse=parse,
    reconcile=reconcile,
    scored_by="Fidelity: the share of records that are intact. There is no published evaluator.",
)
