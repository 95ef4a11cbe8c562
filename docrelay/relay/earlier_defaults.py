"""A folder goes on as it began, though the defaults have changed since."""

from dataclasses import replace
from typing import TypeVar

from docrelay.core.limits import DEFAULT_MODEL
from docrelay.relay.options import RelayOptions
from docrelay.relay.plan import Relay
from docrelay.relay.progress import ResultsLog
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest

SomeOptions = TypeVar("SomeOptions", bound=RelayOptions)
_EARLIER_MODEL = "gpt-4o-mini"


def with_default_model(options: SomeOptions) -> SomeOptions:
    """For a run that names no model: the default that the folder ran first."""
    folder = ResultsFolder(options.results_folder)
    manifest = Manifest.load(folder)
    # The published harness writes no manifest.
    names = manifest.models if manifest else (row.model for row in folder.rows())
    defaults = (name for name in names if name in (_EARLIER_MODEL, DEFAULT_MODEL))
    return replace(options, model_names=(next(defaults, DEFAULT_MODEL),))


def begun_on_chat_completions(rows: ResultsLog, relays: list[Relay]) -> set[str]:
    """A model with no row and no reply yet is bound to nothing."""
    manifest = Manifest.load(rows.folder)
    settings = manifest.models if manifest else {}
    begun = {model for model, _ in rows.begun(relays)} | {r.model for r in relays if rows.done_by_published(r)}
    return {model for model in begun if "api" not in settings.get(model, {})}
