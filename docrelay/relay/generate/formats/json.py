"""A catalogue of deployed services, as JSON."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed
from docrelay.relay.generate.writing import filled, json_text

Service = dict[str, Any]

_NAMES = "[order|stock|label|route|refund|search|login|report|price]-[api|worker|cache|gateway|importer|cron]"
_NOTES = (
    "[Restarts|Slows down|Leaks memory] [under load|at month end|after {number} hours]; {first} knows why.",
    "[Written|Taken over|Last tuned] by {person} for the {town} [launch|contract|warehouse].",
    "Do not [deploy|scale down|restart] on a {weekday}, when [the imports run|invoices go out].",
    "Meant to be [replaced|merged|switched off] in {month}.",
)
_TEAMS = listed("payments, logistics, platform, storefront, data, support")
_TAGS = listed("public, legacy, batch, pci, beta, on-call")


def _camel_case(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    renamed = {}
    for key, member in value.items():
        first, *others = key.split("_")
        renamed[first + "".join(map(str.title, others))] = _camel_case(member)
    return renamed


def _with_member(service: Service, key: str, members: Service) -> Service:
    """`members` stand where `key` stood."""
    changed: Service = {}
    for name, value in service.items():
        changed |= members if name == key else {name: value}
    return changed


class Services(Generator[Service]):
    characters_a_token = 3.25
    noun = "services"
    order = "by id, lowest first"
    frame = 'the outer object, with "catalogue" and "services"'

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("Services of {firm}")
        self.file = draw.text("[services|deployments|inventory|estate].json")
        self.teams, self.number = draw.some(_TEAMS, 3, 5), draw.between(100, 600)

    def invent(self) -> Service:
        draw = self.draw
        self.number += draw.favour_first(range(1, 6))
        return filled(
            {
                "id": self.number,
                "name": draw.text(_NAMES),
                "team_name": draw.favour_first(self.teams),
                "replicas": draw.favour_first([2, 1, 3, 4, 6, 12]),
                "limits": {"memory_mib": 64 * draw.between(1, 48), "cpu_millis": 50 * draw.between(1, 40)},
                "timeout_seconds": draw.pick([0.5, 1.5, 2, 5, 7.5, 30, 45, 120, None, None]),
                "depends_on": [draw.pick(self.records)["id"]] if self.records and draw.chance(0.4) else [],
                "tags": draw.some(_TAGS, 0, 2) if draw.chance(0.5) else [],
                "notes": draw.remark(_NOTES, 0.5),
            }
        )

    def spell(self, record: Service) -> str:
        return json_text(record)

    def write(self, records: Sequence[Service]) -> str:
        return json_text({"catalogue": self.title, "services": records})

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.teams, _NOTES)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("team", lambda service: service["team_name"], "team_name")
        yield self.sort(
            "memory",
            lambda service: -service["replicas"] * service["limits"]["memory_mib"],
            "by their total memory (replicas times memory_mib), largest first",
        )
        yield self.edit(
            "camel_case",
            ["string_manipulation"],
            [_camel_case(service) for service in self.records],
            "[Our linter|The new client] wants camelCase. [Convert|Rewrite] every snake_case key in {file}, at any "
            "depth, so that memory_mib becomes memoryMib. Values do not change.",
            "[Our linter|The new client] wants snake_case. [Convert|Rewrite] every camelCase key in {file}, at any "
            "depth, so that memoryMib becomes memory_mib. Values do not change.",
        )
        yield self.edit(
            "timeouts_in_ms",
            ["numerical_reasoning"],
            self._changed("timeout_seconds", lambda seconds: {"timeout_ms": int(1000 * seconds)}),
            "In {file}, replace [each|every] timeout_seconds with timeout_ms, the same time as a whole number of "
            "milliseconds. Services with no timeout get none.",
            "In {file}, replace [each|every] timeout_ms with timeout_seconds, the same time as a number of seconds, "
            "with a decimal point only where it is needed. Services with no timeout get none.",
        )
        yield self.edit(
            "limits_flattened",
            ["format_knowledge"],
            self._changed("limits", lambda limits: {f"limits.{key}": value for key, value in limits.items()}),
            '[Flatten|Unnest] the "limits" object of each service in {file}: its members become the service\'s own, '
            'under the keys "limits.memory_mib" and "limits.cpu_millis".',
            'In each service of {file}, [nest|gather] the keys that begin with "limits." in one object, "limits", '
            "and drop that prefix from them.",
        )
        yield self._grouped()

    def _changed(self, key: str, members: Callable[[Any], Service]) -> list[Service]:
        return [_with_member(item, key, members(item[key])) if key in item else item for item in self.records]

    def _grouped(self) -> Edit:
        teams: dict[str, list[Service]] = {}
        for service in self.records:
            teams.setdefault(service["team_name"], []).append(_with_member(service, "team_name", {}))
        return self.edit(
            "grouped_by_team",
            ["classification", "sorting"],
            {self.file: json_text({"catalogue": self.title, "teams": teams})},
            '[Group|Organise] {file} by team. Replace the "services" array with an object, "teams", that maps each '
            "team_name, in order of first appearance, to an array of its services in their present order. Remove "
            "team_name from the services.",
            'In {file}, replace the "teams" object with one array, "services", that [holds|lists] all the services, '
            'sorted {order}. Give each a "team_name", the key that it stood under.',
        )


GENERATOR = Services
