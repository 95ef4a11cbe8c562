"""What scoring an answer comes to: three figures, and a verdict on each claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self


class Claim(NamedTuple):
    """A claim of the gold holds if the answer made it. One of the answer holds if the gold has it."""

    text: str
    holds: bool


@dataclass(frozen=True)
class Marks:
    """`remarks` quote neither the gold nor the answer."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    gold: Sequence[Claim] = ()
    predicted: Sequence[Claim] = ()
    remarks: Sequence[str] = ()

    @classmethod
    def of_shares(
        cls, precision: float, recall: float, gold: Sequence[Claim], predicted: Sequence[Claim], remarks: Sequence[str]
    ) -> Self:
        return cls(precision, recall, share(2 * precision * recall, precision + recall), gold, predicted, remarks)

    @classmethod
    def of_hits(cls, hits: int, gold: Sequence[Claim], predicted: Sequence[Claim], remarks: Sequence[str]) -> Self:
        most = min(len(gold), len(predicted))
        if hits > most:
            remarks = [*remarks, f"the judge gave {hits} hits where {most} are possible, and {most} were counted"]
            hits = most
        return cls.of_shares(share(hits, len(predicted)), share(hits, len(gold)), gold, predicted, remarks)

    @property
    def metrics(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    @property
    def reason(self) -> str | None:
        return "; ".join(dict.fromkeys(self.remarks)) or None

    @property
    def missed(self) -> list[str]:
        return [claim.text for claim in self.gold if not claim.holds]

    @property
    def wrong(self) -> list[str]:
        return [claim.text for claim in self.predicted if not claim.holds]


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
