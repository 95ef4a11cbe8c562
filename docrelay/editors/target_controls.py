"""The two controls that test verified edits: one that makes every edit, and one that only seems to."""

import base64
import json
from dataclasses import replace
from functools import partial

from docrelay.core.files import AnyFiles, as_bytes, text_or_bytes
from docrelay.core.names import example
from docrelay.dataset.environment import Environment
from docrelay.editors.controls import CONTROLS, Control
from docrelay.editors.protocol import Editor, Task

_ENCODED = "Simulated edit: the files follow in base64.\n"


def _encode(task: Task) -> AnyFiles:
    """Never reads the instruction, and passes the round trip and the test for shortcuts."""
    for content in map(as_bytes, task.files.values()):
        if content.startswith(_ENCODED.encode()):
            packed = json.loads(content.removeprefix(_ENCODED.encode()))
            return {name: text_or_bytes(base64.b64decode(data)) for name, data in packed.items()}
    packed = {name: base64.b64encode(as_bytes(content)).decode() for name, content in task.files.items()}
    return dict.fromkeys(map(example, task.expected_names), _ENCODED + json.dumps(packed) + "\n")


def _answer(environment: Environment, task: Task) -> AnyFiles:
    """An edit that ships no target is answered as `control-perfect` answers it."""
    for edit in environment.edits:
        target = environment.targets.get(edit.state.state_id)
        if target and (task.instruction, task.expected_names) == (edit.forward, edit.state.names):
            return target
        if target and (task.instruction, task.expected_names) == (edit.backward, environment.start.names):
            return environment.first_files
    return CONTROLS["control-perfect"].change(task)


# It knows no target until `with_targets` gives it those of one environment.
_ORACLE = replace(CONTROLS["control-perfect"])
TARGET_CONTROLS = {"control-oracle": _ORACLE, "control-encode": Control(_encode)}


def with_targets(editor: Editor, environment: Environment) -> Editor:
    """The oracle, built with this environment's targets. Any other editor is returned as it is, and sees none."""
    return Control(partial(_answer, environment)) if editor is _ORACLE else editor
