"""Each domain's figures on seeded damage to its starter, frozen in `golden/NAME.json`.

DOCRELAY_GOLDEN=update writes the files. It refuses to move a figure while the domain has its released version.
DOCRELAY_GOLDEN=release also marks today's versions as released.
"""

import hashlib
import json
import os
import random
from pathlib import Path

import pytest

from docrelay.core.files import as_bytes
from docrelay.scoring.reference import Reference
from domains import DOMAIN_NAMES, get_domain
from tests.domains.seeded_damage import ALL_FILES, KINDS, SHARES, damaged
from tests.domains.starters import mutators, starter

FOLDER = Path(__file__).with_name("golden")
MODE = os.environ.get("DOCRELAY_GOLDEN")
SEARCH_ROUNDS = 30
# These follow from the other figures, or are no figures.
LEFT_OUT = {"precision", "recall", "f1", "damage", "problems", "detailed_error", "score_source"}


class Starter:
    def __init__(self, name):
        environment = starter(name)
        self.seed, self.record_pattern = environment.seed, environment.metadata["contract"]["record"]
        self.reference = Reference(get_domain(name), self.seed, environment.metadata)
        self.version = self.reference.domain.scorer_version
        self.digest = hashlib.sha256(json.dumps([sorted(self.seed.items()), self.record_pattern]).encode()).hexdigest()

    def damaged(self, case):
        return damaged(self.seed, self.record_pattern, case)

    def figures(self, case):
        evaluation = self.reference.compare(self.damaged(case), max_damage=0)
        evaluation |= evaluation.pop("damage_counts")
        figures = {name: value for name, value in evaluation.items() if name not in LEFT_OUT}
        return {name: round(value, 7) if isinstance(value, float) else value for name, value in figures.items()}

    def choose_cases(self):
        """Every kind of damage, damage in each file, and whatever further cases lower a component as none before."""
        cases = [f"{kind} {number} {ALL_FILES}" for kind in KINDS for number in (0, 1)]
        if len(self.seed) > 1:
            cases += [f"{kind} 1 {name}" for name in self.seed for kind in ("drop-lines", "alter-lines", "drop-file")]
        chosen = {case: self.figures(case) for case in cases}
        seen = set().union(*map(lowered, chosen.values()))
        for number in range(2, SEARCH_ROUNDS * len(SHARES)):
            for kind in KINDS:
                if components(chosen) <= {name for name, _ in seen} and number >= 2 * len(SHARES):
                    return chosen
                case = f"{kind} {number} {ALL_FILES}"
                figures = self.figures(case)
                if lowered(figures) - seen:
                    chosen[case] = figures
                    seen |= lowered(figures)
        return chosen


class BinaryStarter(Starter):
    """Damaged by the domain's own mutators."""

    def __init__(self, name):
        environment = starter(name)
        self.seed, self.mutators = environment.seed, mutators(name)
        self.reference = Reference(get_domain(name), self.seed, environment.metadata)
        self.version = self.reference.domain.scorer_version
        self.digest = hashlib.sha256(b"".join(map(as_bytes, self.seed.values()))).hexdigest()

    def damaged(self, case):
        mutator, _, seed = case.partition(" ")
        arguments = [random.Random(int(seed))] if seed else []
        return getattr(self.mutators, mutator)(dict(self.seed), *arguments)

    def choose_cases(self):
        cases = ["drop_first_record", "drop_half", *(f"change_one_thing {number}" for number in range(4))]
        return {case: self.figures(case) for case in cases}


def components(cases):
    return {name for figures in cases.values() for name, value in figures.items() if isinstance(value, float)}


def lowered(figures):
    """The components that are not 1, each with whether it is 0: a value between says more of a formula."""
    return {(name, value == 0) for name, value in figures.items() if isinstance(value, float) and value != 1}


def moved_cases(starter, golden):
    return [case for case, old in golden["cases"].items() if starter.figures(case) != pytest.approx(old, abs=1e-6)]


def update(path, starter, release=False):
    golden = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    released = golden.get("released_version")
    if golden.get("starter") == starter.digest and released is not None and starter.version <= released:
        moved = moved_cases(starter, golden)
        assert not moved, f"figures of released version {released} moved: raise `version` in the domain's DOMAIN"
    head = {
        "version": starter.version,
        "released_version": starter.version if release else released,
        "starter": starter.digest,
    }
    cases = ",\n".join(f"{json.dumps(case)}: {json.dumps(found)}" for case, found in starter.choose_cases().items())
    path.write_text(f'{json.dumps(head)[:-1]}, "cases": {{\n{cases}\n}}}}\n', encoding="utf-8", newline="\n")


@pytest.mark.parametrize("name", DOMAIN_NAMES)
def test_figures_are_as_frozen(name):
    kind = BinaryStarter if get_domain(name).binary else Starter
    starter, path = kind(name), FOLDER / f"{name}.json"
    if MODE in ("update", "release"):
        update(path, starter, release=MODE == "release")
    advice = "run this test with DOCRELAY_GOLDEN=update"
    assert path.exists(), advice
    golden = json.loads(path.read_text(encoding="utf-8"))
    assert golden["starter"] == starter.digest, f"the starter has changed: {advice}"
    assert golden["version"] == starter.version, f"the version has changed: {advice}"
    for case, frozen in golden["cases"].items():
        assert starter.figures(case) == pytest.approx(frozen, abs=1e-6), f"{case}: if meant, raise `version`; {advice}"


def test_an_update_moves_a_released_figure_only_under_a_new_version(tmp_path):
    starter, path = Starter("subtitles"), tmp_path / "subtitles.json"
    update(path, starter, release=True)
    golden = json.loads(path.read_text(encoding="utf-8"))
    golden["cases"]["drop-lines 0 *"]["score"] += 0.01
    path.write_text(json.dumps(golden), encoding="utf-8")
    with pytest.raises(AssertionError, match="raise `version`"):
        update(path, starter)
    starter.version += 1
    update(path, starter)
    assert moved_cases(starter, json.loads(path.read_text(encoding="utf-8"))) == []
