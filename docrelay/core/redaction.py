"""Keeps keys out of what a user's own agent prints or raises, since that goes into rows and messages."""

import os
import re
from collections.abc import Iterable

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\bsk-[\w-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}")
_SHORTEST = 8


def without_keys(text: str, suspects: Iterable[str] = ()) -> str:
    values = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    for secret in sorted({*values, *suspects}, key=len, reverse=True):
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, "[key]")
    return _KEY_LIKE.sub("[key]", text)
