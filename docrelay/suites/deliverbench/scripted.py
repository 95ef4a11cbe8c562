"""Stand-ins for the judge's model, which look for phrases. They serve controls, in a project that has a script."""

from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename

from docrelay.grading.plain_text import Reading
from docrelay.suites.deliverbench.classifying import Finding, Quote, Request, Texts
from docrelay.suites.deliverbench.documents import Documents, Readings
from docrelay.suites.deliverbench.events import Fact, Reviewer
from docrelay.suites.deliverbench.project import PhraseRule, Script
from docrelay.suites.deliverbench.rubric import Rubric
from docrelay.suites.deliverbench.verdicts import Verdict, Verdicts, plain_verdict
from docrelay.suites.deliverbench.view import SUBMISSION


@dataclass(frozen=True)
class ScriptedClassifier:
    script: Script

    def match_requests(self, facts: Sequence[Fact], texts: Texts) -> list[Request]:
        """A request is a line with a question mark."""
        requests = []
        for document, text in texts.items():
            for number, line in enumerate(text.split("\n"), 1):
                if "?" in line:
                    ids = [fact.id for fact in facts if any(_has(line, self.script.requests.get(fact.id, [])))]
                    requests.append(Request(document=document, quote=line.strip("-* "), line=number, fact_ids=ids))
        return requests

    def find_faults(self, reviewer: Reviewer, readings: Readings) -> list[Finding]:
        rules = {check.id: self.script.faults[check.id] for check in reviewer.checks if check.id in self.script.faults}
        return [
            Finding(id=check_id, issue=True, evidence=[Quote(document=name, line=1)])
            for check_id, rule in rules.items()
            for name, reading in readings.items()
            if basename(name) == rule.file and _holds(rule, reading)
        ]


def scripted_verdicts(script: Script, rubric: Rubric, view: Documents) -> Verdicts:
    verdicts: dict[str, Verdict | str] = {}
    for criterion in rubric.criteria:
        rule = script.hits.get(rubric.evaluation_unit, {}).get(criterion.id)
        if rule is None:
            verdicts[criterion.id] = "scripted.json has no rule for it"
        else:
            hit = _holds(rule, view.read(SUBMISSION + rule.file))
            verdicts[criterion.id] = plain_verdict(criterion, hit, f"Scripted: set phrases were sought in {rule.file}.")
    return verdicts


def _holds(rule: PhraseRule, reading: Reading) -> bool:
    text = reading.text
    return reading.status == "readable" and all(_has(text, rule.contains)) and not any(_has(text, rule.lacks))


def _has(text: str, phrases: Sequence[str]) -> list[bool]:
    return [phrase.lower() in text.lower() for phrase in phrases]
