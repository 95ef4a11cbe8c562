"""A whole document: its body, and the headers, notes, comments and settings around it."""

from collections import Counter

from docrelay.scoring import Record
from domains.office._ooxml.describing import contents, meaning
from domains.office._ooxml.markup import NOTHING, Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import add_theme
from domains.office._ooxml.spans import TRACKED, Span, joined, shortened, text_fields
from domains.office.docx.properties import in_words, properties
from domains.office.docx.runs import RunReader, revisions_in
from domains.office.docx.stories import Reference, Story, Where
from domains.office.docx.styles import Styles

_PAGES = {"default": "all pages", "first": "the first page", "even": "even pages"}
_SETTINGS = (
    *("w:trackRevisions", "w:documentProtection", "w:writeProtection", "w:evenAndOddHeaders", "w:mirrorMargins"),
    *("w:mailMerge", "w:docVars", "w:autoHyphenation", "w:attachedTemplate"),
)


def read_document(main: Part) -> None:
    styles = Styles(main)
    body = Story(main, styles)
    body.read(main.root.child("w:body"), Where())
    stories = [body, *_add_sections(main, styles)]
    stories += [_add_notes(main, kind, body.references, styles) for kind in ("footnote", "endnote")]
    _add_comments(main, stories, styles)
    styles.add_records()
    add_theme(main.related("theme"))
    settings = main.related("settings")
    for part, nodes in ((settings, settings.root.all(*_SETTINGS)), (main, main.root.all("w:background"))):
        for node in nodes:
            value = contents(node, part) or "1"
            if value != "0":
                part.add("setting", node.name, {"value": value}, node)


def _add_sections(main: Part, styles: Styles) -> list[Story]:
    stories = []
    shown: dict[tuple[str, str], list[Record]] = {}
    main.check_order(main.root.child("w:body"), "p sectPr")
    for count, section in enumerate(main.root.find("w:sectPr"), 1):
        fields = {"layout": ", ".join(in_words(properties(section, main))), TRACKED: "; ".join(revisions_in(section))}
        main.add("section", "", fields, section, place=f"section {count}", label=f"section {count}")
        references = section.all("w:headerReference", "w:footerReference")
        for reference in sorted(references, key=lambda node: node["type"]):
            kind, pages = reference.name.removesuffix("Reference"), _PAGES.get(reference["type"], "all pages")
            part = main.open(reference["r:id"])
            records = main.package.document.lists.setdefault(kind, [])
            start = len(records)
            stories.append(Story(part, styles))
            stories[-1].read(part.root, Where(kind, f"section {count}, {kind}", {"shown on": pages}))
            own = records[start:]
            # A copy of the previous section's is as good as none, and so is a blank one that replaces nothing.
            if _seen(own) == _seen(shown.get((kind, pages), [])):
                del records[start:]
            shown[kind, pages] = own
    return stories


def _seen(paragraphs: list[Record]) -> list[object]:
    is_blank = not any(record.data.spans for record in paragraphs)
    return [] if is_blank else [record.identity for record in paragraphs]


def _add_notes(main: Part, kind: str, references: list[Reference], styles: Styles) -> Story:
    """A note that nothing refers to is lost to the reader, so it gives no record."""
    part = main.related(f"{kind}s")
    story = Story(part, styles)
    notes = {note["id"]: note for note in part.root.children}
    read: Counter[str] = Counter()
    for reference in references:
        note_id = reference.node["id"]
        if reference.node.name != f"{kind}Reference":
            continue
        read[note_id] += 1
        if note_id not in notes:
            main.fault(f"a {kind} is referred to and is not there", reference.place)
        elif read[note_id] == 1:
            story.read(notes[note_id], Where(kind, f"{reference.place}, {kind} {len(read)}", {"after": reference.word}))
    return story


def _add_comments(main: Part, stories: list[Story], styles: Styles) -> None:
    part = main.related("comments")
    comments = {comment["id"]: comment for comment in part.root.children}
    unread = set(comments)
    states = {node["paraId"]: node for node in main.related("commentsextended").root.children}
    for story in stories:
        for reference in story.references:
            comment_id = reference.node["id"]
            if reference.node.name == "commentReference" and comment_id not in comments:
                main.fault("a comment is referred to and is not there", reference.place)
            elif reference.node.name == "commentReference" and comment_id in unread:
                unread.remove(comment_id)
                on = shortened("".join(story.commented.get(comment_id, []))) or reference.word
                _add_comment(part, comments[comment_id], {"on": on}, reference.place, states, styles)


def _add_comment(
    part: Part, comment: Node, fields: dict[str, str], place: str, states: dict[str, Node], styles: Styles
) -> None:
    runs = RunReader(part, styles)
    spans: list[Span] = []
    state = NOTHING
    for paragraph in comment.find("w:p"):
        if spans:
            spans.append(Span("\n", frozenset()))
        style_id = paragraph.child("w:pPr", "w:pStyle")["val"] or styles.default
        spans += runs.read(paragraph, styles.inherited(style_id, "w:rPr")).spans
        state = states.get(paragraph["paraId"], state)
    fields = text_fields(joined(spans)) | fields | {"author": comment["author"]}
    fields["image"] = ", ".join(meaning(part, image["r:embed"]) for image in comment.find("a:blip"))
    fields |= {"resolved": "yes" if state.flag("done") else "", "reply": "yes" if state["paraIdParent"] else ""}
    part.add("comment", fields["text"], fields, comment, place, label=f"by {comment['author']}", spans=joined(spans))
