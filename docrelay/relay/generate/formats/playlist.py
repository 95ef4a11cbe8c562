"""A radio show's playlist, as XSPF."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed

_TITLES = (
    "[Salt|Paper|Winter|Copper|Borrowed|Hollow] [Lanterns|Road|Letters|Harbour|Waltz|Light]",
    "[Leaving|Night Bus to|Rain over|Last Orders in] {town}",
    "{first}'s [Reel|Lament|Second Thoughts|Blue Coat]",
    "[Don't|Never|Always] [Wait Up|Look Down|Count the Stairs][| (live)| (demo)]",
)
_ARTISTS = ("{person}", "The {town} [Ramblers|Quartet|Radio Band]", "{first} & {first}")
_ANNOTATIONS = (
    "[Long|Quiet|Abrupt] [intro|ending]; [talk over the first|fade the last] {number} seconds.",
    "Requested by {person} of {town}, for [a birthday|the night shift|no reason at all].",
    "Recorded in [a chapel|one take|a kitchen] in {month}, with {person} on [fiddle|drums|cornet].",
    "[Played|Dropped|Misannounced] last {weekday}, so [mention it|keep the link short].",
)
_FOLDERS = listed("folk, jazz, sessions, archive, local, brass")


@dataclass(frozen=True)
class Track:
    number: int
    folder: str
    audio_file: str
    title: str
    creator: str
    guest: str
    album: str
    seconds: int
    annotation: str

    @property
    def full_title(self) -> str:
        return f"{self.title} (feat. {self.guest})" if self.guest else self.title


class Playlist(Generator[Track]):
    characters_a_token = 3.49
    noun = "tracks"
    order = "by trackNum, lowest first"
    frame = "the playlist element with its title"
    tail = "  </trackList>\n</playlist>\n"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("{weekday} [Late|Breakfast|Sessions] on Radio {town}")
        self.file = draw.text("[show|running_order|playlist|broadcast].xspf")
        self.head = (
            '<?xml version="1.0" encoding="UTF-8"?>\n<playlist version="1" xmlns="http://xspf.org/ns/0/">\n'
            f"  <title>{self.title}</title>\n  <trackList>\n"
        )
        self.artists, self.folders = draw.distinct(_ARTISTS, draw.between(6, 14)), draw.some(_FOLDERS, 3, 5)
        self.root = draw.text("file:///[srv|mnt|media]/[music|library|audio]/")

    def invent(self) -> Track:
        draw = self.draw
        has_guest = len(self.records) in (1, 2, 5, 7) or draw.chance(0.3)  # Even a short list needs several.
        return Track(
            number=len(self.records) + 1,
            folder=draw.favour_first(self.folders),
            audio_file=draw.text("{number}{number}.[flac|flac|mp3|ogg]"),
            title=draw.text(_TITLES),
            creator=draw.favour_first(self.artists),
            guest=draw.text("{person}") if has_guest else "",
            album=draw.text(_TITLES[:2]) if draw.chance(0.6) else "",
            seconds=draw.between(95, 520),
            annotation=draw.remark(_ANNOTATIONS, 0.45),
        )

    def _location(self, track: Track) -> str:
        return f"{self.root}{track.folder}/{track.audio_file}"

    def spell(self, record: Track) -> str:
        elements = {
            "location": self._location(record),
            "title": record.full_title,
            "creator": record.creator,
            "annotation": record.annotation,
            "album": record.album,
            "trackNum": str(record.number),
            "duration": str(1000 * record.seconds),
        }
        lines = (f"      <{name}>{escape(text, quote=False)}</{name}>\n" for name, text in elements.items() if text)
        return f"    <track>\n{''.join(lines)}    </track>\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.artists, _ANNOTATIONS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("folder", lambda track: track.folder, "folder that directly holds a track's audio file")
        yield self.sort("duration", lambda track: track.seconds, "by duration, shortest first")
        root = self.unused("https://[media|cdn|store].{town}.example/tracks/").lower()
        yield self.rename("library", self.root, root, "the library's address", "at the start of every location")
        yield self.edit(
            "guests_as_creators",
            ["string_manipulation"],
            [self._guest_as_creator(track) for track in self.records],
            "[For the royalty return|By our house style], guests are credited with the artist. In {file}, take "
            '" (feat. NAME)" off each title that has it, and add " feat. NAME" to that track\'s creator.',
            "[For the studio display|By our house style], guests are credited in the title. In {file}, take "
            '" feat. NAME" off each creator that has it, and add " (feat. NAME)" to the end of that track\'s title.',
        )
        yield self.move_out(
            [replace(track, annotation="") for track in self.records],
            ["trackNum", "annotation"],
            [(track.number, track.annotation) for track in self.records if track.annotation],
            "the annotations",
            "the track's annotation element",
        )
        yield self.to_csv(
            ["trackNum", "title", "creator", "album", "length", "location", "annotation"],
            [self._row(track) for track in self.records],
            "Each track is a row. Under length, write its duration as M:SS, such as 3:07. The other columns hold the "
            "plain text of the element of that name, or are empty.",
            "Each row is a track. Its length, in minutes and seconds, becomes a duration in milliseconds. Each other "
            f"cell that is filled becomes the element that its column names. The file opens like this:\n{self.head}",
        )

    @staticmethod
    def _guest_as_creator(track: Track) -> Track:
        return replace(track, creator=f"{track.creator} feat. {track.guest}", guest="") if track.guest else track

    def _row(self, track: Track) -> list[object]:
        length = f"{track.seconds // 60}:{track.seconds % 60:02}"
        credits = [track.full_title, track.creator, track.album]
        return [track.number, *credits, length, self._location(track), track.annotation]


GENERATOR = Playlist
