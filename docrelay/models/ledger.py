"""Reading a ledger. A request has one line when it leaves, and another when it ends."""

from dataclasses import dataclass
from pathlib import Path

from docrelay.core.disk import read_rows


@dataclass
class Request:
    ticket: str
    model: str = "unknown"
    at_most: float = 0.0
    # `None` where the bill never came.
    billed: float | None = None
    # False where the run was killed with the request in flight.
    ended: bool = False
    written_off: bool = False


def read_ledger(path: Path | None) -> list[Request]:
    if path is None or not path.is_file():
        return []
    requests: dict[str, Request] = {}
    for entry in read_rows(path, quiet=True):
        ticket = str(entry.get("ticket"))
        request = requests.setdefault(ticket, Request(ticket))
        if "at_most" in entry:
            request.model, request.at_most = str(entry.get("model")), _amount(entry["at_most"]) or 0.0
        if "usd" in entry:
            request.billed, request.ended = _amount(entry["usd"]), True
        if entry.get("written_off"):
            request.written_off = True
    return [request for request in requests.values() if request.at_most or request.billed is not None]


def _amount(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 else None
