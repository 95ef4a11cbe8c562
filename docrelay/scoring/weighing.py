"""No free marks: whether a formula can judge a seed at all, and what invented text costs."""

from math import isclose

from docrelay.core.files import AnyFiles
from docrelay.scoring.domain import Domain
from docrelay.scoring.records import Document, Record


def formula_is_blind(domain: Domain, seed: Document) -> bool:
    """Whether the seed has none of the records that the formula weighs.

    The formula is asked as well, since a domain need not say what it weighs: it is blind if it gives full marks to an
    empty document, or none to the seed itself.
    """
    if domain.formula is None:
        return False
    weighed = (record for kind in domain.weighs for record in seed[kind])
    if domain.weighs and not any(map(domain.is_weighed or bool, weighed)):
        return True
    if not domain.weighs and domain.formula(seed, seed)["score"] == 0:
        return True
    try:
        return isclose(domain.formula(seed, Document(seed.metadata))["score"], 1)
    except Exception:  # No formula has to cope with an empty candidate, which the engine scores itself.
        return False


def mean_record_size(seed: Document, characters: int) -> float:
    """The characters that a record takes in the seed: as written, or as read if that is more."""
    sizes = [size(record) for records in seed.lists.values() for record in records]
    return max(characters, sum(sizes), 1) / len(sizes)


def growth(seed: AnyFiles, candidate: AnyFiles) -> int:
    """How many more characters the candidate's texts have, spacing aside."""
    before, after = (
        sum(len("".join(text.split())) for text in files.values() if isinstance(text, str))
        for files in (seed, candidate)
    )
    return after - before


def size(record: Record) -> int:
    return len(record.key) + sum(map(len, record.fields.values())) + sum(map(_name_size, record.fields))


def _name_size(name: str) -> int:
    """A field's name is usually the parser's own word, but a long one has come from the document."""
    return len(name) if len(name) > 40 else 0
