"""An editor in the user's own code: given as an object, or named as `module:object`."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from docrelay.core.errors import ContextOverflow, InputError, Outage
from docrelay.core.fences import write_files
from docrelay.core.files import as_shown, is_document, text_or_bytes
from docrelay.core.jsonl import Json
from docrelay.core.redaction import without_keys
from docrelay.editors.protocol import EditResult, Task


class PythonEditor:
    """The object has `edit(task)`, is a class of such objects, or is itself that function."""

    def __init__(self, given: object) -> None:
        """Text is the `module:object` to import."""
        self._name = given if isinstance(given, str) else name_of(given)
        try:
            found: Any = resolve_name(given) if isinstance(given, str) else given
            if isinstance(found, type):
                found = found()
            settings = json.dumps(dict(getattr(found, "settings", {})))
        except (Exception, SystemExit) as error:
            raise InputError(without_keys(f"the editor {self._name} cannot be loaded: {error!r}")) from None
        self.settings: Json = json.loads(without_keys(settings)) | {"python": self._name}
        self._edit: Callable[[Task], object] = getattr(found, "edit", found)
        self.binary = getattr(found, "binary", False) is True
        if not callable(self._edit):
            raise InputError(f"the editor {self._name} is no function, and has no method edit(task)")

    def edit(self, task: Task) -> EditResult:
        try:
            returned = self._edit(replace(task, files=dict(task.files)))
        except (Exception, SystemExit) as error:
            kind = ContextOverflow if isinstance(error, ContextOverflow) else Outage
            raise kind(without_keys(f"{self._name} raised {error!r}")[:400]) from error
        if task.plain and (returned is None or isinstance(returned, str)):
            returned = EditResult(task.files, reply=returned or "")
        files = returned.files if isinstance(returned, EditResult) else returned
        if not is_document(files, binary=task.binary):
            contents = "text or bytes" if task.binary else "text"
            wanted = f"a dict of file names to {contents}, or an EditResult that has one"
            if task.plain:
                wanted = f"its answer as text, {wanted}"
            raise InputError(f"{self._name} must return {wanted}")
        # As they would be read from a disk, so that text is `str` for whoever comes next.
        files = {name: text_or_bytes(part) if isinstance(part, bytes) else part for name, part in files.items()}
        result = replace(returned, files=files) if isinstance(returned, EditResult) else EditResult(files)
        asked = {"role": "user", "content": task.retry.feedback if task.retry else task.instruction}
        if task.plain:
            result = replace(result, reply=result.reply or "")
        reply = write_files(as_shown(files)) if result.reply is None else result.reply
        answered = {"role": "assistant", "content": reply}
        return replace(result, messages=result.messages or [asked, answered])


def name_of(editor: object) -> str:
    """Without its module, which differs between a script and a notebook that resume one folder."""
    return str(getattr(editor, "__name__", type(editor).__name__))


@contextmanager
def importable_from(folders: Sequence[Path]) -> Iterator[None]:
    """For as long as the editor runs, since it may import more as it goes.

    The folders come last on the path, so that a file of the user's hides no module of ours.
    """
    added = [str(folder) for folder in folders if str(folder) not in sys.path]
    sys.path.extend(added)
    try:
        yield
    finally:
        for folder in added:
            with suppress(ValueError):
                sys.path.remove(folder)
