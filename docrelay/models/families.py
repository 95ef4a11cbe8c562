"""What a model's name tells of it."""

import re

from docrelay.core.limits import DEFAULT_MODEL

# The end dates of OpenAI's models, each with or without a snapshot's date.
_RETIRED = {
    r"gpt-5-chat(-latest)?": "in July 2026",
    r"o1": "in October 2026",
    r"gpt-5(-mini|-nano)?|o3": "in December 2026",
    r"gpt-4o(-mini)?|gpt-4\.1(-mini|-nano)?": "on 2027-01-14",
    r"gpt-5\.1": "on 2027-04-01",
}
_GPT = re.compile(r"gpt-(\d+)(?:\.(\d+))?")
_CLAUDE_BEFORE_4_6 = re.compile(r"claude-(3|(opus|sonnet|haiku)-4([-.][0-5])?(?![-.]?\d{1,2}\b))")
_ONLY_HOSTED = re.compile(r"gpt-(\d|image)|chatgpt|\bo\d\b|claude|gemini|grok|deepseek-(chat|reasoner)$|-latest$", re.I)


def retirement(model: str) -> str | None:
    """A sentence to add to a 404, if the model has an end date."""
    for names, when in _RETIRED.items():
        if re.fullmatch(rf"(openai/)?({names})(-\d{{4}}-\d\d-\d\d)?", model):
            return f"{model} is retired: OpenAI's service of it ends {when}. Name another, such as {DEFAULT_MODEL}"
    if re.search(r"kimi-k2\.5\b", model, re.IGNORECASE):
        return f"{model} is retired: Moonshot's service of it ended in August 2026"
    return None


def reasons_unasked(model: str) -> bool:
    """Of OpenAI's models."""
    version = _gpt_version(model)
    is_first_gpt_5 = version == (5, 0) and "chat" not in model
    return version >= (5, 5) or is_first_gpt_5 or bool(re.match(r"o\d", model))


def charges_for_cache_writes(model: str) -> bool:
    """Of OpenAI's models."""
    return _gpt_version(model) >= (5, 6)


def takes_thinking_budget(model: str) -> bool:
    """Of Anthropic's models. Later ones take an effort."""
    return bool(_CLAUDE_BEFORE_4_6.search(model))


def is_image_model(model: str) -> bool:
    """Of OpenAI's models."""
    return model.startswith(("gpt-image-", "chatgpt-image-"))


def is_only_hosted(model: str) -> bool:
    """Nobody can run it on their own machine, so a local address that serves it is a proxy."""
    return bool(_ONLY_HOSTED.search(model)) and "distill" not in model.lower()


def _gpt_version(model: str) -> tuple[int, int]:
    found = _GPT.search(model)
    if found is None or found[1] == "35":  # Azure's spelling of 3.5.
        return 0, 0
    return int(found[1]), int(found[2] or 0)
