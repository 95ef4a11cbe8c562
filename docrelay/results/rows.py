"""The rows of a results folder."""

from docrelay.core.fences import parse_reply
from docrelay.core.files import Files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import State


def returned_files(row: Json, state: State) -> Files:
    """A row holds its files apart only where its reply does not read back as them."""
    return dict(row["files"]) if "files" in row else parse_reply(row.get("raw_llm_response") or "", state.names)
