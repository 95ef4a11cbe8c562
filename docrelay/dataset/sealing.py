"""Sealed rows: scrambled with a canary string, so that a crawler learns no document. It is no secrecy."""

import base64
import hashlib

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object, encode_line

CANARY = "BENCHMARK DATA, NOT FOR TRAINING. docrelay canary 5d1c7e0a-93b4-4f6e-8a27-c40be61f72d9"
_VERSION = 1


def seal(row: Json, canary: str = CANARY) -> Json:
    scrambled = base64.b64encode(_scramble(encode_line(row), canary)).decode()
    return {"sample_id": row["sample_id"], "canary": canary, "seal_version": _VERSION, "sealed": scrambled}


def is_sealed(row: Json) -> bool:
    return "sealed" in row and "states" not in row


def unseal(row: Json) -> Json:
    if row.get("seal_version") != _VERSION:
        raise InputError(f"seal version {row.get('seal_version')!r} is a later docrelay's; upgrade to read it")
    try:
        return decode_object(_scramble(base64.b64decode(row["sealed"]), str(row.get("canary"))))
    except (ValueError, TypeError):
        raise InputError("the sealed content does not open: it or its canary has been altered") from None


def _scramble(data: bytes, canary: str) -> bytes:
    mask = hashlib.shake_256(canary.encode(errors="replace")).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))
