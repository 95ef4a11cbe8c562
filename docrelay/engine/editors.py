"""From a model name to its editor."""

from pathlib import Path

from docrelay import sandbox
from docrelay.core.errors import InputError, unknown_name
from docrelay.editors.briefing import Briefing
from docrelay.editors.chat import ChatEditor
from docrelay.editors.command import CommandAgent, locate
from docrelay.editors.controls import CONTROLS
from docrelay.editors.loop import ToolLoop
from docrelay.editors.prompts import Prompts
from docrelay.editors.protocol import Editor
from docrelay.editors.python import PythonEditor
from docrelay.editors.workspace import Scripts
from docrelay.engine.services import Services
from docrelay.models.spec import ModelSpec

_AGENTIC = "agentic-"
_TOKENS_A_TURN = 16_000


def build_editor(name: str, services: Services) -> Editor:
    options = services.options
    if name.startswith("control-"):
        if name not in CONTROLS:
            raise unknown_name("control", name, CONTROLS)
        return CONTROLS[name]
    if (spec := chat_spec(name, services)) is None:
        return _own_agent(name, services)
    if not name.startswith(_AGENTIC):
        return ChatEditor(services.client(spec), Prompts(options.prompts_folder))
    if not options.dry_run:
        services.execute(sandbox.check, options.unsafe_no_sandbox)
    limits = (options.agent_max_turns, options.agent_max_total_tokens)
    briefing = Briefing("agent", options.prompts_folder)
    return ToolLoop(services.client(spec), briefing, options.agent_tools, *limits, script_limits(services))


def chat_spec(name: str, services: Services) -> ModelSpec | None:
    """The chat model behind an editor, if one is. Its own table wins over the flags, which speak for all models."""
    spec = services.spec(name)
    if spec.command or spec.python:
        return None
    flags = {key: getattr(services.options, key) for key in ("max_tokens", "temperature", "reasoning_effort")}
    if name.startswith(_AGENTIC):
        spec = _in_the_loop(name, services)
        flags["max_tokens"] = flags["max_tokens"] or _TOKENS_A_TURN
    return spec.model_copy(update={key: value for key, value in flags.items() if getattr(spec, key) is None})


def script_limits(services: Services) -> Scripts:
    options = services.options
    return Scripts(
        options.agent_script_timeout, options.agent_script_output, options.unsafe_no_sandbox, services.execute
    )


def _in_the_loop(name: str, services: Services) -> ModelSpec:
    """A table of the whole name wins over the table of the name after the prefix."""
    inner = name.removeprefix(_AGENTIC)
    spec = services.tables.get(name) or services.spec(inner)
    if not inner or inner.startswith(("control-", _AGENTIC)) or spec.command or spec.python:
        raise InputError(f"{name}: the tool loop needs the name of a chat model after {_AGENTIC}")
    return spec.model_copy(update={"model": inner}) if spec.model == name else spec


def _own_agent(name: str, services: Services) -> Editor:
    options, spec = services.options, services.spec(name)
    if options.max_usd is not None:
        raise InputError(f"--max_usd cannot cap {name}: what an agent of your own spends is unknown. Run it without")
    if not options.dry_run:
        services.budget.reserve(name, None)  # So that the sum shown does not claim to be the whole.
    folders = list(dict.fromkeys([options.models_file.absolute().parent, Path.cwd()]))
    if spec.python:
        return PythonEditor(spec.python, folders)
    command = services.execute(locate, spec.command, folders)
    return CommandAgent(command, spec.time_limit, Briefing("agent_folder", options.prompts_folder), services.execute)
