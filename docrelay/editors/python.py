"""An editor in the user's own code, named as `module:object`."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from docrelay.core.errors import ContextOverflow, InputError, Outage
from docrelay.core.fences import write_files
from docrelay.core.jsonl import Json
from docrelay.core.redaction import without_keys
from docrelay.editors.protocol import EditResult, Task


class PythonEditor:
    """The object has `edit(task)`, is a class of such objects, or is itself that function."""

    def __init__(self, name: str, folders: Sequence[Path]) -> None:
        # Last on the path, so that a file of the user's hides no module of ours.
        places = list(dict.fromkeys(map(str, folders)))
        sys.path[:] = [place for place in sys.path if place not in places] + places
        try:
            found = resolve_name(name)
            found = found() if isinstance(found, type) else found
            settings = dict(getattr(found, "settings", {}))
            self.settings: Json = json.loads(without_keys(json.dumps(settings))) | {"python": name}
        except (Exception, SystemExit) as error:
            raise InputError(without_keys(f"the editor {name} cannot be loaded: {error!r}")) from None
        self._name = name
        self._edit: Callable[[Task], object] = getattr(found, "edit", found)
        if not callable(self._edit):
            raise InputError(f"the editor {name} is no function, and has no method edit(task)")

    def edit(self, task: Task) -> EditResult:
        try:
            returned = self._edit(replace(task, files=dict(task.files)))
        except (Exception, SystemExit) as error:
            kind = ContextOverflow if isinstance(error, ContextOverflow) else Outage
            raise kind(without_keys(f"{self._name} raised {error!r}")[:400]) from error
        files = returned.files if isinstance(returned, EditResult) else returned
        if not isinstance(files, Mapping) or not all(isinstance(part, str) for item in files.items() for part in item):
            raise InputError(f"{self._name} must return a dict of file names to text, or an EditResult that has one")
        result = replace(returned, files=dict(files)) if isinstance(returned, EditResult) else EditResult(dict(files))
        asked = {"role": "user", "content": task.retry.feedback if task.retry else task.instruction}
        answered = {"role": "assistant", "content": write_files(files) if result.reply is None else result.reply}
        return replace(result, messages=result.messages or [asked, answered])
