"""Where a model is called, in which wire format, and with which key. Nothing here makes a connection."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from docrelay.core.errors import InputError
from docrelay.models.families import is_image_model
from docrelay.models.presets import PRESETS, Api, LimitName, Preset
from docrelay.models.spec import ModelSpec

_AZURE_HOST = re.compile(r"\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$")
_AZURE_VERSION = "2025-04-01-preview"
_AZURE_V1 = "/openai/v1"
_OLLAMA_PORT = 11434
_SHORTEST_SECRET = 4
_NO_KEY = "no-key-needed"
# Their servers know only `max_tokens`. A name with a tag, as in qwen3:8b, is Ollama's.
_OLDER_LIMIT_NAME = re.compile(r"deepseek|stral|mixtral|pixtral|^(?!ft:)[^:]+:[^:]+$", re.IGNORECASE)
_ONLY_IN_CHAT_COMPLETIONS = {
    *("audio", "frequency_penalty", "logit_bias", "logprobs", "modalities", "prediction", "presence_penalty"),
    *("response_format", "seed", "stop", "stream_options", "verbosity", "web_search_options"),
}


@dataclass(frozen=True)
class Endpoint:
    """All that a client is made from. With no `key`, Entra ID signs in."""

    url: str
    key: str | None = field(repr=False)
    azure_version: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    def without_secrets(self, text: str) -> str:
        for secret in (self.key or "", *(value.rpartition(" ")[2] for _, value in self.headers)):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return text


def spec_of_name(name: str) -> ModelSpec:
    """A name with no table. A gateway at `OPENAI_BASE_URL` has its own use for the part before the slash."""
    provider, _, model = name.partition("/")
    if model and provider in PRESETS and not os.environ.get("OPENAI_BASE_URL"):
        return ModelSpec(model=model, provider=provider)
    return ModelSpec(model=name)


def address_of(spec: ModelSpec) -> str:
    if spec.base_url:
        return spec.base_url
    if spec.provider == "ollama":
        return _ollama_url()
    if spec.provider:
        return os.environ.get(f"{spec.provider.upper()}_BASE_URL") or PRESETS[spec.provider].url
    return _azure_endpoint(spec) or os.environ.get("OPENAI_BASE_URL") or PRESETS["openai"].url


def preset_of(spec: ModelSpec) -> Preset | None:
    """The one that is named, or else the one whose address this is."""
    return PRESETS[spec.provider] if spec.provider else _preset_at(address_of(spec))


@cache
def _preset_at(address: str) -> Preset | None:
    if re.search(rf":{_OLLAMA_PORT}(/|$)", address):
        return PRESETS["ollama"]
    hosted = [preset for preset in PRESETS.values() if preset.url.startswith("https")]
    # OpenAI's regions are subdomains, such as eu.api.openai.com.
    return next((preset for preset in hosted if f".{_host(address)}".endswith(f".{_host(preset.url)}")), None)


def api_of(spec: ModelSpec) -> Api:
    if spec.api:
        return spec.api
    if is_image_model(spec.model):
        return "images"
    if spec.api_version or _ONLY_IN_CHAT_COMPLETIONS & set(spec.params):
        return "messages" if spec.provider == "anthropic" else "chat_completions"
    if is_at_openai(spec) or (_is_at_azure(spec) and not _OLDER_LIMIT_NAME.search(spec.model)):
        return "responses"
    return PRESETS[spec.provider].api if spec.provider else "chat_completions"


def limit_name_of(spec: ModelSpec) -> LimitName:
    """What Chat Completions calls the output limit at this server."""
    if spec.limit_name:
        return spec.limit_name
    if preset := preset_of(spec):
        return preset.limit_name
    return "max_tokens" if _OLDER_LIMIT_NAME.search(spec.model) else "max_completion_tokens"


def is_at_openai(spec: ModelSpec) -> bool:
    return f".{_host(address_of(spec))}".endswith(".api.openai.com")


def is_local(spec: ModelSpec) -> bool:
    host = _host(address_of(spec))
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".lan"))


def endpoint_of(spec: ModelSpec) -> Endpoint:
    """Raises `InputError` if no request could be sent."""
    url, version = address_of(spec), None
    if not _host(url) or not url.lower().startswith(("http://", "https://")):
        raise InputError(f"the address of {spec.model} must be a URL that begins with http:// or https://")
    provider, slash, _ = spec.model.partition("/")
    if slash and provider in PRESETS and is_at_openai(spec):
        raise InputError(f'{spec.model} has a table, so it would go to OpenAI: add provider = "{provider}" to it')
    if _azure_endpoint(spec):
        url, version = _azure_route(spec, url.rstrip("/"))
    elif spec.entra_id and not spec.base_url:
        raise InputError(f"entra_id needs the address of {spec.model}: give azure_endpoint in its table")
    return Endpoint(url, _key(spec), version, tuple(spec.headers.items()))


def read_key(model: str, variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"{model} needs a key in {variable}. To try docrelay with none, use control-lossy.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no key has")
    return key


def _key(spec: ModelSpec) -> str | None:
    if spec.entra_id:
        return None
    variable = spec.api_key_env or _usual_key_variable(spec)
    return read_key(spec.model, variable) if variable else _NO_KEY


def _usual_key_variable(spec: ModelSpec) -> str | None:
    """A usual key never goes to a table's `base_url`, unless the table names its provider."""
    if spec.provider == "gemini" and not os.environ.get("GEMINI_API_KEY") and os.environ.get("GOOGLE_API_KEY"):
        return "GOOGLE_API_KEY"
    if spec.provider:
        return PRESETS[spec.provider].key_variable
    if _azure_endpoint(spec):
        return "AZURE_OPENAI_API_KEY"
    if not spec.base_url and (os.environ.get("OPENAI_API_KEY") or not os.environ.get("OPENAI_BASE_URL")):
        return "OPENAI_API_KEY"
    return "AZURE_OPENAI_API_KEY" if _is_at_azure(spec) else None


def _azure_endpoint(spec: ModelSpec) -> str | None:
    if spec.azure_endpoint:
        return spec.azure_endpoint
    if spec.base_url or spec.provider:
        return None
    is_elsewhere = spec.api_key_env or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY")
    return None if is_elsewhere and not spec.entra_id else os.environ.get("AZURE_OPENAI_ENDPOINT")


def _azure_route(spec: ModelSpec, url: str) -> tuple[str, str | None]:
    """The v1 address takes no version. The dated one is given the host alone."""
    if url.endswith(_AZURE_V1):
        return url, None
    if api_of(spec) == "responses" and not spec.api_version:
        return url + _AZURE_V1, None
    return url, spec.api_version or os.environ.get("OPENAI_API_VERSION") or _AZURE_VERSION


def _is_at_azure(spec: ModelSpec) -> bool:
    address = address_of(spec)
    return bool(_AZURE_HOST.search(_host(address))) and "/deployments/" not in address


def _ollama_url() -> str:
    """`OLLAMA_HOST` is written as Ollama's own tools take it: the scheme and the port may be left out."""
    url = (os.environ.get("OLLAMA_BASE_URL") or os.environ.get("OLLAMA_HOST") or PRESETS["ollama"].url).rstrip("/")
    if "://" not in url:
        url = f"http://{url}" if re.search(r":\d+(/|$)", url) else f"http://{url}:{_OLLAMA_PORT}"
    return url.removesuffix("/v1") + "/v1"


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
