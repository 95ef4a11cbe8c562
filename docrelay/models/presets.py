"""The providers that a name such as `deepseek/NAME` stands for, and how each departs from OpenAI."""

from dataclasses import dataclass
from typing import Literal

Api = Literal["chat_completions", "responses", "messages", "images"]
LimitName = Literal["max_tokens", "max_completion_tokens"]


@dataclass(frozen=True)
class Preset:
    """`price_list` is the provider's id in genai-prices. `omit` are the usual parameters that it refuses."""

    url: str
    key_variable: str | None
    price_list: str | None
    api: Api = "chat_completions"
    limit_name: LimitName = "max_tokens"
    omit: tuple[str, ...] = ()
    has_flex: bool = False
    # It wants `reasoning_content` on each turn that made calls, even where none arrived.
    wants_reasoning: bool = False


PRESETS = {
    "openai": Preset(
        "https://api.openai.com/v1", "OPENAI_API_KEY", "openai", limit_name="max_completion_tokens", has_flex=True
    ),
    "anthropic": Preset("https://api.anthropic.com", "ANTHROPIC_API_KEY", "anthropic", api="messages"),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", "google", has_flex=True
    ),
    "openrouter": Preset("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter", has_flex=True),
    "deepseek": Preset("https://api.deepseek.com", "DEEPSEEK_API_KEY", "deepseek", wants_reasoning=True),
    "moonshot": Preset("https://api.moonshot.ai/v1", "MOONSHOT_API_KEY", "moonshotai", wants_reasoning=True),
    "mistral": Preset("https://api.mistral.ai/v1", "MISTRAL_API_KEY", "mistral", omit=("stream_options",)),
    "xai": Preset("https://api.x.ai/v1", "XAI_API_KEY", "x-ai"),
    "ollama": Preset("http://127.0.0.1:11434/v1", None, None),
}
