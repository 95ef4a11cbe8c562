"""The text and data in a notebook, each in one spelling."""

import json
from base64 import b64decode
from hashlib import sha256
from typing import Any

_ENCODED = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "application/pdf", "png", "jpeg")
_OUTPUT_NOISE = ("execution_count", "prompt_number")


def spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def joined(value: Any) -> str:
    """Text is a string or a list of strings with nothing between them, so lines that lost their ends are one line."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = "".join(value)
    return spelt(value).replace("\r\n", "\n")


def bundle(data: Any) -> dict[str, str]:
    """One field for each MIME type."""
    if not isinstance(data, dict):
        return {"data": spelt(data)}
    return {str(kind): _content(str(kind), value) for kind, value in data.items()}


def outputs(listed: Any) -> list[dict[str, str]]:
    """The fields of each output. Pieces of one stream that follow each other are one output."""
    found: list[dict[str, str]] = []
    for output in listed if isinstance(listed, list) else [listed]:
        fields = _output(output)
        if found and _is_same_stream(found[-1], fields):
            found[-1]["text"] += fields["text"]
        else:
            found.append(fields)
    return found


def _output(output: Any) -> dict[str, str]:
    if not isinstance(output, dict):
        return {"data": spelt(output)}
    fields: dict[str, str] = {}
    for key, value in output.items():
        if key == "data":
            fields |= bundle(value)
        elif key == "traceback":  # A true list of lines.
            fields[key] = "\n".join(map(spelt, value)) if isinstance(value, list) else spelt(value)
        elif key not in _OUTPUT_NOISE and value != {}:
            fields[str(key)] = _content(str(key), value)
    return fields


def _is_same_stream(last: dict[str, str], output: dict[str, str]) -> bool:
    is_stream = output.get("output_type") == "stream" and "text" in last and "text" in output
    return is_stream and last | {"text": ""} == output | {"text": ""}


def _content(kind: str, value: Any) -> str:
    if kind.endswith("json"):
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    text = joined(value)
    if kind not in _ENCODED:
        return text
    try:
        data = b64decode("".join(text.split()), validate=True)
    except ValueError:
        return f"broken base64, SHA-256 {sha256(text.encode()).hexdigest()[:16]}"
    return f"{len(data):,} bytes, SHA-256 {sha256(data).hexdigest()[:16]}"
