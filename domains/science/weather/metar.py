"""The coded groups of METAR and TAF, and the decoded texts that the published score compares."""

import re
from collections.abc import Iterable
from functools import lru_cache

_GROUPS = {
    "flags": r"COR|AMD|AUTO|NIL|CNL|RTD|CC[A-Z]",
    "wind": r"(?:\d{3}|VRB|///)(?:P?\d{2,3}|//)(?:GP?\d{2,3})?(?:KT|MPS|KMH)|\d{3}V\d{3}",
    "visibility": r"CAVOK|(?:\d{4}|////)(?:NDV|[NSEW]{1,2})?|[MP]?(?:\d\d?|(?:\d )?\d\d?/\d\d?)(?:SM|KM)",
    "runway": r"R\d\d[LCR]?/\S+",
    "weather": r"[-+]?(?:VC)?(?:MI|PR|BC|DR|BL|SH|TS|FZ|DZ|RA|SN|SG|IC|PL|GR|GS|UP"
    r"|BR|FG|FU|VA|DU|SA|HZ|PY|PO|SQ|FC|SS|DS){1,5}|NSW",
    "sky": r"(?:FEW|SCT|BKN|OVC|VV|///)(?:\d{3}|///)(?:CB|TCU|///)?|CLR|SKC|NSC|NCD",
    "temperature": r"(?:M?\d\d|//)/(?:M?\d\d|//)?|T[XN]M?\d\d/\d{4}Z",
    "pressure": r"[AQ](?:\d{4}|////)",
}
_GROUP = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _GROUPS.items()), re.ASCII)
_RANKS = {name: rank for rank, name in enumerate([*_GROUPS, "other"])}
_WORD = re.compile(r"\d \d/\d\d?SM\b|\S+")
_WIND = re.compile(r"(\d{3}|VRB)P?(\d+)(?:GP?(\d+))?(KT|MPS|KMH)")
_KNOTS = {"KT": 1.0, "MPS": 1.94384, "KMH": 0.539957}
_VISIBILITY = re.compile(r"([MP]?)(\d{4}|[\d /]+(?=[SK]M))(SM|KM)?")
_TENTHS = re.compile(r"\bT([01])([0-9]{3})(?:([01])([0-9]{3}))?\b")
_INCHES_PER_HECTOPASCAL = 1 / 33.86398


@lru_cache(maxsize=4096)
def group_of(word: str) -> str:
    return str(found.lastgroup) if (found := _GROUP.fullmatch(word)) else "other"


def read_groups(text: str) -> dict[str, str]:
    """The words of each kind. Their order is kept only where it is not the code's own."""
    words = _WORD.findall(text)
    kinds = list(map(group_of, words))
    groups: dict[str, list[str]] = {}
    for kind, word in zip(kinds, words, strict=True):
        groups.setdefault(kind, []).append(word)
    if kinds != sorted(kinds, key=_RANKS.__getitem__):
        groups["group order"] = kinds
    return {kind: " ".join(some) for kind, some in groups.items()}


def decode_observation(fields: dict[str, str]) -> tuple[str, ...]:
    """Direction, speed, gust, visibility, sky, weather, temperature, dew point, pressure and remarks."""
    remarks = fields.get("remarks", "").removeprefix("RMK").replace("$", "").strip()
    sky = re.sub(r"\d{3}", lambda height: str(int(height[0]) * 100), fields.get("sky", "")).replace("SKC", "CLR")
    return (
        *_wind(fields.get("wind", "")),
        _visibility(fields.get("visibility", "")),
        sky,
        _sorted(fields.get("weather", "").split()),
        *_temperatures(fields.get("temperature", ""), remarks),
        _pressure(fields.get("pressure", "")),
        remarks,
    )


def decode_forecast(text: str) -> tuple[str, ...]:
    """Direction, speed, visibility, sky and weather, as written. Only knots and miles count."""
    groups = read_groups(text)
    wind = _WIND.match(groups.get("wind", ""))
    miles = [word for word in groups.get("visibility", "").split() if word.endswith("SM")]
    weather = _sorted(word for word in groups.get("weather", "").split() if word != "VCSH")
    direction, speed = wind.group(1, 2) if wind and wind[4] == "KT" else ("", "")
    return direction, speed, miles[-1] if miles else "", groups.get("sky", ""), weather


def _sorted(words: Iterable[str]) -> str:
    return " ".join(sorted(words))


def _wind(text: str) -> list[str]:
    if not (wind := _WIND.match(text)):
        return ["", "", ""]
    speeds = [str(round(int(speed) * _KNOTS[wind[4]])) if speed else "" for speed in wind.group(2, 3)]
    return [wind[1].lstrip("0") or "0", *speeds]


def _visibility(text: str) -> str:
    if not (found := _VISIBILITY.match(text.replace("CAVOK", "P9999"))):
        return ""
    if found[2] == "9999":
        return "10000 meters" if found[1] else "greater than 10000 meters"
    bound = {"M": "less than ", "P": "greater than ", "": ""}[found[1]]
    return f"{bound}{found[2].lstrip('0') or '0'} {'miles' if found[3] == 'SM' else 'meters'}"


def _temperatures(text: str, remarks: str) -> list[str]:
    found = re.match(r"(M?\d\d)/(M?\d\d)?", text)
    degrees = [f"{int(part.replace('M', '-'))}.0" if part else "" for part in (found.groups() if found else ("", ""))]
    if tenths := _TENTHS.search(remarks):
        for place, (sign, digits) in enumerate((tenths.group(1, 2), tenths.group(3, 4))):
            if digits:
                degrees[place] = f"-{int(digits) / 10}" if sign == "1" else f"{int(digits) / 10}"
    return degrees


def _pressure(text: str) -> str:
    if not (found := re.match(r"([AQ])(\d{4})", text)):
        return ""
    return f"{int(found[2]) * (0.01 if found[1] == 'A' else _INCHES_PER_HECTOPASCAL):.2f}"
