"""Running relays from Python. `docrelay relay` and `docrelay single` are built on this."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from docrelay.core.errors import InputError
from docrelay.editors.protocol import Editor
from docrelay.editors.python import PythonEditor, name_of
from docrelay.engine.editors import build_editor, own_editor
from docrelay.engine.episode import Pause, Progress
from docrelay.engine.options import RunOptions
from docrelay.engine.runner import Runner
from docrelay.engine.services import Services
from docrelay.relay.earlier_defaults import with_default_model
from docrelay.relay.forecast import Forecast, forecast
from docrelay.relay.options import RelayOptions
from docrelay.relay.run import EditorFactory, RelayRun, open_run

if TYPE_CHECKING:
    import pandas as pd

ProgressCallback = Callable[[Progress], object]


@dataclass(frozen=True)
class Results:
    """How a run ended. Its rows are in `folder`.

    `paused` are the relays that an outage, the cap or `stop` left unfinished; the same call resumes them.
    `left_out` gives the reason for each environment that could not be run.
    `rescored` are the domains whose stored replies were scored again, since their scorer had changed.
    """

    folder: Path
    paused: list[Pause]
    left_out: dict[str, str]
    rescored: list[str]

    def tables(self, k: int | None = None) -> "dict[str, pd.DataFrame]":
        """The tables of `docrelay report` for the whole folder, as `docrelay.tables` gives them."""
        from docrelay.api.tables import tables

        return tables(self.folder, k=k)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, raised again once the calls in flight are saved."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


@overload
def run(model_names: object = None, *, dry_run: Literal[True], **options: Any) -> Forecast: ...
@overload
def run(model_names: object = None, **options: Any) -> Results: ...
def run(
    model_names: object = None,
    *,
    on_progress: ProgressCallback | None = None,
    progress_bar: bool = False,
    stop: threading.Event | None = None,
    **options: Any,
) -> Results | Forecast:
    """Run relays, or resume them, and return the `Results`. It prints nothing, and works on any thread.

    The keywords are the flags of `docrelay relay`, such as `input_path`, `domains`, `num_round_trips`,
    `results_folder` and `max_usd`. `model_names` is a name, an editor of your own (a function of a `Task`, or an
    object with `edit`), a list of these, or a dict that names each editor.

    `on_progress` is called with a `Progress` on the calling thread. Setting `stop` ends the run once the calls in
    flight are saved, as Ctrl-C does. Bad input raises `InputError`; an outage raises nothing, and shows in `paused`.
    """
    editors = named_editors(model_names)
    checked = RelayOptions.checked(model_names=None if editors is None else list(editors), **options)
    if editors is None:
        checked = with_default_model(checked)
    with open_run(checked, editor_factory(editors or {}), stop) as opened:
        if checked.dry_run:
            return forecast(opened)
        return finish(opened, on_progress, progress_bar=progress_bar)


def dry_run(model_names: object = None, **options: Any) -> Forecast:
    """The calls, tokens and dollars that `run` would still spend with the same arguments. It changes nothing."""
    options.pop("dry_run", None)
    return run(model_names, dry_run=True, **options)


def finish(opened: RelayRun, on_progress: ProgressCallback | None = None, *, progress_bar: bool = False) -> Results:
    """Relay what an open run has left."""
    runner = watched(opened.relay, on_progress, progress_bar=progress_bar)
    results = Results(opened.folder.path.absolute(), runner.pauses, opened.left_out, opened.rescored)
    if runner.got_keyboard_interrupt:
        raise Interrupted(results)
    return results


def watched(
    play: Callable[[ProgressCallback], Runner], on_progress: ProgressCallback | None, *, progress_bar: bool
) -> Runner:
    with _progress_bar(shown=progress_bar) as draw:

        def report(progress: Progress) -> None:
            draw(progress)
            if on_progress:
                on_progress(progress)

        return play(report)


def named_editors(given: object) -> dict[str, object] | None:
    if given is None:
        return None
    if isinstance(given, Mapping):
        return dict(given)
    editors: dict[str, object] = {}
    for editor in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        name = editor if isinstance(editor, str) else name_of(editor)
        if not name.isidentifier() and not isinstance(editor, str):
            raise InputError(f"an editor needs a name for its rows; give model_names={{'NAME': {name}}}")
        if editors.setdefault(name, editor) != editor:
            raise InputError(f"two editors are called {name}; name each, as in model_names={{'a': first, 'b': second}}")
    return editors


def editor_factory(editors: Mapping[str, object], by_name: EditorFactory = build_editor) -> EditorFactory:
    def make_editor(name: str, options: RunOptions, services: Services) -> Editor:
        given = editors.get(name, name)
        if isinstance(given, str):
            return by_name(given, options, services)
        return own_editor(name, options, services, lambda: PythonEditor(given))

    return make_editor


@contextmanager
def _progress_bar(*, shown: bool) -> Iterator[ProgressCallback]:
    """The bar opens with the first report, so a run with nothing to do has none."""
    bar = None

    def draw(progress: Progress) -> None:
        nonlocal bar
        if not shown:
            return
        if bar is None:
            from tqdm import tqdm

            is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            pace: dict[str, Any] = {"mininterval": 0.2 if is_watched else 30, "miniters": 1, "smoothing": 0}
            bar = tqdm(total=progress.steps_total, initial=progress.steps_done, unit="step", **pace)
        bar.set_postfix_str(progress.spending, refresh=False)
        bar.update(progress.steps_done - bar.n)

    try:
        yield draw
    finally:
        if bar is not None:
            bar.close()
