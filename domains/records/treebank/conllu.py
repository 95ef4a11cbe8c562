"""CoNLL-U syntax: sentences of comments and ten-column token lines."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from docrelay.scoring import Document, Record, number, numbered, squeeze

_ID = re.compile(r"[0-9]{1,6}(?:[-.][0-9]{1,6})?(?=\s)")


class Token(NamedTuple):
    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: str
    deprel: str
    deps: str
    misc: str


@dataclass(eq=False)
class Sentence:
    line: int
    comments: dict[str, list[str]] = field(default_factory=dict)
    tokens: list[tuple[int, Token]] = field(default_factory=list)  # Each with its line.
    words: list[Token] = field(default_factory=list)  # Without multiword tokens and empty nodes.
    names: dict[Record, str] = field(default_factory=dict)  # What each token's record is called, once it has one.

    def __getitem__(self, comment: str) -> str:
        return self.comments.get(comment, [""])[-1]

    @property
    def forms(self) -> str:
        return " ".join(word.form for word in self.words)


def read_sentences(text: str, document: Document) -> list[Sentence]:
    sentences: list[Sentence] = []
    is_open = False
    for line, content in numbered(text):
        content = content.strip()
        token = _token(content, line, document) if _ID.match(content) else None
        if not content:
            is_open = False
        elif token or content.startswith("#"):
            if is_open and sentences[-1].words and (not token or token.id == "1"):
                document.problem("no blank line before a sentence", line)
                is_open = False
            if not is_open:
                sentences.append(Sentence(line))
                is_open = True
            _extend(sentences[-1], token, content, line)
        else:
            document.unread(content, line)
    for sentence in sentences:
        if any(word.id != str(n) for n, word in enumerate(sentence.words, 1)):
            document.problem("the words of a sentence are not numbered from 1 without a gap", sentence.line)
    return sentences


def _extend(sentence: Sentence, token: Token | None, content: str, line: int) -> None:
    if token:
        sentence.tokens.append((line, token))
        if token.id.isdigit():
            sentence.words.append(token)
        return
    name, equals, value = map(squeeze, content[1:].partition("="))
    if not (name and equals):
        name, value = "comment", squeeze(content[1:])
    sentence.comments.setdefault(name, []).append(value)


def _token(content: str, line: int, document: Document) -> Token:
    cells = [cell.strip() or "_" for cell in content.split("\t")]
    if "\t\t" in content:
        document.problem("a column is blank, not _", line)
    if len(cells) != 10:
        document.problem(f"a token line has {len(cells)} tab-separated columns, not 10", line)
        cells = min(cells, re.split(r"\t|  +", content), content.split(), key=lambda split: abs(len(split) - 10))
        if len(cells) == 11:  # As a rule a tag written twice.
            del cells[5]
        cells = [*cells[:9], *["_"] * (9 - len(cells)), " ".join(cells[9:]) or "_"]
    if (head := number(cells[6])) is not None and cells[6] != str(round(head)):
        document.problem(f"the head {cells[6]} is not a whole number", line)
        cells[6] = str(round(head))
    cells[5] = "|".join(sorted(cells[5].split("|"), key=str.lower))
    return Token(*cells)
