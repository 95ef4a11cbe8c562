"""Notices a server that cut the prompt and answered all the same. Its count of tokens is the only sign."""

import re

from docrelay.models.messages import Request, TokenCounts

# About what a tokenizer splits a text into before it looks at its vocabulary, so it seldom gives fewer tokens.
_PIECE = re.compile(r"[^\W\d]{1,16}|\d{1,3}|[^\w\s]+")
_CHARACTERS_A_TOKEN = 4  # Prose. The benchmark's formats have 2.2.
_FAR_UNDER = 0.75
_SMALLEST_WINDOW = 1_020  # A lower count is a gateway's placeholder, or leaves out what was cached.


def truncation(request: Request, tokens: TokenCounts, *, is_ollama: bool) -> str | None:
    """What happened and how to mend it, or `None` if the count is plausible."""
    read = tokens.input + tokens.cached if tokens.cached > tokens.input else tokens.input
    # A chat template may drop what the model thought in earlier turns.
    text = "\n".join(message.text.rpartition("</think>")[2] for message in request.messages)
    if is_ollama and _fills_a_window(read):
        was_cut = _pieces(text) > 1.1 * read
    elif is_ollama or read >= _SMALLEST_WINDOW:
        sent = read / _FAR_UNDER
        was_cut = len(text) > max(sent * _CHARACTERS_A_TOKEN, _SMALLEST_WINDOW * 4) and _pieces(text) > sent
    else:
        was_cut = False
    if not was_cut:
        return None
    return (
        f"the server cut the prompt: it read {read:,} tokens of {len(text):,} characters. Give it a larger context "
        "window; for Ollama, start the server with OLLAMA_CONTEXT_LENGTH=65536"
    )


def _fills_a_window(read: int) -> bool:
    return any(window - 1 <= read <= window for window in (2**power for power in range(10, 21)))


def _pieces(text: str) -> int:
    return len(_PIECE.findall(text))
