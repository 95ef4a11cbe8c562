"""Universal Dependencies treebanks in CoNLL-U."""

from bisect import bisect_left
from collections import Counter
from operator import attrgetter

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_alignment,
    by_assignment,
    distinct,
    divide,
    mean,
    on_text,
    ratio,
    weighted,
)
from domains.records.treebank.conllu import Sentence, Token, read_sentences


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        for sentence in read_sentences(text, document):
            _add_sentence(document, sentence)


def _add_sentence(document: Document, sentence: Sentence) -> None:
    fields = {name: " | ".join(values) or "(empty)" for name, values in sentence.comments.items()}
    record = document.add("sentence", sentence["sent_id"] or sentence.forms[:60], fields, sentence.line, data=sentence)
    seen: Counter[str] = Counter()
    for line, token in sentence.tokens:
        name = distinct(token.form, seen)
        sentence.names[document.add("token", "", line=line, data=token)] = name
    _link(record)


def _link(sentence: Record) -> None:
    """Numbers only count the words, so a token points to another by its name."""
    names = {token.data.id: name for token, name in sentence.data.names.items()} | {"0": "(root)"}
    for record, name in sentence.data.names.items():
        token: Token = record.data
        edges = (edge.partition(":") for edge in token.deps.split("|"))
        fields = token._asdict() | {
            "id": _span(token.id, names),
            "head": names.get(token.head, token.head),
            "deps": "|".join(sorted(names.get(head, head) + colon + relation for head, colon, relation in edges)),
            "misc": "|".join(sorted(token.misc.split("|"))),
        }
        record.key = f"{name} in {sentence.key}"
        record.fields = {column: value for column, value in fields.items() if value != "_"}


def _span(token_id: str, names: dict[str, str]) -> str:
    if "-" in token_id:
        return " to ".join(names.get(end, end) for end in token_id.split("-"))
    before, dot, count = token_id.partition(".")
    return f"empty node {count} after {names.get(before, before)}" if dot else "_"


def reconcile(seed: Document, candidate: Document) -> None:
    """Name sentences and tokens after their partners, so that a changed id or form is not also a fault elsewhere."""
    sentences = by_assignment(
        seed["sentence"],
        candidate["sentence"],
        on_text(lambda record: record.data.forms or record["text"]),
        identity=lambda record: (record.key, record.data.forms),
        floor=0.5,
    )
    for ours, theirs in sentences:
        if (ours.key, ours.data.forms) != (theirs.key, theirs.data.forms):
            same = by_alignment(list(ours.data.names), list(theirs.data.names), attrgetter("data.form"))
            alike = by_assignment(same.lost, same.invented, on_text(_spelling), identity=attrgetter("data"), floor=0.5)
            theirs.data.names |= {b: ours.data.names[a] for a, b in [*same, *alike]}
            theirs.key = ours.key
            _link(theirs)
    # A sentence that moved is one fault, not one in each of its tokens.
    places = {ours: place for place, ours in enumerate(seed["sentence"])}
    namesakes = {ours.key: place for ours, place in places.items()}
    partners = {theirs: places[ours] for ours, theirs in sentences}
    in_seed_order = sorted(candidate["sentence"], key=lambda theirs: partners.get(theirs, namesakes.get(theirs.key, 0)))
    candidate.lists["token"] = [token for sentence in in_seed_order for token in sentence.data.names]


def _spelling(token: Record) -> str:
    return " ".join(token.data[1:6])


def _text(sentence: Sentence) -> str:
    return sentence["text"].lower()


def _form(token: Token) -> str:
    return token.form.lower()


def _metadata(a: Sentence, b: Sentence) -> float:
    return ((a["sent_id"] == b["sent_id"]) + (a["speaker"] == b["speaker"]) + ratio(a["text"], b["text"])) / 3


def _in_order(places: list[int]) -> float:
    """The share of all couples that rise."""
    seen: list[int] = []
    rising = 0
    for place in places:
        rising += (earlier := bisect_left(seen, place))
        seen.insert(earlier, place)
    return divide(rising, len(places) * (len(places) - 1) // 2)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.data("sentence"), candidate.data("sentence")
    sentences = by_assignment(ours, theirs, on_text(_text), identity=_text)
    words = [pair for a, b in sentences for pair in by_assignment(a.words, b.words, on_text(_form), identity=_form)]
    places = {sentence: place for place, sentence in enumerate(theirs)}
    parts = weighted(
        form_accuracy=(0.10, mean(a.form == b.form for a, b in words)),
        lemma_accuracy=(0.08, mean(a.lemma.lower() == b.lemma.lower() for a, b in words)),
        upos_accuracy=(0.15, mean(a.upos == b.upos for a, b in words)),
        xpos_accuracy=(0.07, mean(a.xpos == b.xpos for a, b in words)),
        feats_accuracy=(0.10, mean(ratio(a.feats, b.feats) for a, b in words)),
        head_accuracy=(0.20, mean(a.head == b.head for a, b in words)),
        deprel_accuracy=(0.15, mean(a.deprel == b.deprel for a, b in words)),
        metadata_score=(0.10, mean(_metadata(a, b) for a, b in sentences)),
        sequence_score=(0.05, _in_order([places[b] for _, b in sentences])),
    )
    tokens = divide(len(words), sum(len(sentence.words) for sentence in ours))
    return parts | {
        "score": tokens * sentences.recall * parts["score"],
        "quality": parts["score"],
        "completeness": tokens * sentences.recall,
        "token_completeness": tokens,
        "sentence_completeness": sentences.recall,
    }


DOMAIN = Domain(
    title="CoNLL-U treebanks",
    about="Sentences with a line for each token: its form, lemma, tags, features and place in the dependency tree.",
    reads=("*.conllu",),
    typical=("*.conllu",),
    lists={
        "sentence": "every comment above it",
        "token": "a word, multiword token or empty node: every column, with heads by name and not by number",
    },
    ordered=("sentence", "token"),
    strict_spaces=True,
    drawing="domains.pictures.treebank:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("sentence",),
    scored_by="Tokens found x sentences found x weighted accuracy of seven columns, three comments and order.",
    departures=(
        "Repeated words and sentences pair in the order they stand.",
        "A line with spaces for tabs does not cost its sentence.",
    ),
)
