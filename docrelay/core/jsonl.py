"""JSON Lines files, read one bounded line at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docrelay.core.errors import InputError
from docrelay.core.limits import MAX_DEPTH, MAX_ROW_BYTES

Json = dict[str, Any]
# A row is longer than the default buffer, which would take several system calls for each.
_BUFFER_BYTES = 1 << 18


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their line ends."""
    with path.open("rb", buffering=_BUFFER_BYTES) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES + 1), b""), 1):
            if len(line) > MAX_ROW_BYTES:
                raise InputError(f"{path}, line {number}: longer than the limit of {MAX_ROW_BYTES:,} bytes")
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, line


def decode(data: bytes) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text (byte {error.start}); save the file as UTF-8") from None
    except RecursionError:
        raise InputError("JSON nested too deeply") from None
    except ValueError as error:
        raise InputError(f"not valid JSON ({error})") from None


def decode_object(data: bytes) -> Json:
    value = decode(data)
    if not isinstance(value, dict):
        raise InputError(f"expected a JSON object, found {type(value).__name__}")
    return value


def is_nested_too_deeply(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        lists = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        level = [item for items in lists for item in items]
        if not level:
            return False
    return True


def encode_line(row: Json) -> bytes:
    # ASCII escapes keep lone surrogates writable, and U+2028 away from readers that split lines on it.
    return json.dumps(row, separators=(",", ":")).encode() + b"\n"
