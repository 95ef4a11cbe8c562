"""Providers' own addresses are only looked at here. Every connection goes to a loopback server."""

import json
import time
from dataclasses import replace

import pytest

import docrelay
from docrelay import InputError, Outage
from docrelay.models.endpoint import api_of, endpoint_of, limit_name_of, spec_of_name
from docrelay.models.messages import Message, Request
from docrelay.models.presets import PRESETS
from docrelay.models.providers import openai_client
from docrelay.models.spec import ModelSpec, load_models_file
from tests import strict_servers as strict
from tests.support import environment, read_rows, write_jsonl

AZURE = "https://ferries.openai.azure.com"
HELLO = Request((Message.user("Hello"),))


@pytest.mark.parametrize(
    ("name", "variable", "url", "api"),
    [
        ("m", "OPENAI_API_KEY", "https://api.openai.com/v1", "responses"),
        ("openai/m", "OPENAI_API_KEY", "https://api.openai.com/v1", "responses"),
        ("anthropic/m", "ANTHROPIC_API_KEY", "https://api.anthropic.com", "messages"),
        ("gemini/m", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta/openai", "chat_completions"),
        ("openrouter/m", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "chat_completions"),
        ("deepseek/m", "DEEPSEEK_API_KEY", "https://api.deepseek.com", "chat_completions"),
        ("mistral/m", "MISTRAL_API_KEY", "https://api.mistral.ai/v1", "chat_completions"),
    ],
)
def test_a_name_and_the_usual_key_are_enough(monkeypatch, name, variable, url, api):
    spec = spec_of_name(name)
    with pytest.raises(InputError, match=variable):
        endpoint_of(spec)
    monkeypatch.setenv(variable, "secret")
    assert (spec.model, endpoint_of(spec).url, endpoint_of(spec).key, api_of(spec)) == ("m", url, "secret", api)


@pytest.mark.parametrize(
    ("host", "url"),
    [("", "127.0.0.1:11434"), ("gpu", "gpu:11434"), ("gpu:99", "gpu:99"), ("http://gpu:99/v1/", "gpu:99")],
)
def test_ollama_needs_no_key(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert endpoint_of(spec_of_name("ollama/qwen3:8b")).url == f"http://{url}/v1"


def test_a_gateway_or_a_table_keeps_a_names_meaning(monkeypatch, tmp_path):
    (tmp_path / "models.toml").write_text("""
        "anthropic/a" = { base_url = "https://openrouter.ai/api/v1" }
        "anthropic/b" = { provider = "anthropic" }
        "anthropic/c" = { max_tokens = 5 }
    """)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    at_gateway, preset, bare = load_models_file(tmp_path / "models.toml").values()
    assert (at_gateway.model, api_of(at_gateway)) == ("anthropic/a", "chat_completions")
    assert endpoint_of(at_gateway).key != "secret"
    assert (preset.model, endpoint_of(preset).key) == ("b", "secret")
    with pytest.raises(InputError, match='provider = "anthropic"'):
        endpoint_of(bare)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert spec_of_name("anthropic/a") == ModelSpec(model="anthropic/a")


@pytest.mark.parametrize(
    ("table", "api", "limit_name"),
    [
        ({"base_url": "https://eu.api.openai.com/v1"}, "responses", "max_completion_tokens"),
        ({"base_url": "https://api.openai.com.example/v1"}, "chat_completions", "max_completion_tokens"),
        ({"api": "chat_completions"}, "chat_completions", "max_completion_tokens"),
        ({"params": {"seed": 1}}, "chat_completions", "max_completion_tokens"),
        ({"base_url": "https://api.anthropic.com/v1/"}, "chat_completions", "max_tokens"),
        ({"base_url": "https://api.deepseek.com/v1"}, "chat_completions", "max_tokens"),
        ({"base_url": "http://gpu:11434/v1"}, "chat_completions", "max_tokens"),
        ({"base_url": "http://gpu/v1", "model": "qwen3:8b"}, "chat_completions", "max_tokens"),
        ({"base_url": "http://gpu/v1", "limit_name": "max_tokens"}, "chat_completions", "max_tokens"),
        ({"azure_endpoint": AZURE, "model": "Mistral-Large-3"}, "chat_completions", "max_tokens"),
    ],
)
def test_an_address_chooses_the_wire_format_and_the_limits_name(table, api, limit_name):
    spec = ModelSpec(**{"model": "m"} | table)
    assert (api_of(spec), limit_name_of(spec)) == (api, limit_name)


@pytest.mark.parametrize(
    ("table", "api", "url", "version"),
    [
        ({"azure_endpoint": f"{AZURE}/"}, "responses", f"{AZURE}/openai/v1", None),
        ({"azure_endpoint": f"{AZURE}/openai/v1/"}, "responses", f"{AZURE}/openai/v1", None),
        ({"base_url": f"{AZURE}/openai/v1/"}, "responses", f"{AZURE}/openai/v1/", None),
        ({"azure_endpoint": AZURE, "api_version": "2024-10-21"}, "chat_completions", AZURE, "2024-10-21"),
        ({"azure_endpoint": AZURE, "api": "chat_completions"}, "chat_completions", AZURE, "2025-04-01-preview"),
    ],
)
def test_azures_addresses(monkeypatch, table, api, url, version):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "secret")
    spec = ModelSpec(model="m", **table)
    endpoint = endpoint_of(spec)
    assert (api_of(spec), endpoint.url, endpoint.azure_version, endpoint.key) == (api, url, version, "secret")


@pytest.fixture
def credential(monkeypatch):
    """Stands in for Azure's, and hands out tokens that have already ended."""
    from azure.core.credentials import AccessToken
    from azure.core.exceptions import ClientAuthenticationError

    class Credential:
        is_signed_in = True

        def __init__(self):
            self.scopes = []

        def get_token(self, *scopes, **_):
            if not self.is_signed_in:
                raise ClientAuthenticationError("No account.")
            self.scopes += scopes
            return AccessToken(f"token-{len(self.scopes)}", int(time.time()))

    fake = Credential()
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", lambda: fake)
    openai_client._entra_tokens.cache_clear()
    yield fake
    openai_client._entra_tokens.cache_clear()


@pytest.mark.parametrize(
    ("route", "path", "scope"),
    [("/openai/v1", "/openai/v1/chat", "ai.azure.com"), ("", "/openai/deployments/m/chat", "cognitiveservices")],
)
def test_entra_id_renews_its_token(serve, connect, credential, route, path, scope):
    server = serve(lambda _: "Hi")
    client = connect([], base_url=None, azure_endpoint=server.root + route, entra_id=True)[0]
    assert [client.complete(HELLO).text for _ in range(2)] == ["Hi"] * 2
    first, second = (headers["Authorization"] for headers in server.headers)
    assert first.startswith("Bearer token-")
    assert first != second
    assert server.paths[0].startswith(path)
    assert scope in credential.scopes[0]
    credential.is_signed_in = False
    with pytest.raises(Outage, match="az login"):
        client.complete(HELLO)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ('provider = "antropic"', "did you mean anthropic"),
        ('api = "chat"', "chat_completions"),
        ('headers = { Authorization = "sk-pasted\\n" }', "'Authorization'"),
        ("params = { tools = 1 }", "must be a list"),
    ],
)
def test_a_bad_table_says_how_to_mend_it(tmp_path, line, hint):
    (tmp_path / "models.toml").write_text(f"[m]\n{line}")
    with pytest.raises(InputError, match=hint) as raised:
        load_models_file(tmp_path / "models.toml")
    assert "sk-pasted" not in str(raised.value)


