"""A survey of street trees, as GeoJSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import mode
from typing import Any

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed
from docrelay.relay.generate.writing import filled

_SPECIES = listed(
    """Tilia cordata, Acer campestre, Quercus robur, Betula pendula, Sorbus aucuparia, Fagus sylvatica, Prunus avium,
    Carpinus betulus, Alnus glutinosa, Ginkgo biloba, Taxus baccata, Quercus rubra, Acer platanoides"""
)
_NOTES = (
    "[Roots are lifting|Low branches overhang] the [pavement|bus stop|cycle path] outside number {number}.",
    "[Cavity|Bracket fungus|Old wound] on the [north|south|road] side; [inspect|climb|prune] {when}.",
    "Planted [in memory of|by|at the request of] {person}.",
    "[Residents|The school|{firm}] complained of [shade|falling fruit|sap on cars] in {month}.",
)
_COLUMNS = ("tag", "ward", "species", "height_m", "condition", "notes")


@dataclass(frozen=True)
class Tree:
    position: tuple[float, float]
    properties: dict[str, Any]

    def with_property(self, old: str, **new: object) -> "Tree":
        properties: dict[str, Any] = {}
        for name, value in self.properties.items():
            properties |= new if name == old else {name: value}
        return replace(self, properties=properties)


class TreeSurvey(Generator[Tree]):
    characters_a_token = 2.91
    noun = "features"
    order = "by tag, lowest number first"
    frame = "the FeatureCollection wrapper with its name unchanged"
    separator = ",\n"
    tail = "\n]}\n"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("[Street trees|Tree survey|Park trees] of {town}")
        self.file = draw.text("[trees|survey|canopy].geojson")
        self.head = f'{{"type": "FeatureCollection", "name": "{self.title}", "features": [\n'
        self.wards = draw.distinct("{town} [East|West|Park|Green]", draw.between(3, 5))
        self.centre = draw.between(-300_000, 1_500_000), draw.between(4_700_000, 5_500_000)
        self.number = draw.between(1000, 6000)

    def invent(self) -> Tree:
        draw = self.draw
        self.number += draw.favour_first(range(1, 8))
        longitude, latitude = ((middle + draw.between(-3000, 3000)) / 100_000 for middle in self.centre)
        values = (
            f"T{self.number}",
            draw.favour_first(self.wards),
            draw.favour_first(_SPECIES),
            draw.between(18, 290) / 10,
            draw.favour_first(["good", "fair", "", "poor", "dying"]),
            draw.remark(_NOTES, 0.45),
        )
        return Tree((longitude, latitude), filled(dict(zip(_COLUMNS, values, strict=True))))

    def spell(self, record: Tree) -> str:
        geometry = {"type": "Point", "coordinates": record.position}
        feature = {"type": "Feature", "properties": record.properties, "geometry": geometry}
        return json.dumps(feature, ensure_ascii=False)

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.wards, _NOTES)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("ward", lambda tree: tree.properties["ward"], "ward")
        yield self.sort("latitude", lambda tree: -tree.position[1], "by latitude, from north to south")
        ward = self.unused("{town} [Central|Riverside|Common]")
        largest = mode(tree.properties["ward"] for tree in self.records)
        yield self.rename("ward", largest, ward, "the ward", "in each tree that stands in it")
        yield self.edit(
            "heights_in_cm",
            ["numerical_reasoning"],
            [
                tree.with_property("height_m", height_cm=round(100 * tree.properties["height_m"]))
                for tree in self.records
            ],
            "[The county's register|Our contractor] takes whole centimetres. In {file}, replace each height_m with "
            "height_cm, the same height as an integer.",
            "[The county's register|Our contractor] takes metres. In {file}, replace each height_cm with height_m, "
            "the same height as a number with one decimal.",
        )
        yield self.edit(
            "genus_apart",
            ["string_manipulation", "domain_knowledge"],
            [self._genus_apart(tree) for tree in self.records],
            'In {file}, [split|break] each "species" into two properties that replace it: "genus", the first word, and '
            '"epithet", the second.',
            'In {file}, [join|combine] each "genus" and "epithet", with a space between, into one property that '
            'replaces them, "species".',
        )
        yield self.to_csv(
            [*_COLUMNS, "latitude", "longitude"],
            [
                [*(tree.properties.get(name, "") for name in _COLUMNS), *reversed(tree.position)]
                for tree in self.records
            ],
            "Each feature is a row, with an empty cell for a property that it lacks. Keep every digit.",
            f'It is a FeatureCollection whose "name" is "{self.title}", with a Point feature for each row. Latitude '
            "and longitude go only into the geometry. Each other cell that is filled is a property: height_m a number, "
            "and the rest strings.",
        )

    @staticmethod
    def _genus_apart(tree: Tree) -> Tree:
        genus, epithet = tree.properties["species"].split()
        return tree.with_property("species", genus=genus, epithet=epithet)


GENERATOR = TreeSurvey
