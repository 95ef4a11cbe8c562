from contextlib import closing
from pathlib import PurePosixPath

import pytest

from docrelay import parse_reply
from docrelay.dataset.loading import bundled_environments, load_dataset
from docrelay.grading.grader import Grader
from docrelay.grading.shortcuts import is_shortcut
from docrelay.grading.verdict import shortcut_keys, verdict
from docrelay.scoring.reference import Reference
from domains import DOMAIN_NAMES, get_domain
from tests.support import ROOT

ENVIRONMENTS = load_dataset("starter").environments
FORWARD_REPLIES = sorted((ROOT / "tests" / "replies").glob("*/*.forward.txt"))
# These edits gather comments in a list, which loses their places. This many come back beside another record.
MOVED_COMMENTS = {"crystal_starter": 2, "dns_starter": 10, "infra_starter": 1}


def test_every_domain_has_one_starter_and_all_validate(cli):
    assert sorted(bundled_environments()) == DOMAIN_NAMES
    assert len(ENVIRONMENTS) + len(load_dataset("starter-files").environments) == len(DOMAIN_NAMES)
    finished = cli("validate", "--input_path", "starter")
    assert finished.status == 0, finished.out
    # An estimated token count can be too low.
    assert [line for line in finished.out.split("\n") if "advice:" in line and "tokens" not in line] == []


@pytest.mark.parametrize("environment", ENVIRONMENTS.values(), ids=ENVIRONMENTS)
def test_a_starter_has_five_edits_with_a_split_and_a_change_of_format(environment):
    def suffixes(state):
        return {PurePosixPath(name).suffix for name in state.names}

    states = [edit.state for edit in environment.edits]
    assert len(states) >= 5
    assert environment.metadata["origin"].strip()
    assert any("split_and_merge" in state.semantic_operations for state in states)
    assert any(
        "format_knowledge" in s.semantic_operations and suffixes(s) - suffixes(environment.start) for s in states
    )


@pytest.fixture(scope="module")
def grader():
    with closing(Grader()) as grader:
        yield grader


@pytest.mark.parametrize("path", FORWARD_REPLIES, ids=lambda path: path.parent.name)
def test_an_edit_that_a_model_really_made_comes_back_whole(path, grader):
    environment, state_id = ENVIRONMENTS[path.parent.name], path.name.removesuffix(".forward.txt")
    edited = next(edit.state for edit in environment.edits if edit.state.state_id == state_id)
    forward = parse_reply(path.read_bytes().decode(), edited.names)
    backward = parse_reply(path.with_name(f"{state_id}.backward.txt").read_bytes().decode(), environment.start.names)
    how = {"failed": False, "simulated": environment.sample_type == "fiction"}  # There is no judge here.
    assert verdict(grader, environment, edited, forward, **how)["status"] == "ok"
    assert not shortcut_keys(environment, environment.seed, forward)["shortcut"]
    evaluation = verdict(grader, environment, environment.start, backward, **how)["evaluation"]
    moved = MOVED_COMMENTS.get(environment.sample_id, 0)
    assert [(entry["list"], entry["kind"]) for entry in evaluation["damage"]] == [("comment", "moved")] * moved
    assert (evaluation["fidelity"] == 1) == (moved == 0)
    # The infra formula counts a comment only on a line of its own, where the moved one now stands.
    assert evaluation["score"] == (pytest.approx(0.9438, abs=1e-4) if environment.sample_type == "infra" else 1)
    # A reply that equals the seed is scored with no parsing, so ask the parser too.
    reference = Reference(get_domain(environment.sample_type), environment.seed, environment.metadata)
    assert list(reference.comparison(backward).damage()) == evaluation["damage"]


def test_a_real_split_is_no_shortcut_and_a_respaced_copy_is():
    assert not is_shortcut({"a": "one two"}, {"b": "one", "c": "two"})
    assert is_shortcut({"a": "one two"}, {"b": "edited", "c": "<one\n  two>"})
