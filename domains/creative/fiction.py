"""Short stories."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from docrelay.core.errors import Unscorable
from docrelay.core.templates import fill, load_template
from docrelay.scoring import Document, Domain, Exam, Examiner, Files, Judge, divide, indel, mean, number
from domains.readers.prose import Prose, paragraphs

_ASPECTS = [f"test{n}" for n in range(1, 15)]
_TOP_RATING = 5
_STORY_FILES = (".txt", ".md")
# A runaway reply must still fit in the judge's context. The length penalty counts all of it.
_MOST_JUDGED_CHARACTERS = 200_000
_SENTENCE_END = re.compile(r"""[.!?…]["'”’»)]{0,3}(?!\S)""")


def _read(files: Files, document: Document, by_line: bool) -> None:
    for _, text in document.each_file(files):
        for line, paragraph in paragraphs(text, by_line):
            document.add("paragraph", "", {"text": paragraph}, line)


def check(exam: Exam) -> None:
    _judge(exam)
    _setting(exam, "target_length")
    if (_setting(exam, "baseline_ttcw") or 0) > 1:
        raise Unscorable("baseline_ttcw is a share of the top rating, so it cannot be over 1")


def grade(exam: Exam) -> dict[str, Any]:
    seed, story = _story(exam.seed), _story(exam.candidate)
    target, words = _setting(exam, "target_length"), len(story.split())
    penalty = _length_penalty(words, target)
    report: dict[str, Any] = {
        "length_penalty": penalty,
        "target_length": target and round(target),
        "generated_word_count": words,
        "word_count_ratio_pct": 100 * divide(words, len(seed.split())),
        "sentence_count_ratio_pct": 100 * divide(len(_SENTENCE_END.findall(story)), len(_SENTENCE_END.findall(seed))),
        "levenshtein_ratio": indel(seed, story),
    }
    if not words:
        return {"score": 0.0} | report
    if [text.split() for _, text in paragraphs(story)] == [text.split() for _, text in paragraphs(seed)]:
        at_start = exam.state_id == exam.metadata.get("start_state", "basic_state")
        return {"score": 1.0 if at_start else penalty, "ttcw_relative": 1.0} | report
    baseline = _setting(exam, "baseline_ttcw") or mean(_ratings(_judge(exam), seed)) / _TOP_RATING
    ratings = _ratings(_judge(exam), story)
    quality = mean(ratings) / _TOP_RATING
    relative = min(1.0, divide(quality, baseline, empty=0.0))
    judged = {"ttcw_aspect_scores": ratings, "ttcw_normalized_score": quality, "baseline_ttcw": baseline}
    return {"score": relative * penalty, "ttcw_relative": relative} | judged | report


def _judge(exam: Exam) -> Judge:
    if exam.judge is None:
        raise Unscorable("a story is scored by a judge model; name one with --judge_model")
    return exam.judge


def _setting(exam: Exam, name: str) -> float | None:
    if (given := exam.metadata.get(name)) is None:
        return None
    if (value := number(str(given))) is None or value <= 0:
        raise Unscorable(f"{name} must be a number over 0, not {given!r}")
    return value


def _story(files: Files) -> str:
    """The prose files in name order, without a side file such as a list of names."""
    names = [name for name in files if name.lower().endswith(_STORY_FILES)] or list(files)
    texts = (files[name].encode(errors="replace").decode("utf-8-sig") for name in sorted(names))
    return "\n\n".join("\n".join(text.splitlines()).strip() for text in texts).strip()


def _length_penalty(words: int, target: float | None) -> float:
    if not words or target is None or 0.9 <= words / target <= 1.1:
        return float(words > 0)
    return float(0.75 ** (max(words / target, target / words) - 1))


def _ratings(judge: Judge, story: str) -> list[int]:
    story = story[:_MOST_JUDGED_CHARACTERS]
    mark = sha256(story.encode()).hexdigest()[:24]  # No story can hold its own hash, so none can close its frame.
    answer = judge.ask(fill(load_template("judge_fiction"), {"STORY": story, "MARK": mark}), _has_rating)
    return [min(_TOP_RATING, max(0, int(number(str(answer.get(aspect))) or 0))) for aspect in _ASPECTS]


def _has_rating(answer: Mapping[str, Any]) -> bool:
    return any(number(str(answer.get(aspect))) is not None for aspect in _ASPECTS)


_PROSE = Prose(_read)

DOMAIN = Domain(
    title="Short stories",
    about="Free prose, rated by a judge model on the 14 aspects of the Torrance Test of Creative Writing.",
    reads=("*.txt", "*.md"),
    lists={"paragraph": "its words and punctuation, however it is wrapped"},
    ordered=("paragraph",),
    parse=_PROSE.parse,
    reconcile=_PROSE.reconcile,
    examiner=Examiner(check, grade, needs_judge=True),
    settings=("target_length", "baseline_ttcw"),
    scored_by="The judge's mean rating over the seed's, at most 1, x a penalty for missing target_length by over 10%.",
    departures=(
        "The judge is the model you name, and the rubric is in our own words.",
        "An unchanged story is not judged again, so the judge's noise cannot mark it down.",
        "A story in several files is read whole, in name order; the published evaluator reads the first.",
        "An answer with no rating at all is an outage, not a score of 0.",
        "`levenshtein_ratio` has no junk heuristic, and sentences are counted by their closing marks.",
    ),
)
