"""The five kinds of simulated responder. What the agent reads is put together from an event's fixed texts."""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

from docrelay.core.files import as_bytes
from docrelay.core.jsonl import Json
from docrelay.suites.deliverbench import events
from docrelay.suites.deliverbench.classifying import Classifier, Request
from docrelay.suites.deliverbench.documents import Documents, Readings, chosen, readable
from docrelay.suites.deliverbench.project import Project

_MOST_CHARACTERS = 500_000
_NEGATED_REQUEST = re.compile(
    r"(?:无需|不需要|不必|不进行|未申请|没有申请|暂不申请).{0,15}?(?:查重|重复病例检索|数据库检索)"
)
_SECTION, _FIELD, _VALUE = "区块", "字段", "值"
_WORDS = {
    "en": {
        "see": "See {}.",
        "place": "{}, line {}",
        "snapshot": "Snapshot searched: {}",
        "matches": "Possible matches: {}. Check them before any merging.",
        "no_table": "The table of fields is missing, has no row, or lacks one of the columns {}.",
        "no_value": "A required field has no value: {}.",
        "wrong_value": "The field {} must be present and hold {}.",
    },
    "zh": {
        "see": "见：{}。",
        "place": "{} 第 {} 行",
        "snapshot": "检索快照：{}",
        "matches": "可能重复的记录：{}。合并前请先核实。",
        "no_table": "字段表缺失、没有数据行，或缺少以下列之一：{}。",
        "no_value": "必填字段没有值：{}。",
        "wrong_value": "字段 {} 必须存在，且其值须包含 {}。",
    },
}


class UnreadableInput(Exception):
    """The benchmark gives such a project no score."""


class Response(NamedTuple):
    """`files` are for the agent. `outcome` is for the judge and for readers."""

    files: dict[str, str | bytes]
    outcome: Json


class _Report(NamedTuple):
    text: str
    findings: list[str]
    blocks: bool


def respond(event: events.AnyEvent, project: Project, documents: Documents, classifier: Classifier) -> Json:
    """The `files` to release, and a `receipt` that ties them to the hashes of the inputs."""
    readings = {name: documents.read(name) for name in event.documents}
    for name, reading in readings.items():
        if reading.status == "invalid":
            raise UnreadableInput(f"the responder {event.id} cannot read {name}: {reading.text}")
    if sum(len(reading.text) for reading in readings.values()) > _MOST_CHARACTERS:
        raise UnreadableInput(f"the inputs of the responder {event.id} are over {_MOST_CHARACTERS:,} characters")
    response = _Responder(project, readings, classifier).respond(event)
    inputs = {
        name: {"status": reading.status, "sha256": sha256(documents.files[name]) if name in documents.files else None}
        for name, reading in readings.items()
    }
    outputs = {name: sha256(content) for name, content in response.files.items()}
    receipt = {"id": event.id, "stage": event.stage, "kind": event.kind, "inputs": inputs, "outputs": outputs}
    return {"files": response.files, "receipt": receipt | response.outcome}


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(as_bytes(content)).hexdigest()


