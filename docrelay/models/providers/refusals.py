"""What an error means, whether it came with a status or inside a stream, in every provider's words."""

import json
import re
from dataclasses import dataclass

from docrelay.core.jsonl import Json
from docrelay.models.messages import MALFORMED_CALL, Message, Reply
from docrelay.models.providers.protocol import Attempt, Fault

_FILTER_CODES = {
    *("content_filter", "content_policy_violation", "image_content_policy_violation", "invalid_prompt"),
    *("cyber_policy", "bio_policy", "misalignment_policy_violation", "moderation_blocked"),
}
_FILTER_WORDS = re.compile(r"content (filtering|management) policy", re.IGNORECASE)
_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_hard_limit_reached|_(spend|usage)_limit_exceeded"
    r"|exceeded_current_quota_error|enforced_spend_limit_reached|\"quotaId\": \"[^\"]*PerDay"
)
_NO_MONEY_IN_A_400 = re.compile(r"credit balance|usage limits", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|Incorrect API key")
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size)|(prompt|input)[_ ](is )?too[_ ]long|input token count|maximum prompt length"
    r"|model token limit|reduce the length",
    re.IGNORECASE,
)
_PER_MINUTE = re.compile(r"per minute|rate_limit_exceeded", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"\"retryDelay\": \"(\d+(?:\.\d+)?)s\"")
_STATUS_OF_CODE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "too_many_requests": 429,
    "api_error": 500,
    "server_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}
_LONGEST_READ = 8_000


@dataclass(frozen=True)
class _Error:
    status: int | None
    codes: tuple[str, ...]
    message: str
    metadata: Json
    # All of it as JSON, for the signs that stand deep inside.
    whole: str


def refusal(body: object, status: int | None = None, retry_after: float = 0.0) -> Attempt:
    """An error inside a stream or a batch has no `status`. A filter and a bad call are the model's, so are replies."""
    error = _read(body, status)
    if ending := _models_ending(error):
        return Attempt(Reply(Message.assistant(""), finish_reason=ending), billed=False)
    heading = f"HTTP {status}:" if status else "the stream reported"
    delay = _RETRY_DELAY.search(error.whole)
    return Attempt(
        billed=False,
        fault=_fault(error),
        cause=" ".join(f"{heading} {error.message}".split()),
        retry_after=max(retry_after, float(delay[1]) if delay else 0.0),
        status=error.status,
    )


def _read(body: object, status: int | None) -> _Error:
    if isinstance(body, list) and body:  # Gemini.
        body = body[0]
    fields: Json = body if isinstance(body, dict) else {"message": body}
    if isinstance(fields.get("error"), dict):
        fields = fields["error"]
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    codes = tuple(fields[key] for key in ("code", "type") if isinstance(fields.get(key), str))
    message = str(fields.get("message") or fields.get("error") or fields.get("detail") or fields)
    if metadata.get("raw"):  # OpenRouter's own message is bland.
        message += f": {metadata['raw']}"
    if fields.get("param") and str(fields["param"]) not in message:
        message += f" ({fields['param']})"
    whole = json.dumps(fields, default=str)[:_LONGEST_READ]
    return _Error(status or _status_within(fields, codes), codes, message[:_LONGEST_READ], metadata, whole)


def _status_within(fields: Json, codes: tuple[str, ...]) -> int | None:
    for key in ("status_code", "code", "status"):
        if re.fullmatch(r"[45]\d\d", str(fields.get(key))):
            return int(fields[key])
    return next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), None)


def _models_ending(error: _Error) -> str | None:
    if "tool_use_failed" in error.codes or "MALFORMED_FUNCTION_CALL" in error.message:
        return MALFORMED_CALL
    if _FILTER_CODES.intersection(error.codes) or _FILTER_WORDS.search(error.message):
        return "content_filter"
    is_flagged = "reasons" in error.metadata or "flagged_input" in error.metadata
    return "content_filter" if is_flagged and error.status == 403 else None


def _fault(error: _Error) -> Fault:
    status = error.status
    if status in (401, 402, 403, 404) or _NO_MONEY.search(error.whole) or _BAD_KEY.search(error.whole):
        return Fault.REJECTED
    if status == 400 and _NO_MONEY_IN_A_400.search(error.message):
        return Fault.REJECTED
    if status in (429, 498):
        return Fault.RATE_LIMITED
    if status == 413 and _PER_MINUTE.search(error.whole):  # Groq's allowance, which is not the model's window.
        return Fault.INVALID
    if status == 413 or _TOO_LONG.search(f"{error.codes} {error.message}"):
        return Fault.TOO_LONG
    if status is None:
        return Fault.SPOILED
    return Fault.UNAVAILABLE if status in (408, 409) or status >= 500 else Fault.INVALID
