"""What tokens cost. An unknown price is `None`, never 0."""

import json
from contextlib import suppress
from math import ceil

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import address_of, is_local, preset_of
from docrelay.models.families import is_only_hosted
from docrelay.models.messages import TokenCounts
from docrelay.models.spec import ModelSpec

_TIER_FACTORS = {"flex": 0.5, "batch": 0.5, "priority": 2.0}
# As multiples of the input price, for a table's prices.
_CACHE_WRITE, _CACHE_WRITE_FOR_AN_HOUR = 1.25, 2.0


def price(spec: ModelSpec, read: int, written: int, cached: int = 0, *, tier: str | None = None) -> float | None:
    """Of a call that is yet to be made. `tier` is `flex`, `batch` or `priority`."""
    return bill(spec, TokenCounts(read, written, read + written, cached=cached, tier=tier))


def bill(spec: ModelSpec, tokens: TokenCounts, answered_by: str | None = None) -> float | None:
    """The provider's own figure, or else by the table's prices, or else by the list of the model that answered."""
    if tokens.usd is not None:
        return tokens.usd
    usd = _by_table(spec, tokens)
    for model in dict.fromkeys([answered_by or spec.model, spec.model]):
        if usd is None:
            usd = _by_list(spec, model, tokens)
    return None if usd is None else usd * _TIER_FACTORS.get(tokens.tier or "", 1.0)


def most_tokens(body: Json) -> int:
    """No token is shorter than a byte, so this needs no tokenizer. It is rounded up, so that few sizes need a price."""
    return ceil(len(json.dumps(body, ensure_ascii=False).encode(errors="replace")) / 1000) * 1000


def _by_table(spec: ModelSpec, tokens: TokenCounts) -> float | None:
    input_rate, output_rate = spec.usd_per_million_input, spec.usd_per_million_output
    if input_rate is None or output_rate is None:
        return None
    cached_rate = input_rate if spec.usd_per_million_cached is None else spec.usd_per_million_cached
    cached, written, for_an_hour = _cache_use(tokens)
    fresh = tokens.input - cached - written
    writes = (written - for_an_hour) * _CACHE_WRITE + for_an_hour * _CACHE_WRITE_FOR_AN_HOUR
    return ((fresh + writes) * input_rate + cached * cached_rate + (tokens.total - tokens.input) * output_rate) / 1e6


def _by_list(spec: ModelSpec, model: str, tokens: TokenCounts) -> float | None:
    preset = preset_of(spec)
    is_own_machine = preset.price_list is None if preset else is_local(spec) and not is_only_hosted(model)
    if is_own_machine:
        return None
    from genai_prices import Usage, calc_price

    cached, written, for_an_hour = _cache_use(tokens)
    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.total - tokens.input,
        cache_read_tokens=cached,
        cache_write_tokens=written or None,
        cache_write_1h_tokens=for_an_hour or None,
        input_image_tokens=tokens.image_input or None,
        web_searches=tokens.searches or None,
    )
    # A known host has its own price list; behind any other, the name tells whose model it is.
    with suppress(LookupError):
        if preset:
            return float(calc_price(usage, model, provider_id=preset.price_list).total_price)
        if not is_local(spec):
            return float(calc_price(usage, model, provider_api_url=address_of(spec)).total_price)
    with suppress(LookupError):
        return float(calc_price(usage, model).total_price)
    return None


def _cache_use(tokens: TokenCounts) -> tuple[int, int, int]:
    """Read, written, and written for an hour. Each is held within its whole, whatever a server reports."""
    cached = min(tokens.cached, tokens.input)
    written = min(tokens.cache_written, tokens.input - cached)
    return cached, written, min(tokens.cache_written_for_an_hour, written)
