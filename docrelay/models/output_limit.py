"""Notices a server that ignores the output limit. No cap can hold there, and its replies are not comparable."""

from docrelay.models.endpoint import api_of, limit_name_of
from docrelay.models.messages import TokenCounts
from docrelay.models.serialization import dump_settings
from docrelay.models.spec import LIMIT_NAMES, ModelSpec

# Servers count a few tokens past the limit, such as those that end a turn.
_SLACK_SHARE, _SLACK_TOKENS = 1.02, 32


def overrun(spec: ModelSpec, tokens: TokenCounts | None) -> str | None:
    """What happened and how to mend it, or `None` if the limit held."""
    if tokens is None or tokens.output <= spec.output_limit * _SLACK_SHARE + _SLACK_TOKENS:
        return None
    # With its own tools, a server runs the model several times for one reply.
    if "tools" in spec.params or not dump_settings(spec).keys() & LIMIT_NAMES:
        return None
    cause = f"{spec.model} wrote {tokens.output:,} tokens under a limit of {spec.output_limit:,}"
    if api_of(spec) == "images":
        return f"{cause}. Its API takes no limit, so that is only what is held for a call: raise --max_tokens"
    if api_of(spec) != "chat_completions" or "max_tokens" in spec.params:
        return cause
    other = "max_tokens" if limit_name_of(spec) == "max_completion_tokens" else "max_completion_tokens"
    return f'{cause}. Its server may know the limit by another name: put limit_name = "{other}" in its table'
