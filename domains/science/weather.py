"""Bulletins of METAR observations and TAF forecasts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    divide,
    exact,
    mean,
    numbered,
    ratio,
    squeeze,
)
from domains.science._metar import decode_forecast, decode_observation, group_of, read_groups

_REPORT = re.compile(
    r"(?:(METAR|SPECI|TAF) )?((?:(?:COR|AMD|RTD) ){0,3})([A-Z][A-Z0-9]{3})"
    r"(?= \d{6}Z?\b| \d{4}/\d{4}\b| NIL\b)(?: (\d{6})Z?\b)?(.*)"
)
_KEYWORD = re.compile(r"(?:METAR|SPECI|TAF)(?: AMD| COR)?")
_VALIDITY = re.compile(r"((?: (?:COR|AMD|RTD)){0,3}) (\d{4}/\d{4})\b")
_CHANGE = re.compile(r"\b((?:PROB\d\d(?: TEMPO| INTER)?|TEMPO|BECMG|INTER|FM\d{4,6})(?: \d{4}/\d{4})?)\b")
_TREND = re.compile(r"\b(?:NOSIG|TEMPO|BECMG)\b")
_RULE = re.compile(r"[-=_*~#]{3,}")
_HEADER = re.compile(r"([A-Za-z][A-Za-z ]{0,30}):(.*)")
_HEADING = re.compile(r"\b(?:BULLETIN|METARS?|SPECIS?|OBSERVATIONS|TAFS?|FORECASTS)\b", re.IGNORECASE)
_OBSERVATION_WEIGHTS = (0.08, 0.08, 0.04, 0.15, 0.15, 0.10, 0.075, 0.075, 0.10, 0.15)
_CHANGE_WEIGHTS = (0.15, 0.125, 0.125, 0.15, 0.20, 0.10)


class Change(NamedTuple):
    kind: str
    time: str
    conditions: str


def parse(files: Files, document: Document) -> None:
    for text in files.values():
        for line, content in _unwrapped(text):
            if report := _REPORT.match(content.rstrip("= ")):
                is_forecast = report[1] == "TAF" or (not report[1] and _VALIDITY.match(report[5]))
                (_add_forecast if is_forecast else _add_observation)(document, report, line)
            elif header := _HEADER.match(content):
                document.add("header", header[1].upper().strip(), {"value": header[2].strip()}, line)
            elif len(content) < 60 and _HEADING.search(content):
                document.add("heading", content.strip("-=#* "), line=line)
            elif not _RULE.fullmatch(content):
                document.unread(content, line)


def _unwrapped(text: str) -> Iterator[tuple[int, str]]:
    """Each report on one line. It runs on over lines that are indented or open with a coded group."""
    lines: list[tuple[int, list[str]]] = []
    in_report = False
    for line, written in numbered(text):
        content = squeeze(written)
        report, word = _REPORT.match(content), content.partition(" ")[0].rstrip("=")
        before = lines[-1][1][-1] if lines else ""
        after_keyword = report and not report[1] and _KEYWORD.fullmatch(before)
        if after_keyword or (in_report and word and not report and _runs_on(written, word, before)):
            lines[-1][1].append(content)
        else:
            lines.append((line, [content]))
            in_report = False
        in_report = (in_report or bool(report)) and not content.endswith("=")
    return ((line, " ".join(parts)) for line, parts in lines)


def _runs_on(written: str, word: str, before: str) -> bool:
    coded = group_of(word) != "other" or word in ("RMK", "NOSIG", "$") or bool(_CHANGE.match(word))
    remark = " RMK" in before and word.isalnum() and not word.isalpha()
    return coded or remark or (written[0].isspace() and not _RULE.match(word))


def _add_observation(document: Document, report: re.Match[str], line: int) -> None:
    body, mark, remarks = report[5].removesuffix(" $").partition(" RMK")
    end = trend.start() if (trend := _TREND.search(body)) else len(body)
    fields = {"type": report[1] or "", **read_groups(report[2] + body[:end]), "trend": body[end:]}
    fields |= {"remarks": (mark + remarks).strip(), "maintenance flag": "$" * report[5].endswith(" $")}
    document.add("observation", _name(report), fields, line)


def _add_forecast(document: Document, report: re.Match[str], line: int) -> None:
    validity = _VALIDITY.match(report[5])
    body, mark, remarks = report[5][validity.end() if validity else 0 :].partition(" RMK")
    base, *parts = map(str.strip, _CHANGE.split(body))
    flags = squeeze(report[2] + (validity[1] if validity else ""))
    fields = {"type": report[1], "flags": flags, "validity": validity and validity[2], "base conditions": base}
    changes, seen = [Change("", "", base)], Counter[str]()
    for opening, conditions in zip(parts[::2], parts[1::2], strict=True):
        seen[opening] += 1
        fields[opening + f" ({seen[opening]})" * (seen[opening] > 1)] = conditions or "(empty)"
        *kinds, time = re.sub(r"^FM", "FM ", opening).split() + [""] * ("/" not in opening and opening[:2] != "FM")
        changes += [*(Change(kind, "", "") for kind in kinds[:-1]), Change(kinds[-1], time, conditions)]
    # Groups in order of time need no field of their order, which would list a lost group twice.
    if parts[::2] != sorted(parts[::2], key=lambda opening: (re.sub(r"PROB\d\d|\D", "", opening)[:4], opening)):
        fields["order of changes"] = ", ".join(parts[::2])
    document.add("forecast", _name(report), fields | {"remarks": (mark + remarks).strip()}, line, data=changes)


def _name(report: re.Match[str]) -> str:
    return f"{report[3]} {report[4]}Z" if report[4] else report[3]


def _alike(ours: Sequence[str], theirs: Sequence[str], weights: Sequence[float]) -> float:
    return sum(weight * ratio(a.upper(), b.upper()) for a, b, weight in zip(ours, theirs, weights, strict=True))


def _observation_accuracy(a: Record, b: Record) -> float:
    if a.fields == b.fields:
        return 1.0
    return _alike(decode_observation(a.fields), decode_observation(b.fields), _OBSERVATION_WEIGHTS)


def _change_accuracy(a: Change, b: Change) -> float:
    if a == b:
        return 1.0
    ours, theirs = ((change.time, *decode_forecast(change.conditions)) for change in (a, b))
    return 0.15 * exact(a.kind, b.kind) + _alike(ours, theirs, _CHANGE_WEIGHTS)


def _forecast_accuracy(a: Record, b: Record) -> float:
    validity = _alike(a["validity"].partition("/")[::2], b["validity"].partition("/")[::2], (0.15, 0.15))
    return validity + 0.70 * sum(map(_change_accuracy, a.data, b.data)) / max(len(a.data), len(b.data))


def _observation_key(observation: Record) -> tuple[str, str]:
    return observation["type"] or "METAR", observation.key


def _header(document: Document) -> list[str]:
    values = {header.key: header["value"].upper() for header in document["header"]}
    titles = [heading.key.upper() for heading in document["heading"] if "WEATHER BULLETIN" in heading.key.upper()]
    return ["".join(titles[:1]), *(values.get(name, "") for name in ("DTG", "REGION", "STATIONS"))]


def formula(seed: Document, candidate: Document) -> Components:
    observations = by_key(seed["observation"], candidate["observation"], _observation_key)
    forecasts = by_key(seed["forecast"], candidate["forecast"], lambda forecast: forecast.key)
    share = divide(len(seed["observation"]), len(seed["observation"]) + len(seed["forecast"]))
    observed, forecast = observations.mean(_observation_accuracy), forecasts.mean(_forecast_accuracy)
    sequence = ratio(*(list(map(_observation_key, side["observation"])) for side in (seed, candidate)))
    ours, theirs = _header(seed), _header(candidate)
    header = mean(map(ratio, ours, theirs)) if any(ours) == any(theirs) else 0.0
    coverage = share * observations.jaccard + (1 - share) * forecasts.jaccard
    return {
        "score": coverage**2 * (share * observed + (1 - share) * forecast) * sqrt(0.6 * sequence + 0.4 * header),
        "metar_coverage": observations.jaccard,
        "taf_coverage": forecasts.jaccard,
        "metar_field_accuracy": observed,
        "taf_field_accuracy": forecast,
        "sequence_score": sequence,
        "header_similarity": header,
    }


DOMAIN = Domain(
    title="Aviation weather bulletins",
    about="Coded METAR and SPECI observations and TAF forecasts, under a short header.",
    reads=("*",),
    typical=("bulletin.txt", "*metar*", "*.taf"),
    lists={
        "observation": "its station, time, type, flags, every coded group, trend and remarks",
        "forecast": "its station, time, flags, validity, base conditions and each change group",
        "header": "the value of a `NAME: value` line",
        "heading": "its words; not the rules round it",
    },
    ordered=("observation", "forecast", "heading"),
    parse=parse,
    formula=formula,
    scored_by="Reports kept² x text ratio of their decoded groups x √(0.6 order of observations + 0.4 header).",
    departures=(
        "A report is read wherever it stands, under any heading, wrapped or not, with or without its keyword.",
        "The `=` that ends a report is not part of it.",
    ),
)
