import docrelay
from docrelay.scoring.damage import describe


def damage(domain, name, seed, candidate, metadata=None):
    """The damage between two texts, as the lines a user reads."""
    return [describe(entry) for entry in docrelay.compare(domain, {name: seed}, {name: candidate}, metadata)["damage"]]


def score(domain, name, seed, candidate, metadata=None):
    return docrelay.compare(domain, {name: seed}, {name: candidate}, metadata)["score"]
