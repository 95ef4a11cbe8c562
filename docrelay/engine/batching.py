"""Which of a run's models are called in batches."""

import logging
from collections.abc import Mapping
from functools import partial

from docrelay.core.errors import InputError
from docrelay.editors.chat import ChatEditor
from docrelay.editors.protocol import Editor
from docrelay.engine.editors import client_of
from docrelay.engine.options import RunOptions
from docrelay.engine.services import Services
from docrelay.models.batch.anthropic import MessageBatches
from docrelay.models.batch.tracking import Tracker
from docrelay.models.batch.waves import Waves
from docrelay.models.client import usage_of

log = logging.getLogger(__name__)

_NEEDS = "single calls to Anthropic's Messages API, as in anthropic/NAME"


def set_up_batches(editors: Mapping[str, Editor], options: RunOptions, services: Services) -> None:
    """Without `--batch`, what an earlier run sent is still collected, since it is paid for."""
    store = services.batches
    if store is None:
        return
    clients = {
        name: editor.client
        for name, editor in editors.items()
        if isinstance(editor, ChatEditor) and editor.client.spec.api == "messages"
    }
    if options.batch and not clients:
        raise InputError(f"--batch is for {_NEEDS}. OpenAI and Gemini halve the bill with --service_tier flex")
    if options.batch and options.scheduler:
        raise InputError("--batch sends its batches from here; leave out --scheduler")
    for name, editor in editors.items():
        if options.batch and name not in clients and client_of(editor):
            log.warning("%s is called directly: --batch is for %s.", name, _NEEDS)
    with_batches_out = {batch.model_name for batch in store.batches()}
    for name in sorted(with_batches_out - clients.keys()):
        log.warning("%s has a batch out. Run that model in this folder within 29 days to collect it.", name)
    for name, client in clients.items():
        if options.batch or name in with_batches_out or store.has_answers():
            tracker = Tracker(MessageBatches(client.spec, options.timeout), options.max_retries, services.stop)
            usage = partial(usage_of, client.spec)
            client.waves = Waves(name, tracker, store, services.budget, usage, submits=options.batch)
