"""Each domain's starter, from either bundled set, and a binary domain's ways to damage it.

A binary domain has a module `mutators/NAME.py` with five functions. Each takes the starter's files and returns others:

    drop_first_record(files)        one record is gone
    drop_half(files)                about half of the records are gone
    change_one_thing(files, dice)   one word, value or spot, chosen by a `random.Random`, is different
    resave(files)                   other bytes, with the same content
    mangle(files, dice)             anything at all, done inside the container, so that the parser meets it
"""

from functools import cache
from importlib import import_module

from docrelay.dataset.loading import bundled_environments
from domains import DOMAIN_NAMES, get_domain

BINARY_DOMAINS = [name for name in DOMAIN_NAMES if get_domain(name).binary]
TEXT_DOMAINS = [name for name in DOMAIN_NAMES if name not in BINARY_DOMAINS]
_environments = cache(bundled_environments)


def starter(name):
    assert name in _environments(), f"{name} has no environment in starter/ or starter_files/"
    return _environments()[name]


def mutators(name):
    return import_module(f"tests.domains.mutators.{name}")
