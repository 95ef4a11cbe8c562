"""Bulletins of METAR observations and TAF forecasts."""

from collections.abc import Sequence
from math import sqrt

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, divide, exact, mean, ratio
from domains.science.weather.bulletin import Change, read_bulletin
from domains.science.weather.metar import decode_forecast, decode_observation

_OBSERVATION_WEIGHTS = (0.08, 0.08, 0.04, 0.15, 0.15, 0.10, 0.075, 0.075, 0.10, 0.15)
_CHANGE_WEIGHTS = (0.15, 0.125, 0.125, 0.15, 0.20, 0.10)


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        read_bulletin(text, document)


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
    ours, theirs = ((side["validity"][:4], side["validity"][5:]) for side in (a, b))
    validity = _alike(ours, theirs, (0.15, 0.15))
    return validity + 0.70 * sum(map(_change_accuracy, a.data, b.data)) / max(len(a.data), len(b.data))


def _observation_key(observation: Record) -> tuple[str, str]:
    return observation["type"] or "METAR", observation.key


def _placed(document: Document, kind: str) -> list[Record]:
    return [report for report in document[kind] if not report["section"]]


def _header(document: Document) -> list[str]:
    values = {header.key: header["value"].upper() for header in document["header"]}
    titles = [heading.key.upper() for heading in document["heading"] if "WEATHER BULLETIN" in heading.key.upper()]
    return [titles[0] if titles else "", *(values.get(name, "") for name in ("DTG", "REGION", "STATIONS"))]


def formula(seed: Document, candidate: Document) -> Components:
    reported = _placed(seed, "observation"), _placed(candidate, "observation")
    observations = by_key(*reported, _observation_key)
    forecasts = by_key(_placed(seed, "forecast"), _placed(candidate, "forecast"), lambda forecast: forecast.key)
    share = divide(len(seed["observation"]), len(seed["observation"]) + len(seed["forecast"]))
    observed, forecast = observations.mean(_observation_accuracy), forecasts.mean(_forecast_accuracy)
    sequence = ratio(*(list(map(_observation_key, side)) for side in reported))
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
    weighs=("observation", "forecast"),
    scored_by="Reports kept² x text ratio of their decoded groups x √(0.6 order of observations + 0.4 header).",
    departures=(
        "A report is read wrapped or not, with or without its keyword, and under any heading but the other kind's.",
        "The `=` that ends a report is not part of it.",
    ),
)
