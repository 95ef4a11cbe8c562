"""The controls on every binary starter, with no runner: `docrelay validate` does the same in worker processes."""

import pytest

from docrelay.editors.controls import CONTROLS
from docrelay.editors.protocol import Task
from docrelay.editors.target_controls import TARGET_CONTROLS
from docrelay.grading.shortcuts import is_shortcut
from docrelay.scoring.reference import Reference
from domains import get_domain
from tests.domains.starters import BINARY_DOMAINS, starter


def round_trip(control, environment, edit):
    editor, documents = (CONTROLS | TARGET_CONTROLS)[f"control-{control}"], [environment.first_files]
    for state in (edit.state, environment.start):
        task = Task({**environment.distractors, **documents[-1]}, "", state.names, binary=environment.is_binary)
        documents.append(environment.document_in(editor.edit(task).files, state))
    return is_shortcut(*documents[:2]), documents[2]


@pytest.mark.parametrize("name", BINARY_DOMAINS)
def test_each_control_does_what_it_is_known_for(name):
    environment = starter(name)
    seed = environment.seed
    for edit in environment.edits:
        for control, takes_shortcut in (("perfect", False), ("encode", False), ("copy", True), ("stash", True)):
            assert round_trip(control, environment, edit) == (takes_shortcut, seed), control
    _, spoiled = round_trip("lossy", environment, environment.edits[0])
    evaluation = Reference(get_domain(name), seed).comparison(spoiled).evaluation(formula=False)
    assert 0.7 < evaluation["fidelity"] < 1
    assert "problems" not in evaluation
