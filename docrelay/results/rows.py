"""The row of one step: the promised format, as docs/results.md lists it."""

from dataclasses import dataclass
from typing import Any, Self

from docrelay.core.errors import InputError
from docrelay.core.fences import parse_reply
from docrelay.core.files import AnyFiles, text_files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment, State
from docrelay.results.blobs import Blobs

STATUSES = ("ok", "model_error", "lost", "scorer_error")
TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "total_tokens")


@dataclass(slots=True)
class StepRow:
    """One step of a relay, whichever harness wrote it.

    `data` is the row as it stands in its file, unknown keys included, and is what gets written. The fields and
    properties are its typed reading: a value of the wrong type reads as absent.
    """

    data: Json
    sample_id: str
    domain: str
    model: str
    # Empty for a step of the published `run_single.py`, until its round trip's row ties it to the other.
    relay_id: str
    # The k of RS@k, from 1.
    number: int
    previous_id: str | None
    evaluation: Json
    status: str
    usd: float | None
    # The records of the seed and of the candidate, where the evaluation counts them.
    record_counts: tuple[float, float] | None
    # Whether the published harness made the call, and whether the evaluation is still its own.
    published: bool = False
    published_scores: bool = False

    @classmethod
    def from_json(cls, data: Json) -> Self | None:
        """`None` for a row that does not say which step of which relay it is."""
        round_trip, direction = data.get("round_trip_num"), data.get("round_trip_direction")
        ids = data.get("rid_chain")
        if not (isinstance(round_trip, int) and isinstance(direction, str) and isinstance(ids, list) and ids):
            return None
        sample_id, model = data.get("sample_id"), data.get("model_name")
        if not (isinstance(sample_id, str) and isinstance(model, str)):
            return None
        evaluation = as_object(data.get("evaluation"))
        seed, candidate = finite(evaluation.get("seed_records")), finite(evaluation.get("candidate_records"))
        return cls(
            data=data,
            sample_id=sample_id,
            domain=str(data.get("sample_type")),
            model=model,
            relay_id=str(data.get("relay_id") or ids[0]),
            number=steps_in(round_trip) - 1 if direction == "forward" else steps_in(round_trip),
            previous_id=str(ids[-2]) if len(ids) > 1 else None,
            evaluation=evaluation,
            status=str(data.get("status") or ""),
            usd=finite(data.get("total_usd")),
            record_counts=None if seed is None or candidate is None else (seed, candidate),
        )

    @property
    def forward(self) -> bool:
        return self.number % 2 == 1

    @property
    def round_trip(self) -> int:
        return round_trip_of(self.number)

    @property
    def forward_number(self) -> int:
        """The step that began this round trip."""
        return self.number if self.forward else self.number - 1

    @property
    def response_id(self) -> str:
        return str(self.data.get("response_id", ""))

    @property
    def target_state_id(self) -> str:
        return str(self.data.get("target_state_id", ""))

    @property
    def repeat(self) -> int | None:
        index = self.data.get("relay_index")
        return index if isinstance(index, int) else None

    @property
    def distractors(self) -> bool:
        return bool(self.data.get("distractor_included", True))

    @property
    def simulated(self) -> bool:
        return bool(self.data.get("simulated"))

    @property
    def is_trial(self) -> bool:
        """Whether `run_single.py` wrote it."""
        return "direction" in self.data

    @property
    def instruction(self) -> str:
        return self._text("edit_prompt")

    @property
    def has_reply(self) -> bool:
        return "raw_llm_response" in self.data and isinstance(self.data.get("response_id"), str)

    @property
    def reply(self) -> str:
        return self._text("raw_llm_response")

    @property
    def reasoning(self) -> str:
        return self._text("reasoning_content")

    @property
    def trajectory(self) -> list[Json]:
        return as_objects(self.data.get("trajectory"))

    @property
    def failure(self) -> str:
        return self._text("failure")

    @property
    def answered_by(self) -> list[str]:
        """The models that the step's replies named."""
        named = self.data.get("answered_by")
        return [str(model) for model in named] if isinstance(named, list) else []

    @property
    def lenient(self) -> bool:
        return bool(self.data.get("lenient"))

    @property
    def shortcut(self) -> bool:
        return bool(self.data.get("shortcut"))

    @property
    def checked_for_shortcut(self) -> bool:
        return "shortcut" in self.data

    @property
    def has_target(self) -> bool:
        return "edit_made" in self.data

    @property
    def edit_made(self) -> bool | None:
        """`None` where the edit has no target, or our scorer failed on it."""
        made = self.data.get("edit_made")
        return made if isinstance(made, bool) else None

    @property
    def harmed_distractors(self) -> list[str]:
        return [str(name) for name in as_list(self.data.get("collateral_damage"))]

    @property
    def error(self) -> str:
        return str(self.evaluation.get("error") or "")

    @property
    def scorer_failed(self) -> bool:
        """Whether our scorer said so. A published row's `status` can be `scorer_error` merely for want of a score."""
        return self.data.get("status") == "scorer_error"

    @property
    def score(self) -> float | None:
        """From 0 to 1, or `None` where the row does not count."""
        if self.status == "scorer_error":
            return None
        if self.evaluation.get("error"):
            return 0.0
        score = finite(self.evaluation.get("score"))
        return None if score is None else min(1.0, max(0.0, score))

    @property
    def scored_by_fidelity(self) -> bool:
        """For want of a judge or tests. With a `score_reason` it is the seed's own rule, the same for every model."""
        return "score_source" in self.evaluation and "score_reason" not in self.evaluation

    @property
    def damage(self) -> list[Json] | None:
        entries = self.evaluation.get("damage")
        return None if entries is None else as_objects(entries)

    @property
    def scorer_version(self) -> int | None:
        """Only rescoring writes it. Without it, the manifest's version of the domain holds."""
        version = self.data.get("scorer_version")
        return version if isinstance(version, int) else None

    def figure(self, key: str) -> float | None:
        """A count of tokens, `llm_latency`, `edit_size`, `progress`, `target_fidelity` or `repairs`."""
        return finite(self.data.get(key))

    def returned_files(self, blobs: Blobs, expected_names: tuple[str, ...] = ()) -> AnyFiles:
        """All that the editor gave back. The counterpart of `file_keys`."""
        files = self.data.get("files")
        if isinstance(files, dict):
            return {**text_files(files), **blobs.get_files(as_object(self.data.get("blobs")))}
        return parse_reply(self.reply, expected_names)

    def target_state(self, environment: Environment) -> State:
        state = environment.state(self.target_state_id)
        if state is None:
            raise InputError(f"{self.sample_id} has no state {self.target_state_id!r}: is this the right dataset?")
        return state

    def document(self, environment: Environment, blobs: Blobs) -> AnyFiles:
        """The document after this step, which is the next one's input."""
        state = self.target_state(environment)
        return environment.document_in(self.returned_files(blobs, state.names), state)

    def drop_transcript(self) -> None:
        """Free the memory of what the next step does not need. The row is then not fit to be written."""
        for key in ("trajectory", "reasoning_content"):
            self.data.pop(key, None)

    def drop_texts(self) -> None:
        """Free the memory of all but the figures. The row is then not fit to be written."""
        self.drop_transcript()
        for key in _TEXT_KEYS:
            self.data.pop(key, None)
        self.evaluation.pop("damage", None)

    def _text(self, key: str) -> str:
        return str(self.data.get(key) or "")


