"""One edit, made once: its result and each of its paid parts go into the journal."""

from dataclasses import asdict, replace
from typing import NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_FILE_CHARS, MAX_FILES, MAX_REPLY_CHARS
from docrelay.editors.protocol import Editor, EditResult, Task
from docrelay.editors.workspace import check_binary_size
from docrelay.models.latency import latency_clock
from docrelay.models.usage import Usage
from docrelay.results.journal import Journal


class TimedEdit(NamedTuple):
    result: EditResult
    seconds: float


def journaled_edit(editor: Editor, task: Task, journal: Journal, name: str) -> TimedEdit:
    def edit() -> Json:
        started = latency_clock()
        result = editor.edit(replace(task, keep=lambda part, work: journal.keep(f"{name}: {part}", work)))
        result = _within_limits(result)
        return vars(result) | {"usage": asdict(result.usage), "seconds": latency_clock() - started}

    kept = dict(journal.keep(name, edit))
    seconds, usage = kept.pop("seconds"), Usage(**kept.pop("usage"))
    return TimedEdit(EditResult(**kept, usage=usage), seconds)


def _within_limits(result: EditResult) -> EditResult:
    try:
        check_binary_size(result.files)
    except InputError as error:
        return replace(result, files={}, failure=f"too large: {error}")
    sizes = [len(name) + (len(text) if isinstance(text, str) else 0) + 20 for name, text in result.files.items()]
    if len(sizes) <= MAX_FILES and sum(sizes) <= MAX_FILE_CHARS:
        return replace(result, reply=result.reply and result.reply[:MAX_REPLY_CHARS])
    failure = f"over the limit of {MAX_FILES:,} files or {MAX_FILE_CHARS:,} characters"
    return replace(result, files={}, reply=(result.reply or "")[:MAX_REPLY_CHARS], failure=failure)
