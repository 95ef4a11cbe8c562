"""From a model name to its editor."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from docrelay import sandbox
from docrelay.core.errors import InputError, unknown_name
from docrelay.dataset.environment import EditPair, Environment
from docrelay.editors.chat import ChatEditor
from docrelay.editors.command import CommandAgent, locate
from docrelay.editors.controls import CONTROLS
from docrelay.editors.image import ImageEditor, why_no_image_task
from docrelay.editors.loop import ToolLoop
from docrelay.editors.prompts import AgentPrompts, ChatPrompts
from docrelay.editors.protocol import Editor
from docrelay.editors.python import PythonEditor, importable_from
from docrelay.editors.target_controls import TARGET_CONTROLS
from docrelay.editors.workspace import Scripts
from docrelay.engine.options import RunOptions
from docrelay.engine.runner import Concurrency
from docrelay.engine.services import Services
from docrelay.models.client import ChatClient
from docrelay.models.concurrency import HIGHEST_LIMIT
from docrelay.models.endpoint import api_of
from docrelay.models.providers.images import IMAGE_TOKENS_OUT, IMAGES
from docrelay.models.spec import ModelSpec

AGENTIC = "agentic-"
_TOKENS_A_TURN = 16_000
_SPARE_DESCRIPTORS = 100
_WORKERS_BETWEEN_WAVES = 32  # They only score answers and write the next requests, so they do not bound a wave.


def build_editor(name: str, options: RunOptions, services: Services) -> Editor:
    if name.startswith("control-"):
        controls = CONTROLS | TARGET_CONTROLS
        if name not in controls:
            raise unknown_name("control", name, controls)
        return controls[name]
    spec = services.spec(name)
    if spec.command or spec.python:
        return own_editor(name, options, services, lambda: _from_table(spec, options, services))
    if name.startswith(AGENTIC):
        return _tool_loop(name, options, services)
    if api_of(spec) == IMAGES:
        return ImageEditor(services.client(_with_options(spec, options, IMAGE_TOKENS_OUT), name, for_images=True))
    return ChatEditor(services.client(_with_options(spec, options), name), ChatPrompts(options.prompts_folder))


def build_agent(name: str, options: RunOptions, services: Services, *, needs_scripts: bool) -> Editor:
    """For tasks that take tools, where a chat model works in the tool loop with or without the prefix.

    Unless they need scripts, a machine with no sandbox only leaves those out.
    """
    spec = services.spec(name)
    if spec.command or spec.python:
        return build_editor(name, options, services)
    can_run_python = needs_scripts or services.sandbox_kind is not None
    return _tool_loop(name, options, services, can_run_python=can_run_python)


def own_editor(name: str, options: RunOptions, services: Services, load: Callable[[], Editor]) -> Editor:
    """An editor of the user's own, whose spending no client here can see."""
    if options.max_usd is not None:
        raise InputError(f"--max_usd cannot cap {name}: what an agent of your own spends is unknown. Run it without")
    if not options.dry_run:
        services.budget.reserve(name, None)  # So that the sum shown does not claim to be the whole.
    return load()


def why_unsuited(editor: Editor, environment: Environment, edits: Iterable[EditPair], distractors: bool) -> str | None:
    """What keeps this editor from making these edits to this environment's files, if anything does."""
    if isinstance(editor, ImageEditor):
        files = {**(environment.distractors if distractors else {}), **environment.first_files}
        return why_no_image_task(files, [environment.start.names, *(edit.state.names for edit in edits)])
    if not environment.is_binary or getattr(editor, "binary", False):
        return None
    if isinstance(editor, PythonEditor):
        return "its files are not text; give the editor `binary = True` if it can take bytes"
    if isinstance(editor, ChatEditor):
        return f"its files are not text; as {AGENTIC}MODEL, a chat model edits them with scripts"
    return "its files are not text, and this editor can run no script"


def client_of(editor: Editor) -> ChatClient | None:
    """The model behind an editor, if one is."""
    return editor.client if isinstance(editor, ChatEditor | ImageEditor | ToolLoop) else None


