"""How a reply can end, in every provider's words."""

from docrelay.models.messages import MALFORMED_CALL, PAUSED

BROKE_OFF = "broke_off"
# By the `finish_reason` that rows keep.
_ENDINGS = {
    "stop": ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "completed"),
    "tool_calls": ("tool_calls", "function_call", "tool_use"),
    "length": (
        *("length", "model_length", "model_context_window_exceeded"),
        *("max_tokens", "max_output_tokens", "max_messages"),
    ),
    "content_filter": (
        *("content_filter", "sensitive"),
        *("safety", "recitation", "blocklist", "prohibited_content", "spii"),
    ),
    "refusal": ("refusal",),
    "repetition": ("repetition",),
    MALFORMED_CALL: (MALFORMED_CALL, "schema_enforcement_failed"),
    PAUSED: (PAUSED,),
    # A deadline tells how busy the server was, and nothing of the model.
    BROKE_OFF: (
        *("error", "abort", "aborted", "insufficient_system_resource", "network_error"),
        *("failed", "cancelled", "steered", "reasoning_deadline_exceeded"),
    ),
}
_BY_WORD = {word: ending for ending, words in _ENDINGS.items() for word in words}


def ending_of(reason: str) -> str | None:
    """`None` if it is unknown. Gemini adds a cause after a colon."""
    reason = reason.lower()
    if "malformed_function_call" in reason:
        return MALFORMED_CALL
    return _BY_WORD.get(reason.partition(":")[0].strip())
