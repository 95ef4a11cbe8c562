import pytest

import docrelay
from docrelay.core.errors import InputError
from docrelay.scoring import Domain
from docrelay.scoring.reference import Reference


def parse(files, document):
    for _, data in document.each_file(files):
        for chunk in data.split(b"|"):
            document.add("chunk", chunk.hex())


CHUNKS = Domain(title="Chunks", about="", reads=("*.bin",), lists={"chunk": ""}, parse=parse, binary=True, scored_by="")
SEED = {"a.BIN": b"\xff|\r\n", "notes.txt": "one\n", "logo.png": b"\x89one"}


def damaged_files(changes):
    return {entry["file"] for entry in Reference(CHUNKS, SEED).compare(SEED | changes)["damage"]}


def test_a_binary_parser_gets_the_bytes_as_they_were_saved():
    assert [record.key for record in Reference(CHUNKS, SEED).seed["chunk"]] == ["ff", "0d0a"]


def test_other_files_are_compared_as_text_or_else_by_hash():
    assert damaged_files({"notes.txt": b"one\r\n"}) == set()
    assert damaged_files({"logo.png": b"\x89two"}) == {"logo.png"}


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("docrelay.scoring.reference.MAX_BINARY_BYTES", 10)
    evaluation = Reference(CHUNKS, SEED).compare({"a.bin": bytes(11)})
    assert evaluation["detailed_error"] == "a.bin is over the limit of 10 bytes"


@pytest.mark.parametrize(("content", "message"), [(b"[1]", "decode it first"), (None, "given as NoneType")])
def test_a_text_domain_takes_only_text(content, message):
    with pytest.raises(InputError, match=message):
        docrelay.compare("json", {"a.json": "[1]"}, {"a.json": content})