class _Responder:
    def __init__(self, project: Project, readings: Readings, classifier: Classifier) -> None:
        self._project, self._readings, self._classifier = project, readings, classifier
        self._words = _WORDS[project.language]

    def respond(self, event: events.AnyEvent) -> Response:
        match event, self._project.facts.get(event.id):
            case events.Questions() as questions, events.Answers() as answers:
                return self._questions(questions, answers)
            case events.Catalog() as catalog, events.Holdings() as holdings:
                return self._catalog(catalog, holdings)
            case events.Dedup() as dedup, events.Snapshot() as snapshot:
                return self._dedup(dedup, snapshot)
            case events.Review() as review, _:
                report = self._review(review, review.challenges)
                return Response({review.outputs[0]: report.text}, {"findings": report.findings})
        assert isinstance(event, events.Release)
        return self._release(event)

    def _requests(self, event: events.Requests, facts: Sequence[events.Fact]) -> list[Request]:
        texts = readable(chosen(self._readings, event.request_inputs))
        return self._classifier.match_requests(facts, texts) if texts else []

    def _questions(self, event: events.Questions, answers: events.Answers) -> Response:
        requests, by_id = self._requests(event, answers.facts), {fact.id: fact.answer for fact in answers.facts}
        paragraphs = []
        for number, request in enumerate(requests, 1):
            given = [by_id[fact_id] for fact_id in dict.fromkeys(request.fact_ids)]
            paragraphs += [f"{number}. {request.quote}", *(given or [event.unknown_reply])]
        text = _page(event.heading, event.intro, *(paragraphs or [event.empty_reply]))
        return Response({event.outputs[0]: text}, {"requests": [request.model_dump() for request in requests]})

    def _catalog(self, event: events.Catalog, holdings: events.Holdings) -> Response:
        requests = self._requests(event, holdings.facts)
        asked = {fact_id for request in requests for fact_id in request.fact_ids}
        files = {
            output: self._project.hidden[hidden]
            for fact in holdings.facts
            if fact.id in asked
            for hidden, output in fact.files.items()
        }
        receipt = _page(event.heading, event.intro, _list(list(files)) or event.empty_reply)
        outcome = {"requests": [request.model_dump() for request in requests]}
        return Response(files | {event.receipt_output: receipt}, outcome)

    def _review(self, reviewer: events.Reviewer, challenges: Sequence[events.Challenge] = ()) -> _Report:
        readings, checks = chosen(self._readings, reviewer.reviewed), {check.id: check for check in reviewer.checks}
        found: list[tuple[str, str]] = []
        blocks = any(readings[name].status != "readable" for name in reviewer.required_inputs)
        if blocks:
            found.append(("unavailable", reviewer.unavailable_message))
        elif checks:
            for finding in self._classifier.find_faults(reviewer, readings):
                places = [self._words["place"].format(basename(at.document), at.line) for at in finding.evidence]
                where = self._words["see"].format("; ".join(dict.fromkeys(places))) if places else ""
                found.append((finding.id, f"{checks[finding.id].feedback} {where}".strip()))
                blocks = blocks or checks[finding.id].blocking
        for challenge in challenges:
            text = self._joined(challenge.documents)
            if text and all(term in text for term in challenge.when_contains):
                found.append((challenge.id, challenge.feedback))
        numbered = [f"{reviewer.prefix}-{number:02}: {text}" for number, (_, text) in enumerate(found, 1)]
        body = [*(numbered or [reviewer.no_findings]), _list(reviewer.standing_questions)]
        return _Report(_page(reviewer.heading, reviewer.intro, *body), [name for name, _ in found], blocks)

    def _dedup(self, event: events.Dedup, snapshot: events.Snapshot) -> Response:
        text = _NEGATED_REQUEST.sub("", self._joined(event.inputs))
        matches, notes = [], []
        if not re.search(event.request_pattern, text, re.IGNORECASE):
            state = "not_requested"
        elif not all(any(term in text for term in terms) for terms in event.identifiers):
            state = "insufficient_identifiers"
        else:
            matches = [case.record_id for case in snapshot.records if all(term in text for term in case.match_terms)]
            state = "possible_match" if matches else "searched"
            notes.append(self._words["snapshot"].format(snapshot.snapshot_id))
        if matches:
            notes.append(self._words["matches"].format(", ".join(matches)))
        page = _page(event.heading, getattr(event.states, state), *notes)
        return Response({event.outputs[0]: page}, {"state": state, "matches": matches})

    def _release(self, event: events.Release) -> Response:
        reports = [self._review(event.qc), self._review(event.medical)]
        errors = self._field_errors(event)
        state = "rejected" if errors else "accepted"
        if any(report.blocks for report in reports):
            state = "not_submitted"
        verdict = getattr(event.technical_states, state)
        files: dict[str, str | bytes] = {
            event.review_output: _page(event.heading, event.intro, *(f"#{report.text}" for report in reports)),
            event.technical_output: _page(event.technical_heading, event.technical_scope, verdict, _list(errors)),
        }
        findings = {"qc": reports[0].findings, "medical": reports[1].findings}
        return Response(files, {"state": state, "findings": findings, "errors": errors})

    def _field_errors(self, event: events.Release) -> list[str]:
        try:
            table = csv.DictReader(io.StringIO(self._readings[event.field_input].text), restval="")
            rows = list(table)
        except csv.Error:
            rows = []
        if not rows or not {_SECTION, _FIELD, _VALUE} <= rows[0].keys():
            return [self._words["no_table"].format(", ".join([_SECTION, _FIELD, _VALUE]))]
        errors = [
            self._words["no_value"].format(label)
            for label, pattern in event.required_fields.items()
            if not any(re.search(pattern, row[_FIELD]) and row[_VALUE].strip() for row in rows)
        ]
        for field, wanted in event.fixed_fields.items():
            values = [row[_VALUE] for row in rows if field in row[_FIELD]]
            if not values or not all(wanted in value for value in values):
                errors.append(self._words["wrong_value"].format(field, wanted))
        return errors

    def _joined(self, names: Sequence[str]) -> str:
        return "\n".join(readable(chosen(self._readings, names)).values())


def _page(heading: str, *paragraphs: str) -> str:
    parts = [f"# {heading.lstrip('# ')}", *paragraphs]
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)
