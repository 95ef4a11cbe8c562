"""A firm's internal zone file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from ipaddress import IPv4Address

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed

# None begins another, so that alphabetical order does not depend on how digits and hyphens are ranked.
_ROLES = listed(
    "app, backup, build, cache, camera, db, door, files, kiosk, mail, phone, printer, proxy, till, vpn, web"
)
_COMMENTS = (
    "[Rack|Shelf|Cabinet] {number}, [behind the lift|in the {town} annexe|next to the boiler].",
    "[To be retired|Warranty ends|Moves to {town}] in {month}.",
    "{person} [owns|set up|relies on] this one, so [ask first|no reboots on {weekday}].",
    "[Drops off|Runs hot|Fills its disk] [every {few} days|during backups].",
)
_TTLS = (3600, 300, 900, 7200, 86400)


@dataclass(frozen=True)
class Resource:
    owner: str
    ttl: int
    type: str
    data: str
    comment: str


class Zone(Generator[Resource]):
    characters_a_token = 2.69
    noun = "host records"
    order = "alphabetically by owner name, below the SOA and NS records, which stay as they are"
    frame = "the $ORIGIN and $TTL lines and the SOA and NS records"

    def begin(self) -> None:
        draw = self.draw
        name = draw.text("{town}").lower()
        self.title = f"The zone {name}.example"
        self.file = f"{name}.zone"
        self.head = (
            f"$ORIGIN {name}.example.\n$TTL 1800\n"
            f"@ IN SOA ns.{name}.test. hostmaster.{name}.test. {draw.day():%Y%m%d}01 7200 900 1209600 300\n"
            f"@ IN NS ns.{name}.test.\n\n"
        )
        self.sites = [site.lower() for site in draw.distinct("{town}", draw.between(3, 4))]
        self.network = draw.between(10, 99)
        self.numbers = draw.shuffled(range(1000, 2500))

    def invent(self) -> Resource:
        draw = self.draw
        site, number = draw.favour_first(self.sites), self.numbers.pop()
        owner = f"{draw.pick(_ROLES)}{number}.{site}"
        kind = draw.pick(["A", "A", "A", "A", "AAAA", "CNAME", "MX", "TXT"]) if self.records else "A"
        subnet = 10 * self.sites.index(site) + number // 250
        if kind == "A":
            data = f"10.{self.network}.{subnet}.{number % 250 + 2}"
        elif kind == "AAAA":
            data = f"2001:db8:{subnet + 1:x}::{number:x}"
        elif kind == "TXT":
            data = draw.text('"[asset|lease|ticket]={number}{number} contact={first}"')
        elif kind == "MX":
            data = f"{draw.pick([10, 20, 50])} {self._some_host()}"
        else:
            data = self._some_host()
        return Resource(owner, draw.favour_first(_TTLS), kind, data, draw.remark(_COMMENTS, 0.35))

    def _some_host(self) -> str:
        return self.draw.pick([resource.owner for resource in self.records if resource.type == "A"])

    def arrange(self) -> None:
        self.records.sort(key=lambda resource: resource.owner)

    def spell(self, record: Resource) -> str:
        line = f"{record.owner:24} {record.ttl:<6} IN {record.type:5} {record.data}"
        return f"{line}  ; {record.comment}\n" if record.comment else f"{line}\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.sites, _COMMENTS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split(
            "site",
            lambda resource: resource.owner.partition(".")[2],
            "site (the second label of a host record's owner name)",
        )
        yield self.sort(
            "address",
            lambda resource: (0, int(IPv4Address(resource.data))) if resource.type == "A" else (1, 0),
            "so that, below the SOA and NS records, the A records come first, in rising numerical order of address, "
            "and all other types tie for last place",
        )
        yield self._renumbered()
        factor = self.draw.pick([2, 3, 4, 5, 10])
        yield self.edit(
            "shorter_ttls",
            ["numerical_reasoning"],
            [replace(resource, ttl=resource.ttl // factor) for resource in self.records],
            "[We migrate next week|Changes must spread faster]. In {file}, divide the TTL of every host record by "
            "{factor}. Leave $TTL and the SOA, serial included, alone.",
            "[The resolvers are overloaded|Things have settled down]. In {file}, multiply the TTL of every host record "
            "by {factor}. Leave $TTL and the SOA, serial included, alone.",
            factor=factor,
        )
        yield self.move_out(
            [replace(resource, comment="") for resource in self.records],
            ["owner", "comment"],
            [(resource.owner, resource.comment) for resource in self.records if resource.comment],
            "the comments (keyed by the owner name as it is written)",
            "a `; ` comment at the end of the record's line",
        )
        yield self.to_csv(
            ["owner", "ttl", "type", "data", "comment"],
            [(item.owner, item.ttl, item.type, item.data.strip('"'), item.comment) for item in self.records],
            "Each record but the SOA and NS is a row. Copy names and data as they are written, but without a TXT "
            "record's quotation marks. A comment comes without its semicolon.",
            "Each row is a record of class IN, with its own TTL. Copy names as they are, put the data of a TXT record "
            "in one pair of quotation marks, and write a comment after `; ` at the end of its record's line. The file "
            f"opens with these lines:\n{self.head.rstrip()}",
        )

    def _renumbered(self) -> Edit:
        old, new, step = f"10.{self.network}", f"172.{self.draw.between(16, 31)}", self.draw.between(11, 120)

        def moved(resource: Resource) -> Resource:
            if resource.type != "A":
                return resource
            subnet, host = resource.data.split(".")[2:]
            return replace(resource, data=f"{new}.{int(subnet) + step}.{host}")

        return self.edit(
            "renumbered",
            ["numerical_reasoning", "string_manipulation"],
            [moved(resource) for resource in self.records],
            "[We are renumbering|Our range clashes with a partner's]. In every A record of {file}, change {old}.X.Y to "
            "{new}.Z.Y, where Z is X plus {step}. Do not raise the serial.",
            "[We are renumbering|Our range clashes with the VPN's]. In every A record of {file}, change {new}.X.Y to "
            "{old}.Z.Y, where Z is X minus {step}. Do not raise the serial.",
            old=old,
            new=new,
            step=step,
        )


GENERATOR = Zone