def test_a_folder_keeps_its_default_model_and_chat_completions(serve, dataset, tmp_path, monkeypatch):
    chat = strict.chat_completions("openai")
    server = serve(lambda request: strict.responses(request) if "input" in request else chat(request))
    write_jsonl(dataset, [environment()])

    def run(folder, round_trips, *names):
        del server.requests[:], server.paths[:]
        options = {"input_path": dataset, "results_folder": tmp_path / folder, "num_round_trips": round_trips}
        assert docrelay.run(names or None, **options).paused == []
        return {(request["model"], path) for request, path in zip(server.requests, server.paths, strict=True)}

    run("old", 1, "gpt-4o-mini")
    # From here on, the loopback server stands for OpenAI's own address.
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setitem(PRESETS, "openai", replace(PRESETS["openai"], url=server.url))
    monkeypatch.setattr("docrelay.models.endpoint.is_at_openai", lambda spec: True)
    assert run("old", 2) == {("gpt-4o-mini", "/v1/chat/completions")}
    assert run("old", 1, "gpt-6-luna") == run("new", 1) == {("gpt-6-luna", "/v1/responses")}
    assert len(read_rows(tmp_path / "old")) == 6
    assert json.loads((tmp_path / "new" / "manifest.json").read_text())["models"]["gpt-6-luna"]["api"] == "responses"
