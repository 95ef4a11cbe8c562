"""Warns of seeds that no reply can hold. A score on those measures the output limit, not the model."""

import logging
from collections.abc import Mapping, Sequence

from docrelay.core.fences import write_files
from docrelay.core.files import as_shown
from docrelay.core.tokens import token_counter
from docrelay.editors.chat import ChatEditor
from docrelay.editors.protocol import Editor
from docrelay.relay.plan import Relay

log = logging.getLogger(__name__)

# Even tables of figures have more, so a shorter seed needs no tokenizer, which is slow to load.
_FEWEST_BYTES_A_TOKEN = 1.2
_MOST_NAMED = 3


def warn_of_long_seeds(relays: Sequence[Relay], editors: Mapping[str, Editor]) -> None:
    """An agent can edit with scripts, so only a chat model must write the whole seed."""
    for name, editor in editors.items():
        if not isinstance(editor, ChatEditor):
            continue
        limit = editor.client.spec.output_limit
        environments = {relay.environment.sample_id: relay.environment for relay in relays if relay.model == name}
        too_long = {}
        for sample_id, environment in environments.items():
            reply = write_files(as_shown(environment.seed))
            if len(reply.encode(errors="replace")) > _FEWEST_BYTES_A_TOKEN * limit:
                tokens = token_counter().count(reply)
                if tokens > limit:
                    too_long[sample_id] = tokens
        if too_long:
            named = ", ".join(list(too_long)[:_MOST_NAMED])
            if len(too_long) > _MOST_NAMED:
                named += f" and {len(too_long) - _MOST_NAMED} more"
            log.warning(
                "%s will be cut off on %s: a seed of about %s tokens is longer than its output limit of %s. "
                "Raise --max_tokens, or max_tokens in its table.",
                *(name, named, f"{max(too_long.values()):,}", f"{limit:,}"),
            )
