"""OpenAI's client, for OpenAI, Azure and every compatible server."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from docrelay.core.errors import InputError, the_extra
from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint, is_at_openai
from docrelay.models.families import charges_for_cache_writes
from docrelay.models.messages import Request
from docrelay.models.providers import connections
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    import openai

_V1_SCOPE = "https://ai.azure.com/.default"
_DATED_SCOPE = "https://cognitiveservices.azure.com/.default"


def openai_sdk(endpoint: Endpoint) -> ModuleType:
    import openai

    if endpoint.key is None:
        _azure_identity()
    return openai


def openai_client(endpoint: Endpoint) -> openai.OpenAI:
    """This thread's."""
    return connections.pooled(_new_client, endpoint)


def cache_options(spec: ModelSpec, request: Request) -> Json:
    """A prompt is written to the cache unasked, at a quarter more. That pays only if a later turn reads it."""
    is_single_call = not request.tools and all(message.role != "assistant" for message in request.messages)
    may_be_openai = is_at_openai(spec) or spec.api == "responses"
    if is_single_call and may_be_openai and charges_for_cache_writes(spec.model):
        return {"prompt_cache_options": {"mode": "explicit"}}
    return {}


def _new_client(endpoint: Endpoint) -> openai.OpenAI:
    import openai

    http, headers = openai.DefaultHttpxClient(**connections.pool_options()), dict(endpoint.headers)
    if endpoint.azure_version:
        return openai.AzureOpenAI(
            azure_endpoint=endpoint.url,
            api_key=endpoint.key,
            azure_ad_token_provider=None if endpoint.key else _entra_tokens(_DATED_SCOPE),
            api_version=endpoint.azure_version,
            default_headers=headers,
            max_retries=0,
            http_client=http,
        )
    key = endpoint.key or _entra_tokens(_V1_SCOPE)
    return openai.OpenAI(base_url=endpoint.url, api_key=key, default_headers=headers, max_retries=0, http_client=http)


@cache
def _entra_tokens(scope: str) -> Callable[[], str]:
    """The client asks before each request. The token is kept, and renewed shortly before it ends."""
    identity = _azure_identity()
    from azure.core.exceptions import AzureError

    provider = identity.get_bearer_token_provider(identity.DefaultAzureCredential(), scope)

    def token() -> str:
        try:
            return str(provider())
        except AzureError as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(f"Entra ID gave no token; sign in, as with `az login` ({cause})") from None

    return token


def _azure_identity() -> ModuleType:
    try:
        import azure.identity
    except ImportError:
        raise InputError(f"entra_id needs {the_extra('azure')}") from None
    return azure.identity
