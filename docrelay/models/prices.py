"""What tokens cost. An unknown price is `None`, never 0."""

import json
from contextlib import suppress
from math import ceil

from docrelay.core.jsonl import Json
from docrelay.models.spec import ModelSpec


def price(spec: ModelSpec, read: int, written: int, cached: int = 0) -> float | None:
    if spec.usd_per_million_input is not None and spec.usd_per_million_output is not None:
        cached_rate = spec.usd_per_million_input if spec.usd_per_million_cached is None else spec.usd_per_million_cached
        fresh = (read - cached) * spec.usd_per_million_input
        return (fresh + cached * cached_rate + written * spec.usd_per_million_output) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=min(cached, read))
    # A known host has its own price list; behind any other, the name tells whose model it is.
    for url in dict.fromkeys([spec.base_url or spec.azure_endpoint, None]):
        with suppress(LookupError):
            return float(calc_price(usage, spec.model, provider_api_url=url).total_price)
    return None


def most_tokens(body: Json) -> int:
    """No token is shorter than a byte, so this needs no tokenizer. It is rounded up, so that few sizes need a price."""
    return ceil(len(json.dumps(body, ensure_ascii=False).encode(errors="replace")) / 1000) * 1000