def concurrency(editor: Editor, options: RunOptions) -> Concurrency:
    client = client_of(editor)
    if client and client.waves and client.waves.submits:
        return Concurrency.fixed(options.num_workers or _WORKERS_BETWEEN_WAVES)
    if client is None or options.num_workers:
        return Concurrency.fixed(options.num_workers or options.default_workers)
    # The limiter holds back the requests. A few episodes always run, so that their waits to retry overlap.
    most = max(options.default_workers, min(HIGHEST_LIMIT, _most_connections() // len(options.model_names)))
    return Concurrency(most, lambda: max(client.limiter.capacity(), options.default_workers))


def extra_prompt_digests(editor: Editor, environments: Mapping[str, Environment]) -> dict[str, str]:
    """By sample_id, as `environments` is: the digest of a template that the editor's own settings do not cover."""
    if isinstance(editor, ToolLoop | CommandAgent):
        binary = [sample_id for sample_id, environment in environments.items() if environment.is_binary]
        return dict.fromkeys(binary, editor.prompts.binary_digest)
    if not isinstance(editor, ChatEditor):
        return {}
    digests = {
        sample_id: editor.prompts.extra_digest(environment.sample_type)
        for sample_id, environment in environments.items()
    }
    return {sample_id: digest for sample_id, digest in digests.items() if digest}


def script_limits(options: RunOptions, services: Services) -> Scripts:
    return Scripts(
        options.agent_script_timeout, options.agent_script_output, options.unsafe_no_sandbox, services.execute
    )


def _most_connections() -> int:
    """With no file descriptor left, a reply could not be saved. So each episode gets two: a socket and a file."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if limit == resource.RLIM_INFINITY else (limit - _SPARE_DESCRIPTORS) // 2


def _with_options(spec: ModelSpec, options: RunOptions, max_tokens: int | None = None) -> ModelSpec:
    """A model's own table wins over the options, which speak for all models."""
    shared = {
        "max_tokens": options.max_tokens or max_tokens,
        "temperature": options.temperature,
        "reasoning_effort": options.reasoning_effort,
        "service_tier": options.service_tier,
    }
    return spec.model_copy(update={key: value for key, value in shared.items() if getattr(spec, key) is None})


def _tool_loop(name: str, options: RunOptions, services: Services, *, can_run_python: bool = True) -> Editor:
    spec = _with_options(_spec_in_the_loop(name, services), options, max_tokens=_TOKENS_A_TURN)
    if can_run_python and not options.dry_run:
        services.execute(sandbox.check, options.unsafe_no_sandbox)
    return ToolLoop(
        services.client(spec, name),
        AgentPrompts("agent", options.prompts_folder),
        options.agent_tools,
        options.agent_max_turns,
        options.agent_max_total_tokens,
        script_limits(options, services),
        can_run_python,
    )


def _spec_in_the_loop(name: str, services: Services) -> ModelSpec:
    """A table of the whole name wins over the table of the name after the prefix."""
    inner = name.removeprefix(AGENTIC)
    spec = services.tables.get(name) or services.spec(inner)
    if not inner or inner.startswith(("control-", AGENTIC)) or spec.command or spec.python:
        raise InputError(f"{name}: the tool loop needs the name of a chat model after {AGENTIC}")
    if spec.model != name:
        return spec
    return spec.model_copy(update={"model": inner.removeprefix(f"{spec.provider}/") if spec.provider else inner})


def _from_table(spec: ModelSpec, options: RunOptions, services: Services) -> Editor:
    """Its files are looked for beside the models file, then in the working directory."""
    assert options.models_file  # Only a table can name a command or Python code.
    folders = list(dict.fromkeys([options.models_file.absolute().parent, Path.cwd()]))
    if spec.python:
        services.resources.enter_context(importable_from(folders))
        return PythonEditor(spec.python)
    command = services.execute(locate, spec.command, folders)
    return CommandAgent(
        command, spec.time_limit, AgentPrompts("agent_folder", options.prompts_folder), services.execute
    )
