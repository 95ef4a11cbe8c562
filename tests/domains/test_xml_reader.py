import socket

import pytest

import docrelay
from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document
from docrelay.scoring.damage import describe
from domains import get_domain
from tests.domains.helpers import damage

# A file name, and a document with a place for text inside one record.
FORMATS = {
    "geotrack": ("a.gpx", '<gpx><wpt lat="1" lon="2"><name>Stile</name><desc>{}</desc></wpt></gpx>'),
    "landmarks": ("a.kml", "<kml><Placemark><name>Mill</name><description>{}</description></Placemark></kml>"),
    "libcatalog": ("a.xml", '<record><datafield tag="500"><subfield code="a">{}</subfield></datafield></record>'),
    "playlist": ("a.xspf", "<playlist><trackList><track><title>{}</title></track></trackList></playlist>"),
    "robotics": ("a.urdf", '<robot><gazebo reference="arm"><material>{}</material></gazebo></robot>'),
    "starcatalog": ("a.vot", "<VOTABLE><TABLE><DESCRIPTION>{}</DESCRIPTION></TABLE></VOTABLE>"),
    "vector": ("a.svg", "<svg><text>{}</text></svg>"),
}
PRIVATE = "words-from-another-file"
every_format = pytest.mark.parametrize("domain", FORMATS)

LIST = """<playlist><trackList>
<track><title>Kiln</title><creator>R &amp; B</creator></track>
<track><title>Neap</title><meta rel="year">1990</meta></track>
</trackList></playlist>"""


def everything_read(domain, doctype, content):
    name, template = FORMATS[domain]
    document = Document()
    get_domain(domain).parse({name: doctype + template.format(content)}, document)
    return " ".join(f"{record.key} {record.fields}" for records in document.lists.values() for record in records)


def references(text_url, dtd_url):
    """A DOCTYPE, the content that uses it, and what of that content must still be there as plain text."""
    include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="{text_url}" parse="text"/>'
    return [
        (f'<!DOCTYPE x [<!ENTITY outer SYSTEM "{text_url}">]>', "&outer;", "&outer;"),
        (f'<!DOCTYPE x SYSTEM "{dtd_url}">', "&outer;", "&outer;"),
        (f'<!DOCTYPE x [<!ENTITY % more SYSTEM "{dtd_url}"> %more;]>', "&outer;", "&outer;"),
        (f'<?xml-stylesheet href="{text_url}"?>', include, text_url),
    ]


@every_format
def test_no_file_is_read_through_an_entity_a_dtd_or_an_include(domain, tmp_path):
    (text := tmp_path / "private.txt").write_text(PRIVATE)
    (dtd := tmp_path / "private.dtd").write_text(f'<!ENTITY outer "{PRIVATE}">')
    for doctype, content, kept in references(text.as_uri(), dtd.as_uri()):
        read = everything_read(domain, doctype, content)
        assert kept in read
        assert PRIVATE not in read


@every_format
def test_no_server_is_called(domain):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = server.getsockname()
        url = f"http://127.0.0.1:{address[1]}"
        for doctype, content, kept in references(f"{url}/private.txt", f"{url}/private.dtd"):
            assert kept in everything_read(domain, doctype, content)
        with pytest.raises(BlockingIOError):
            server.accept()
        server.settimeout(10)
        with socket.create_connection(address):  # A call would have been seen.
            server.accept()[0].close()


@every_format
@pytest.mark.parametrize("levels", [1, 9])
def test_an_entity_bomb_stays_text(domain, levels):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
    doctype = f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}<!ATTLIST b d CDATA "&e1;">]>'
    read = everything_read(domain, doctype, f'&e{levels};<b c="&e{levels};"/>')
    assert read.count(f"&e{levels};") >= 2
    assert "haha" not in read


@every_format
@pytest.mark.parametrize("depth", [MAX_DEPTH, 5_000])
def test_deep_nesting_is_refused(domain, depth):
    name, template = FORMATS[domain]
    deep = template.format("<b>" * depth + "</b>" * depth)
    evaluation = docrelay.compare(domain, {name: template.format("x")}, {name: deep})
    assert evaluation["detailed_error"] == f"line 1: nested deeper than the limit of {MAX_DEPTH}"


@every_format
def test_an_unknown_element_is_compared(domain):
    name, template = FORMATS[domain]
    seed = template.format('<odd size="1">kept</odd>')
    for old, new in (('size="1"', 'size="2"'), ("kept", "lost"), ("odd", "even")):
        assert damage(domain, name, seed, seed.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("&amp;", "&", "line 2: '&' is not escaped"),
        ("Kiln</title>", "Kiln", "line 2: <title> is never closed"),
        ("Kiln</title>", "Kiln</titel>", "line 2: <title> is closed by </titel>"),
        ("</creator></track>", "</creator>", "line 2: <track> is never closed"),
        ("</meta>", "</meta></meta>", "line 3: </meta> closes nothing"),
        ('"year"', "year", "line 3: rel of <meta> is not in quotes"),
        ("<playlist>", '\n<?xml version="1.0"?><playlist>', "line 2: the XML declaration is not at the very start"),
        ("</playlist>", "", "line 1: <playlist> is never closed"),
    ],
)
def test_a_slip_is_one_fault_with_its_line(old, new, problem):
    evaluation = docrelay.compare("playlist", {"a.xspf": LIST}, {"a.xspf": LIST.replace(old, new)})
    assert evaluation["problems"] == [problem]
    assert [describe(entry) for entry in evaluation["damage"]] == [f"syntax fault {problem[8:]}: invented"]


def test_prefixes_cdata_and_the_declared_encoding_are_free():
    seed = '<svg xmlns="urn:svg" xmlns:ink="urn:ink"><text ink:label="a">é &lt; b</text></svg>'
    rewritten = (
        "<?xml version='1.0' encoding='ISO-8859-1'?><s:svg xmlns:s='urn:svg' xmlns:ns1='urn:ink' xmlns:idle='urn:idle'>"
        "<s:text ns1:label='a'>&#233; <![CDATA[<]]> b</s:text></s:svg>"
    )
    assert damage("vector", "a.svg", seed, rewritten) == []
