"""The tools of an agent. A class's docstring and fields are what the model is told about it."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from itertools import islice

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.files import text_files
from docrelay.core.jsonl import Json, decode_object
from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.editors.toolbox import Answer, Toolbox, own_name, portable
from docrelay.editors.workspace import Workspace
from docrelay.models.messages import ToolDefinition

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # Not splitlines, which also breaks at form feeds and U+2028.
_MOST_MATCHES, _AROUND_MATCH = 100, 150


class Tool(BaseModel):
    # An argument that is ignored would do something other than what the model asked for.
    model_config = ConfigDict(extra="forbid")

    @abstractmethod
    def use(self, workspace: Workspace) -> str: ...


class ReadFile(Tool):
    """Return the whole text of a file."""

    filename: str

    def use(self, workspace: Workspace) -> str:
        return workspace.read(self.filename)


class WriteFile(Tool):
    """Create a file, or replace all of its text."""

    filename: str
    content: str

    def use(self, workspace: Workspace) -> str:
        name = workspace.name(self.filename)
        workspace.change({name: self.content})
        return f"Wrote {len(self.content):,} characters to {name}."


class DeleteFile(Tool):
    """Delete a file."""

    filename: str

    def use(self, workspace: Workspace) -> str:
        name = workspace.existing(self.filename)
        workspace.change({name: None})
        return f"Deleted {name}."


class RunPython(Tool):
    """Run a Python script and return what it prints. It can read and change the files, which are under ./workspace/."""

    code: str

    def use(self, workspace: Workspace) -> str:
        return workspace.run(self.code)


class Calculate(RunPython):
    """Run a Python script, with no network, and return what it prints."""


class Submit(Tool):
    """End the task, once it is done. Where it asks for an answer in words, give that whole as `answer`."""

    answer: str = ""

    def use(self, workspace: Workspace) -> str:
        workspace.finished, workspace.answer = True, self.answer
        return "Handed in."


class Finish(Tool):
    """Hand in the workspace as it stands, once the task is done."""

    def use(self, workspace: Workspace) -> str:
        if not workspace.worked:
            raise InputError("nothing has been written or run yet; do the task first")
        workspace.finished = True
        return "Handed in."


class ReplaceText(Tool):
    """Replace an exact string in a file. It must occur once, unless replace_all is true."""

    filename: str
    old_text: str = Field(min_length=1)
    new_text: str
    replace_all: bool = False

    def use(self, workspace: Workspace) -> str:
        name = workspace.existing(self.filename)
        text = workspace.text(name)
        old, new = _with_line_ends_of(text, self.old_text), _with_line_ends_of(text, self.new_text)
        count = text.count(old)
        if not count:
            raise InputError(f"old_text does not occur in {name}; it must match exactly, whitespace included")
        if not self.replace_all and text.find(old) != text.rfind(old):
            raise InputError(f"old_text occurs more than once in {name}; give more around it, or set replace_all")
        if count * (len(new) - len(old)) > MAX_FILE_CHARS:
            raise InputError(f"{name} would pass the limit of {MAX_FILE_CHARS:,} characters")
        workspace.change({name: text.replace(old, new)})
        return f"Replaced {count} in {name}."


class InsertLines(Tool):
    """Insert text into a file, as whole lines, after the line of that number. 0 is the top of the file."""

    filename: str
    after_line: int = Field(ge=0)
    text: str

    def use(self, workspace: Workspace) -> str:
        name = workspace.existing(self.filename)
        text = workspace.text(name)
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        lines = _LINE.findall(text.removeprefix(mark))
        if self.after_line > len(lines):
            raise InputError(f"{name} has {len(lines)} lines")
        above, below = "".join(lines[: self.after_line]), "".join(lines[self.after_line :])
        added = self.text if self.text.endswith("\n") else self.text + "\n"
        if above and not above.endswith("\n"):
            added = "\n" + added
        workspace.change({name: mark + above + _with_line_ends_of(text, added) + below})
        return f"Inserted after line {self.after_line} of {name}."


class ReadLines(Tool):
    """Return the lines of a file from first_line to last_line, counted from 1, each after its number and a tab."""

    filename: str
    first_line: int = Field(ge=1)
    last_line: int = Field(ge=1)

    def use(self, workspace: Workspace) -> str:
        lines = _LINE.findall(workspace.read(self.filename))
        chosen = lines[self.first_line - 1 : self.last_line]
        if not chosen:
            raise InputError(f"no line is in that range; the file has {len(lines)} lines")
        return "".join(f"{number}\t{line}" for number, line in enumerate(chosen, self.first_line))


class Search(Tool):
    """Find the lines that hold an exact string, in one file or, with no filename, in all. Gives FILE:LINE:TEXT."""

    text: str = Field(min_length=1)
    filename: str = ""

    def use(self, workspace: Workspace) -> str:
        found = self._matches(workspace)
        shown = list(islice(found, _MOST_MATCHES))
        more = sum(1 for _ in found)
        if more:
            shown.append(f"and {more:,} more")
        return "\n".join(shown) or "No line holds that text."

    def _matches(self, workspace: Workspace) -> Iterator[str]:
        names = [workspace.existing(self.filename)] if self.filename else list(text_files(workspace.files))
        for name in names:
            for number, line in enumerate(_LINE.findall(workspace.text(name)), 1):
                at = line.find(self.text)
                if at >= 0:
                    yield f"{name}:{number}:{line[max(0, at - _AROUND_MATCH) : at + _AROUND_MATCH].rstrip()}"


class MoveFile(Tool):
    """Give a file another name, which no file may have yet."""

    filename: str
    new_filename: str

    def use(self, workspace: Workspace) -> str:
        old, new = workspace.existing(self.filename), workspace.name(self.new_filename)
        if new in workspace.files:
            raise InputError(f"{new} exists already")
        workspace.change({old: None, new: workspace.files[old]})
        return f"Moved {old} to {new}."


Tools = Mapping[str, type[Tool]]
_BASIC: Tools = {
    "read_file": ReadFile,
    "write_file": WriteFile,
    "delete_file": DeleteFile,
    "run_python": RunPython,
    "finish": Finish,
}
_EDIT: Tools = {
    "replace_text": ReplaceText,
    "insert_lines": InsertLines,
    "read_lines": ReadLines,
    "search": Search,
    "move_file": MoveFile,
}
TOOL_SETS: dict[str, Tools] = {"basic": _BASIC, "edit": {**_BASIC, **_EDIT}}


def plain_tools(tool_set: str, *, has_workspace: bool) -> dict[str, type[Tool]]:
    """For a task that ends with the editor's last words. With no workspace, scripts are left for doing sums."""
    if not has_workspace:
        return {"run_python": Calculate}
    return {name: tool for name, tool in TOOL_SETS[tool_set].items() if tool is not Finish}


