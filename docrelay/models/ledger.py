"""Reading a ledger. A request has one line when it is booked, and another when its bill comes."""

from dataclasses import dataclass
from pathlib import Path

from docrelay.core.disk import read_rows


@dataclass
class Request:
    model: str = "unknown"
    at_most: float = 0.0
    # `None` where the bill never came.
    billed: float | None = None


def read_ledger(path: Path | None) -> list[Request]:
    if path is None or not path.is_file():
        return []
    requests: dict[str, Request] = {}
    for entry in read_rows(path, quiet=True):
        if "at_most" in entry:
            request = requests.setdefault(str(entry.get("ticket")), Request())
            request.model, request.at_most = str(entry.get("model")), _amount(entry["at_most"]) or 0.0
        if "usd" in entry:
            requests.setdefault(str(entry.get("ticket")), Request()).billed = _amount(entry["usd"])
    return list(requests.values())


def _amount(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 else None
