"""What the three Office domains share: limits, faults of the package, and parts that nothing else reads."""

import pytest

import docrelay
from docrelay.core import limits
from docrelay.scoring.reference import Reference
from domains import get_domain
from tests.domains.office_files import damage, replaced, unzip, zipped
from tests.domains.starters import starter

((NAME, SEED),) = starter("docx").seed.items()
BODY, RELATIONSHIPS = "word/document.xml", "word/_rels/document.xml.rels"


def evaluation(candidate):
    return docrelay.compare("docx", {NAME: SEED}, {NAME: candidate})


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password or is in the old binary format"),
        (SEED[:5000], "cut off"),
        (zipped({f"report/{name}": data for name, data in unzip(SEED).items()}), "extra folder"),
        (zipped({"notes.txt": b"hello"}), "no Office document"),
        (next(iter(starter("xlsx").seed.values())), "holds a <workbook>, not a <document>"),
        (replaced(SEED, BODY, "Summary", "Bats & bridges"), "word/document.xml: ill-formed XML"),
        (replaced(SEED, BODY, "<w:document", '<!DOCTYPE d [<!ENTITY e "x">]><w:document'), "DOCTYPE"),
        (replaced(SEED, BODY, "<w:body>", "<w:body>" + "<w:sdt>" * 200), "nested deeper than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(candidate, cause):
    result = evaluation(candidate)
    assert result["score"] == 0
    assert cause in result["detailed_error"]


@pytest.mark.parametrize("limit", ["MAX_OFFICE_PARTS", "MAX_OFFICE_BYTES", "MAX_OFFICE_XML_BYTES", "MAX_OFFICE_TAGS"])
def test_a_seed_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(docrelay.InputError, match="over the limit of 5 "):
        evaluation(SEED)


@pytest.mark.parametrize(
    ("part", "pattern", "replacement", "fault"),
    [
        (BODY, 'r:embed="[^"]*"', 'r:embed="gone"', "<blip> refers to a relationship that is not there"),
        (BODY, 'Ignorable="', 'Ignorable="w99 ', "a prefix in mc:Ignorable is not declared"),
        (RELATIONSHIPS, "(<Relationship .*?>)", r"\1\1", "two relationships have the same id"),
        (RELATIONSHIPS, "media/image", "media/other", "a part is missing (image)"),
        ("[Content_Types].xml", '<Default Extension="png".*?>', "", "a part has no content type"),
        ("[Content_Types].xml", "document.main", "template.main", "extension contradicts its content type"),
        ("word/footnotes.xml", "gauge", "\x01", "ill-formed XML"),
    ],
)
def test_what_office_would_call_corrupt_is_a_fault_unless_the_seed_has_it(part, pattern, replacement, fault):
    corrupt = replaced(SEED, part, pattern, replacement)
    assert any(fault in problem for problem in evaluation(corrupt)["problems"])
    assert damage(NAME, corrupt, zipped(dict(reversed(unzip(corrupt).items())))) == []


@pytest.mark.parametrize(("kind", "listed_as"), [("vbaProject", "macros"), ("somethingNew", "part")])
def test_a_part_that_is_not_understood_is_a_record(kind, listed_as):
    relationship = f'<Relationship Id="x" Type="http://example.org/{kind}" Target="extra.png"/></Relationships>'
    linked = unzip(replaced(SEED, RELATIONSHIPS, "</Relationships>", relationship))
    first, second = (zipped(linked | {"word/extra.png": content}) for content in (b"one", b"two"))
    (lost,), (changed,) = damage(NAME, first, SEED), damage(NAME, first, second)
    assert lost.startswith(f"{listed_as} {kind.lower()}: lost")
    assert changed.startswith(f"{listed_as} {kind.lower()}: content")


def test_a_strict_file_equals_the_usual_one():
    def strict(data):
        for area in (b"wordprocessingml", b"drawingml", b"officeDocument"):
            data = data.replace(b"schemas.openxmlformats.org/%s/2006" % area, b"purl.oclc.org/ooxml/%s" % area)
        return data.replace(b'w:top="1440"', b'w:top="72pt"')

    assert damage(NAME, SEED, zipped({name: strict(data) for name, data in unzip(SEED).items()})) == []


def test_a_record_knows_the_bytes_that_it_came_from():
    parts = unzip(SEED)
    records = Reference(get_domain("docx"), {NAME: SEED}).seed
    for record in records["paragraph"] + records["footnote"]:
        assert parts[record.data.part][record.data.offset :].startswith((b"<w:p>", b"<w:p "))