class Session:
    """The tool calls of one try at a task, and the row keys that tell of them."""

    def __init__(self, tools: Tools, workspace: Workspace, toolbox: Toolbox | None = None) -> None:
        self.tools, self.workspace, self._toolbox = tools, workspace, toolbox
        self._calls: list[Json] = []

    @property
    def definitions(self) -> tuple[ToolDefinition, ...]:
        return describe(self.tools) + portable(self._toolbox.definitions if self._toolbox else ())

    def call(self, name: str, arguments: str, turn: int) -> Answer:
        """A call that is wrong in any way is answered with the cause."""
        try:
            answer = self._answer(name, arguments.strip() or "{}")
        except ValidationError as error:
            faults = [" ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()[:5]]
            answer = Answer(f"Error: malformed arguments: {'; '.join(faults)}"[:1000], failed=True)
        except InputError as error:
            answer = Answer(f"Error: {error}", failed=True)
        self._calls.append({"turn": turn, "tool": name, "error": answer.text if answer.failed else None})
        return answer

    def _answer(self, name: str, arguments: str) -> Answer:
        if name in self.tools:
            return Answer(self.tools[name].model_validate_json(arguments).use(self.workspace))
        if self._toolbox is None:
            raise unknown_name("tool", name[:100], self.tools)
        return self._toolbox.call(own_name(self._toolbox, name), decode_object(arguments.encode(errors="replace")))

    def row_keys(self, turns: int) -> Json:
        return {
            "agentic_num_turns": turns,
            "agentic_num_tool_calls": len(self._calls),
            "agentic_tool_calls": self._calls,
            "agentic_operation_sequence": [call["tool"] for call in self._calls],
            "agentic_finished_cleanly": self.workspace.finished,
            "agentic_files_read": self.workspace.files_read,
        }


def describe(tools: Mapping[str, type[BaseModel]]) -> tuple[ToolDefinition, ...]:
    described = []
    for name, tool in tools.items():
        schema = tool.model_json_schema()
        fields = {field: {"type": about["type"]} for field, about in schema["properties"].items()}
        parameters = {"type": "object", "properties": fields, "required": schema.get("required", [])}
        described.append(ToolDefinition(name, schema["description"], parameters))
    return tuple(described)


def _with_line_ends_of(file: str, text: str) -> str:
    """Models write a bare newline, also for a file that has none."""
    return re.sub(r"\r?\n", "\r\n", text) if 0 < file.count("\n") == file.count("\r\n") else text
