"""An amateur radio station's log, as ADIF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from string import ascii_uppercase
from unicodedata import normalize

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.writing import decimal

# The lower edge of each band, in kilohertz.
_BANDS = {"80m": 3500, "40m": 7000, "20m": 14000, "17m": 18068, "15m": 21000, "10m": 28000}
_PREFIXES = "[G|M|DL|F|EA|OH|SM|PA|K|W|VE|JA|VK|ZL|LA|OK]"
_COMMENTS = (
    "[Running|Using] {number} W into [a dipole|a loop in the attic|a wire over the barn].",
    "[Deep fading|Heavy static|Splatter], [lost the last over|had to ask {few} times for the call].",
    "[Portable|Camping|On holiday] near {town}, [in the rain|on batteries|with {first}].",
    "[Card promised|Wants a card|Will try again] {when}.",
)
_FIELDS = ("CALL", "QSO_DATE", "TIME_ON", "BAND", "FREQ", "MODE", "RST_SENT", "RST_RCVD", "NAME", "QTH", "COMMENT")


@dataclass(frozen=True)
class Contact:
    call: str
    time: datetime
    band: str
    kilohertz: int
    mode: str
    reports: tuple[str, str]
    name: str
    place: str
    comment: str

    @property
    def fields(self) -> dict[str, str]:
        when = f"{self.time:%Y%m%d}", f"{self.time:%H%M}"
        signal = self.band, str(decimal(self.kilohertz, 3)), self.mode, *self.reports
        return dict(zip(_FIELDS, (self.call, *when, *signal, self.name, self.place, self.comment), strict=True))


def _ascii(text: str) -> str:
    """An .adi file holds nothing else."""
    return normalize("NFKD", text).encode("ascii", "ignore").decode()


class Log(Generator[Contact]):
    characters_a_token = 1.97
    noun = "contacts"
    order = "by QSO_DATE and then TIME_ON, earliest first"
    frame = "the header, down to <EOH>"

    def begin(self) -> None:
        draw = self.draw
        self.title = f"Log of {self._call()} in {draw.text('{town}')}"
        self.file = draw.text("[log|station|logbook|contacts].adi")
        self.head = f"{self.title}\n<ADIF_VER:5>3.1.4\n<EOH>\n"
        self.bands, self.time = draw.some(_BANDS, 3, 5), draw.day()

    def _call(self) -> str:
        suffix = "".join(self.draw.some(ascii_uppercase, 2, 3))
        return f"{self.draw.text(_PREFIXES)}{self.draw.between(1, 9)}{suffix}"

    def invent(self) -> Contact:
        draw = self.draw
        self.time += timedelta(minutes=draw.between(2, draw.pick([20, 20, 90, 2000])))
        band, mode = draw.favour_first(self.bands), draw.favour_first(["SSB", "CW", "RTTY"])
        report = "[5|5|4|3][9|9|8|7|5|3]" if mode == "SSB" else "[5|5|4][9|8|7|5]9"
        return Contact(
            call=self._call(),
            time=self.time,
            band=band,
            kilohertz=_BANDS[band] + draw.between(5, 95),
            mode=mode,
            reports=(draw.text(report), draw.text(report)),
            name=draw.text("{first}") if draw.chance(0.7) else "",
            place=draw.text("{town}") if draw.chance(0.5) else "",
            comment=_ascii(draw.remark(_COMMENTS, 0.45)),
        )

    def spell(self, record: Contact) -> str:
        return "".join(f"<{name}:{len(value)}>{value} " for name, value in record.fields.items() if value) + "<EOR>\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.bands, _COMMENTS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("band", lambda contact: contact.band, "BAND")
        yield self.sort("frequency", lambda contact: contact.kilohertz, "by FREQ, lowest first")
        hours = self.draw.between(2, 11)
        yield self.edit(
            "clock_corrected",
            ["numerical_reasoning"],
            [replace(contact, time=contact.time + timedelta(hours=hours)) for contact in self.records],
            "[The shack's clock was slow|The logger had the wrong time zone]. Add {hours} hours to every TIME_ON in "
            "{file}, and change QSO_DATE where that passes midnight.",
            "[The shack's clock was fast|The logger had the wrong time zone]. Take {hours} hours off every TIME_ON in "
            "{file}, and change QSO_DATE where that passes midnight.",
            hours=hours,
        )
        yield self.edit(
            "bands_dropped",
            ["domain_knowledge", "classification"],
            [replace(contact, band="") for contact in self.records],
            "[The club's importer|The award program] works out the band from the frequency, and rejects a log that "
            "gives both. [Remove|Delete] the BAND field from every contact in {file}.",
            "[The club|The award program] needs bands. [Write|Put] a BAND field in every contact of {file}, "
            "worked out from its FREQ and written like 40m.",
        )
        yield self.move_out(
            [replace(contact, comment="") for contact in self.records],
            ["qso_date", "time_on", "comment"],
            [(f"{item.time:%Y%m%d}", f"{item.time:%H%M}", item.comment) for item in self.records if item.comment],
            "the COMMENT fields (keyed by date and time as they are written, leading zeros included)",
            "the contact's COMMENT field, with the right length",
        )
        yield self.to_csv(
            _FIELDS,
            [list(contact.fields.values()) for contact in self.records],
            "Each contact is a row. Copy the values exactly, leading zeros included, and leave the cell of a missing "
            "field empty.",
            "Each row is an ADIF contact, and each filled cell is the field that its column names, copied exactly and "
            f"with the right length. The header is:\n{self.head}",
        )


GENERATOR = Log
