"""What a results folder keeps of batches: those that are out, and the answers that no step has taken yet."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from docrelay.core.disk import replace_file, writing_to
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object, encode_line


@dataclass
class Batch:
    """It is saved before it is sent, so its `id` is `None` until the provider's answer has been saved too.

    Each request has a key, under which its answer is kept, and a ticket of the budget.
    """

    name: str
    model_name: str
    sent_at: float
    keys: list[str]
    tickets: list[str]
    id: str | None = None

    @property
    def custom_ids(self) -> list[str]:
        """No other batch has any of these, so one result tells whose a batch is."""
        return [f"{self.name}-{place}" for place in range(len(self.keys))]


@dataclass(frozen=True)
class BatchStore:
    folder: Path

    def path_of(self, batch: Batch) -> Path:
        return self.folder / f"{batch.name}.jsonl"

    def batches(self) -> list[Batch]:
        batches = []
        for path in self.folder.glob("*.jsonl"):
            try:
                batches.append(Batch(**decode_object(path.read_bytes())))
            except (InputError, TypeError) as error:
                raise InputError(f"{path} cannot be read ({error}); deleting it gives up its batch") from None
        return sorted(batches, key=lambda batch: batch.sent_at)

    def tickets(self) -> set[str]:
        return {ticket for batch in self.batches() for ticket in batch.tickets}

    def save(self, batch: Batch) -> None:
        _write(self.path_of(batch), asdict(batch))

    def remove(self, batch: Batch) -> None:
        with writing_to(self.path_of(batch)):
            self.path_of(batch).unlink(missing_ok=True)

    def has_answers(self) -> bool:
        return any(self.folder.glob("answers/*.jsonl"))

    def answer(self, key: str) -> Json | None:
        path = self._answer_file(key)
        try:
            return decode_object(path.read_bytes()) if path.exists() else None
        except InputError as error:
            raise InputError(f"{path} cannot be read ({error}); deleting it asks again") from None

    def save_answer(self, key: str, answer: Json) -> None:
        _write(self._answer_file(key), answer)

    def remove_answer(self, key: str) -> None:
        with suppress(OSError):  # One that is left behind is never asked for again.
            self._answer_file(key).unlink()

    def _answer_file(self, key: str) -> Path:
        return self.folder / "answers" / f"{key}.jsonl"


def _write(path: Path, content: Json) -> None:
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, encode_line(content))
