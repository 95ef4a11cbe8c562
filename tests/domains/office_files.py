"""Change Office files as zips of text, without the readers under test."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

import docrelay
from docrelay.scoring.damage import describe

JUNK = ["", "0", "-1", "9" * 30, "1e999", "nan", "A0", "ZZZZ9", "A1:", "rId1", "../..", "²", "'", "[", "true"]


def unzip(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def saved(document):
    """The bytes of what python-docx, openpyxl or python-pptx holds."""
    stream = BytesIO()
    document.save(stream)
    return stream.getvalue()


def replaced(data, part, pattern, replacement, count=1):
    parts = unzip(data)
    text, made = re.subn(pattern, replacement, parts[part].decode(), count=count, flags=re.DOTALL)
    assert made, f"{pattern} is not in {part}"
    return zipped(parts | {part: text.encode()})


def each_file(files, *replacement):
    return {name: replaced(data, *replacement) for name, data in files.items()}


def change_a_word(files, dice, part, tag):
    ((name, data),) = files.items()
    word = dice.choice(re.findall(rf"<{tag}(?: [^>]*)?>[^<]*?[a-z]{{3}}", unzip(data)[part].decode()))
    return {name: replaced(data, part, re.escape(word), lambda found: found[0] + "zz")}


def damage(name, seed, candidate):
    """The lines that a user reads."""
    domain = name.rpartition(".")[2].replace("xlsm", "xlsx")
    return [describe(entry) for entry in docrelay.compare(domain, {name: seed}, {name: candidate})["damage"]]


def resave(files):
    """Another order of parts, other relationship ids, another order of attributes and UTF-16."""

    def rewritten(name, content):
        if not name.endswith((".xml", ".rels")):
            return content
        root = etree.fromstring(content.replace(b'"rId', b'"link'))
        return etree.tostring(etree.fromstring(etree.tostring(root, method="c14n")), encoding="UTF-16")

    return {
        name: zipped({part: rewritten(part, content) for part, content in reversed(unzip(data).items())})
        for name, data in files.items()
    }


def mangle(files, dice):
    ((name, data),) = files.items()
    parts = unzip(data)
    names = sorted(part for part in parts if part.endswith((".xml", ".rels")))
    for part in dice.sample(names, 3):
        root = etree.fromstring(parts[part])
        elements = list(root.iter())[1:]
        for element in dice.sample(elements, min(len(elements), dice.choice([1, 5, 40]))):
            _spoil(element, root, dice)
        parts[part] = etree.tostring(root)
    if dice.random() < 0.3:
        del parts[dice.choice(sorted(parts))]
    return {name: zipped(parts)}


def _spoil(element, root, dice):
    action = dice.randrange(5)
    if action == 0:
        element.getparent().remove(element)
    elif action == 1:
        root.append(element)
    elif action == 2 or not element.attrib:
        element.text = dice.choice(JUNK)
    else:
        element.set(dice.choice(element.keys()), dice.choice(JUNK))
