"""The kit that domains are built from. It knows nothing of models or disks."""

from docrelay.core.errors import ScorerFailure, Unscorable
from docrelay.core.files import BinaryFiles, Files
from docrelay.scoring.domain import Components, Domain, Exam, Examiner, Judge, Metadata, ParseError
from docrelay.scoring.normalising import distinct, number, numbered, plain_number, squeeze
from docrelay.scoring.pairing import Pairing, by_alignment, by_assignment, by_key, by_position, each_pair, on_text
from docrelay.scoring.records import Document, Record
from docrelay.scoring.similarity import banded, divide, exact, indel, jaccard, mean, proportion, ratio, weighted

__all__ = [
    "BinaryFiles",
    "Components",
    "Document",
    "Domain",
    "Exam",
    "Examiner",
    "Files",
    "Judge",
    "Metadata",
    "Pairing",
    "ParseError",
    "Record",
    "ScorerFailure",
    "Unscorable",
    "banded",
    "by_alignment",
    "by_assignment",
    "by_key",
    "by_position",
    "distinct",
    "divide",
    "each_pair",
    "exact",
    "indel",
    "jaccard",
    "mean",
    "number",
    "numbered",
    "on_text",
    "plain_number",
    "proportion",
    "ratio",
    "squeeze",
    "weighted",
]