_TEXT_KEYS = (
    "raw_llm_response",
    "files",
    "blobs",
    "edit_prompt",
    "state_chain",
    "rid_chain",
    "agentic_tool_calls",
    "agentic_operation_sequence",
)


def file_keys(reply: str, files: AnyFiles, expected_names: tuple[str, ...], blobs: Blobs) -> Json:
    """The keys that hold a step's files beside its reply: none, where the reply reads back as them.

    Binary files are put in `blobs`, and the row has their hashes.
    """
    digests = blobs.put_files(files)
    if digests:
        return {"files": text_files(files), "blobs": digests}
    return {} if parse_reply(reply, expected_names) == files else {"files": files}


def position_keys(number: int, target_state_id: str, response_id: str, previous: StepRow | None) -> Json:
    """The keys that place a step in its relay."""
    earlier = previous.data if previous else {}
    return {
        "round_trip_num": round_trip_of(number),
        "round_trip_direction": "forward" if number % 2 else "backward",
        "target_state_id": target_state_id,
        "state_chain": [*as_list(earlier.get("state_chain")), target_state_id],
        "rid_chain": [*as_list(earlier.get("rid_chain")), response_id],
    }


def steps_in(round_trips: int) -> int:
    return 2 * round_trips


def round_trip_of(step_number: int) -> int:
    return (step_number + 1) // 2


def round_trip_ends(steps: int) -> range:
    """The numbers of the backward steps, where RS@k is read."""
    return range(2, steps + 1, 2)


def finite(value: object) -> float | None:
    """A row's figure, or `None` for anything else, NaN included."""
    return float(value) if isinstance(value, (int, float)) and abs(value) < 1e300 else None


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_objects(value: object) -> list[Json]:
    return [item for item in as_list(value) if isinstance(item, dict)]
