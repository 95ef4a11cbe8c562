"""What a judge said of a folder's steps. `docrelay audit` writes it, and reports read it."""

from collections import defaultdict

from docrelay.core.disk import read_rows
from docrelay.core.jsonl import Json
from docrelay.results.folder import ResultsFolder

VERDICTS = ("fully", "partly", "superficially", "not at all")


def read_verdicts(folder: ResultsFolder) -> dict[str, dict[str, Json]]:
    """By response_id and then by judge, the latest verdict."""
    if not folder.audit_verdicts.is_file():
        return {}
    found: dict[str, dict[str, Json]] = defaultdict(dict)
    for row in read_rows(folder.audit_verdicts):
        if row.get("verdict") in VERDICTS:
            found[str(row.get("response_id"))][str(row.get("judge_model"))] = row
    return dict(found)
