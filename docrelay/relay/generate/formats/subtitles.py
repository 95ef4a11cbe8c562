"""A documentary's subtitles, as SubRip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from textwrap import fill

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork

_LINES = (
    "We [came to|left|first saw] {town} in {month}, [with nothing|against all advice|before the bridge was built].",
    "My [mother|uncle|first boss] [ran|built|hated] the [ferry|mill|night shift|old school] for {number} years.",
    "[Did|Didn't] anyone [tell you|write down|ever ask] what [happened to the boats|it cost|became of the bell]?",
    "[No|Yes|Well], [not at first|more or less|that came later]. [It rained all week|Nobody had the key|We managed].",
    "There were {few} of us, and [one lamp|no map|a borrowed van] between us.",
    "You could [hear|smell|see] the [tide|foundry|orchards|trains] from [here|the top road|the kitchen]...",
    'They called it "the [long winter|quiet year|big move]". I was {number}.',
    "[Mind the step|Hold this|Look at that], it's [older than I am|not as solid as it looks|the last one left].",
    "If the [river|price|wind] [rose|turned|dropped], we [started again|went home|sent word to {town}].",
)
_SOUNDS = ("[door|gate|floorboard] [creaks|slams]", "[distant|soft|sudden] [music|thunder|laughter|bells]")
_REMARKS = (
    "[Hard to hear|Off mic|Talks over the music] in the [opening|second interview|harbour scene].",
    "The spelling of {town} [needs checking|differs from the credits].",
    "Reading speed is [too high|borderline] in {few} places.",
)
_FRAME = 40  # Milliseconds, at 25 frames a second.


@dataclass(frozen=True)
class Cue:
    """Times are in milliseconds. A sound has no speaker."""

    start: int
    end: int
    speaker: str
    text: str


def _clock(time: int) -> str:
    return f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02},{time % 1000:03}"


def _retimed(cues: Sequence[Cue], change: Callable[[int], int]) -> list[Cue]:
    return [replace(cue, start=change(cue.start), end=change(cue.end)) for cue in cues]


class Subtitles(Generator[Cue]):
    characters_a_token = 2.42
    noun = "cues"
    order = "by start time and numbered from 1"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("[Voices of|The road to|Last boat from] {town}")
        self.file = draw.text("[episode|interviews|feature|documentary].srt")
        self.speakers = [name.upper() for name in draw.distinct("{first}", draw.between(3, 5))]
        self.time = _FRAME * draw.between(250, 1500)

    def invent(self) -> Cue:
        draw = self.draw
        speaker, text = draw.favour_first(self.speakers), draw.text(_LINES)
        if len(self.records) == 2 or draw.chance(0.1):
            speaker, text = "", f"[{draw.text(_SOUNDS)}]"
        elif draw.chance(0.12):
            text = f"<i>{text}</i>"
        start = self.time + _FRAME * draw.favour_first(range(2, 120))
        self.time = start + _FRAME * (len(text) + draw.between(20, 45))
        return Cue(start, self.time, speaker, text)

    def spell(self, record: Cue) -> str:
        text = f"{record.speaker}: {record.text}" if record.speaker else record.text
        return f"{_clock(record.start)} --> {_clock(record.end)}\n{fill(text, 44, break_on_hyphens=False)}\n"

    def write(self, records: Sequence[Cue]) -> str:
        return "\n".join(f"{number}\n{self.spell(cue)}" for number, cue in enumerate(records, 1))

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.speakers, _REMARKS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split(
            "speaker",
            lambda cue: cue.speaker or "sounds",
            'speaker (labels stay, and cues with no label count as the speaker "sounds")',
        )
        delay = 50 * self.draw.between(11, 190)
        yield self.edit(
            "delayed",
            ["numerical_reasoning"],
            _retimed(self.records, lambda time: time + delay),
            "[A logo now opens the film|The subtitles come too early]. [Delay|Push] every cue of {file} by {delay} ms, "
            "so that it starts and ends that much later.",
            "[The opening has been trimmed|The subtitles lag]. [Make|Have] every cue of {file} start and end {delay} "
            "ms earlier.",
            delay=delay,
        )
        # Whole frames never land on half a millisecond, so the rounding has one answer both ways.
        yield self.edit(
            "at_24_frames",
            ["numerical_reasoning", "domain_knowledge"],
            _retimed(self.records, lambda time: (25 * time + 12) // 24),
            "[Retime|Conform] {file} from 25 to 24 frames a second: multiply every start and end by 25/24, to the "
            "nearest millisecond.",
            "[Retime|Conform] {file} from 24 to 25 frames a second: multiply every start and end by 24/25, to the "
            "nearest millisecond.",
        )
        old = mode([cue.speaker for cue in self.records if cue.speaker] or self.speakers)
        new = self.unused("{first}").upper()
        yield self.rename("speaker", f"{old}:", f"{new}:", "the speaker label", "at the start of each of their cues")
        yield self._in_two_reels()
        yield self.to_csv(
            ["start_ms", "end_ms", "speaker", "text"],
            [(cue.start, cue.end, cue.speaker, cue.text) for cue in self.records],
            "Each cue is a row, with its times in whole milliseconds. The speaker is the label without its colon, or "
            "empty. The text is the rest, on one line, with its tags and brackets.",
            "It is a SubRip file with a cue for each row, numbered from 1. Where a row has a speaker, the cue reads "
            "`SPEAKER: text`, and otherwise just the text. Keep tags and brackets.",
        )

    def _in_two_reels(self) -> Edit:
        middle = self.draw.between(len(self.records) // 3, 2 * len(self.records) // 3)
        cut = self.records[middle].start - _FRAME
        second = _retimed(self.records[middle:], lambda time: time - cut)
        return self.edit(
            "two_reels",
            ["split_and_merge", "numerical_reasoning"],
            {"reel1.srt": self.write(self.records[:middle]), "reel2.srt": self.write(second)},
            "The film is [cut in two|split into two reels] at {cut}. Replace {file} with reel1.srt, for the cues "
            "before that time, and reel2.srt, for the others. In reel2.srt, subtract {cut} from every time and number "
            "the cues from 1.",
            "[Join|Combine] reel1.srt and reel2.srt into one file, {file}. The second reel begins at {cut}, so add "
            "that to all its times, and number the cues straight through.",
            cut=_clock(cut),
        )


GENERATOR = Subtitles
