"""Token counts, by tiktoken's cl100k_base where it can be had."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

_CHARACTERS_A_TOKEN = 2.2  # Measured on the benchmark's formats.


@dataclass(frozen=True)
class TokenCounter:
    count: Callable[[str], int]
    method: str
    estimated: bool


@cache
def token_counter() -> TokenCounter:
    import tiktoken

    try:
        encoding = tiktoken.get_encoding("cl100k_base")
    except (OSError, ValueError):  # It is downloaded on first use.
        method = f"an estimate, at {_CHARACTERS_A_TOKEN} characters a token: tiktoken's encoding could not be had"
        return TokenCounter(lambda text: round(len(text) / _CHARACTERS_A_TOKEN), method, estimated=True)
    return TokenCounter(lambda text: len(encoding.encode_ordinary(text)), "tiktoken's cl100k_base", estimated=False)
