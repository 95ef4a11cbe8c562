"""LiveDRBench as a suite: one question a task, and a judge that matches the answer's claims with the gold."""

import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.editors.protocol import Editor, Task
from docrelay.engine.services import Services
from docrelay.results.folder import ResultsFolder
from docrelay.results.suite_rows import About, Check, Metric, SuiteRow
from docrelay.suites.livedrbench.controls import CONTROLS, right_answer
from docrelay.suites.livedrbench.loading import load
from docrelay.suites.livedrbench.marks import Claim, Marks
from docrelay.suites.livedrbench.matching import ExactMatcher, JudgeMatcher, Matcher, prompts_digest
from docrelay.suites.livedrbench.question import FACTS, RECORDS, Question, items_of, task_id
from docrelay.suites.livedrbench.replies import Reading, read_parts, read_reply
from docrelay.suites.livedrbench.scoring import mark
from docrelay.suites.livedrbench.searching import can_search
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Case, Data, Outcome, Suite, Workload
from docrelay.suites.step import Step

log = logging.getLogger(__name__)

NO_SEARCH, NO_JUDGE = "no search", "exact matching"
_LONGEST_CLAIM = 2_000
_CHARS_PER_TOKEN = 4
_JUDGE_RULES_TOKENS, _JUDGE_REPLY_TOKENS = 200, 40


class LiveDRBench(Suite[Question]):
    about = About(
        name="livedrbench",
        title="LiveDRBench",
        version=1,
        credit="LiveDRBench is by Microsoft (arXiv 2508.04183), and its data is under CDLA-Permissive-2.0.",
        metrics=[
            Metric(key="f1", title="F1"),
            Metric(key="precision", title="precision"),
            Metric(key="recall", title="recall"),
        ],
        published_tasks=100,
        notes=["The judge's prompts are not the benchmark's own, which can move scores against published ones."],
    )
    controls = CONTROLS
    judge_temperature = 0.0
    last_prediction_counts = True

    def load(self, options: SuiteOptions) -> Data[Question]:
        return load(options.input_path, options.dataset_revision)

    def prepare(self, options: SuiteOptions, services: Services, editors: Mapping[str, Editor]) -> Json:
        real = {name: editor for name, editor in editors.items() if not editor.settings.get("simulated")}
        if services.judge is None and (real or not editors):
            raise InputError("LiveDRBench needs --judge_model to match claims; its published scores used gpt-4o")
        for name, editor in real.items():
            if not can_search(editor):
                log.warning("%s has no web search, so it answers from memory. Its run is labelled so.", name)
        return {"judge_prompts": prompts_digest(options.prompts_folder)}

    def play(self, step: Step[Question]) -> Outcome:
        question = step.case.content
        result = step.edit(Task({}, question.text, (), domain="livedrbench"))
        reading = read_reply(question, result.reply or "")
        marks = mark(question, reading, _matcher(step.options, step.services))
        labels = []
        if not step.simulated and not can_search(step.editor):
            labels.append(NO_SEARCH)
        if step.services.judge is None:
            labels.append(NO_JUDGE)
        failure = reading.fault
        if failure and result.failure:
            failure = f"{result.failure}; {failure}"
        return Outcome(
            marks.metrics,
            _checks(marks, question.is_secret),
            labels=labels,
            verdict=_verdict(question, marks, reveal=False),
            failure=failure,
            hide_reply=question.is_secret,  # A right answer is the gold.
        )

    def task_of(self, prediction: Json) -> str:
        key = prediction.get("key", prediction.get("task_id"))
        if key is None:
            raise InputError("a prediction needs `key`, the id of its task")
        return task_id(key)

    def score(self, case: Case[Question], prediction: Json, options: SuiteOptions, services: Services) -> Json:
        question = case.content
        marks = mark(question, _stored_answer(question, prediction), _matcher(options, services))
        return {"task_id": case.id} | _verdict(question, marks, reveal=options.reveal)

    def unanswered(self, case: Case[Question]) -> Mapping[str, float]:
        return Marks().metrics

    def export(self, folder: ResultsFolder, data: Data[Question], rows: Sequence[SuiteRow]) -> None:
        """The benchmark's predictions file for each model. It is private, since right answers are the gold."""
        replies: dict[str, dict[str, str]] = defaultdict(dict)
        for row in rows:
            if row.reply is not None:
                replies[row.model_name][row.task_id] = row.reply
        for model, own in replies.items():
            predictions = [
                {"key": case.content.key, "preds": read_reply(case.content, own[case.id]).parts}
                for case in data.cases
                if case.id in own
            ]
            folder.private.mkdir(exist_ok=True)
            path = folder.private / folder.row_file("predictions", model).with_suffix(".json").name
            replace_file(path, json.dumps(predictions, indent=1).encode())

    def forecast(self, case: Case[Question], step: str) -> tuple[Workload, Workload]:
        """An answer as long as the gold, in other words than the gold's. What a search reads comes on top."""
        question = case.content
        items = sum(len(items_of(part)) for part in question.gold)
        answer_tokens = len(json.dumps(right_answer(question))) // _CHARS_PER_TOKEN
        calls, shown = items, answer_tokens // 2
        if question.category in RECORDS:
            calls = sum(2 * len(part) if isinstance(part, list) else 1 for part in question.gold)
        elif question.category in FACTS:
            calls, shown = len(question.fact_fields) * items * items, 2 * answer_tokens // max(items, 1)
        judge = Workload(calls, calls * (_JUDGE_RULES_TOKENS + shown), calls * _JUDGE_REPLY_TOKENS)
        return Workload(1, len(question.text) // _CHARS_PER_TOKEN, answer_tokens), judge


def _matcher(options: SuiteOptions, services: Services) -> Matcher:
    return JudgeMatcher(services.judge, options.prompts_folder) if services.judge else ExactMatcher()


def _stored_answer(question: Question, prediction: Json) -> Reading:
    if "preds" in prediction:
        return read_parts(question, prediction["preds"])
    if isinstance(prediction.get("reply"), str):
        return read_reply(question, prediction["reply"])
    if prediction.get("withheld"):
        raise InputError("this row's reply is withheld; score the predictions file in its folder's private/")
    raise InputError("a prediction needs `preds`, the parts of its answer, or `reply`, the text that holds them")


def _verdict(question: Question, marks: Marks, *, reveal: bool) -> Json:
    verdict: Json = {"key": question.key, "category": question.category, **marks.metrics, "reason": marks.reason}
    verdict |= {"missed": len(marks.missed), "wrong": len(marks.wrong)}
    if reveal or not question.is_secret:
        verdict |= {"missed_claims": marks.missed, "wrong_claims": marks.wrong}
    return verdict


def _checks(marks: Marks, is_secret: bool) -> list[Check]:
    """One for each claim of the gold, and one for each wrong claim of the answer."""

    def check(name: str, category: str, description: str, claim: Claim) -> Check:
        text = claim.text[:_LONGEST_CLAIM]
        evidence, private = ("", text) if is_secret else (text, "")
        return Check(
            id=name, passed=claim.holds, category=category, description=description, evidence=evidence, private=private
        )

    checks = [Check(id="remarks", passed=None, description=marks.reason)] if marks.reason else []
    for number, claim in enumerate(marks.gold, 1):
        description = "The answer has this claim." if claim.holds else "The answer missed this claim."
        checks.append(check(f"gold claim {number}", "recall", description, claim))
    for number, claim in enumerate(marks.predicted, 1):
        if not claim.holds:
            checks.append(check(f"answer's claim {number}", "precision", "This claim earned nothing.", claim))
    return checks
