"""LilyPond's vocabulary: note names in each language, and the commands that a reader must know."""

import re
from functools import lru_cache

DYNAMIC = re.compile(r"\\(?:p{1,5}|f{1,5}|m[pf]|fp|sf{1,2}|sp{1,2}|[sr]fz|sfp|fz|n|cresc|decresc|dim|cr|decr|[<>!])")
# Commands that hang on the note before them.
MARK = re.compile(
    r"\\(?:[()]|accent|arpeggio|coda|(?:up|down)bow|espressivo|\w*fermata|flageolet|glissando|harmonic|laissezVibrer"
    r"|marcato|\w*mordent|noBeam|open|portato|\w*prall\w*|repeatTie|rest|segno|staccat\w+|st(?:art|op)\w+Span|stopped"
    r"|sustainO(?:n|ff)|tenuto|trill|(?:reverse)?turn)"
)
_SHORTHANDS = {
    ".": "staccato",
    "-": "tenuto",
    ">": "accent",
    "^": "marcato",
    "+": "stopped",
    "!": "staccatissimo",
    "_": "portato",
}
ARTICULATIONS = {direction + sign: f"\\{name}" for direction in "-^_" for sign, name in _SHORTHANDS.items()}
# Commands whose first argument may be a bare word, which is then no note and no syllable.
TAKES_WORD = re.compile(
    r"\\(?:accidentalStyle|change|clef|context|hide|keepWithTag|language|lyricsto|new|omit|override|removeWithTag"
    r"|repeat|revert|set|tag|tweak|unset)"
)
PITCH_ARGUMENTS = {r"\key": 1, r"\transpose": 2, r"\transposition": 1, r"\octaveCheck": 1}
LYRIC_MODES = (r"\lyricmode", r"\lyrics", r"\addlyrics", r"\lyricsto")
TOP_SETTINGS = (r"\header", r"\paper", r"\layout", r"\midi")
SCORES = (r"\score", r"\book", r"\bookpart")

_LETTERS = "c d e f g a b"
_SOLFEGE = "do re mi fa sol la si"
# The seven names, then the endings for a sharp and for a flat.
_LANGUAGES = {
    "nederlands": (_LETTERS, "is", "es"),
    "english": (_LETTERS, "s sharp -sharp", "f flat -flat"),
    **dict.fromkeys(("deutsch", "suomi"), ("c d e f g a h", "is", "es")),
    "norsk": ("c d e f g a h", "is iss", "es ess"),
    "svenska": ("c d e f g a h", "iss", "ess"),
    **dict.fromkeys(("italiano", "francais", "français"), (_SOLFEGE, "d", "b")),
    **dict.fromkeys(("catalan", "català"), (_SOLFEGE, "d s", "b")),
    **dict.fromkeys(("espanol", "español", "portugues", "português"), (_SOLFEGE, "s", "b")),
    "vlaams": (_SOLFEGE, "k", "b"),
}


NoteNames = dict[str, tuple[int, float]]


@lru_cache(maxsize=32)
def note_names(language: str) -> NoteNames:
    """The step (C is 0) and alteration of each note name. A language that LilyPond lacks has none."""
    if language not in _LANGUAGES:
        return {}
    steps, sharps, flats = (part.split() for part in _LANGUAGES[language])
    endings = {"": 0.0, "x": 2.0, "ih": 0.5, "eh": -0.5, "isih": 1.5, "eseh": -1.5, "qs": 0.5, "qf": -0.5}
    for spellings, alter in ((sharps, 1), (flats, -1)):
        for ending in spellings:
            endings |= {ending: alter, ending + ending.lstrip("-"): 2 * alter}
    names = {name + end: (step, alter) for step, name in enumerate(steps) for end, alter in endings.items()}
    # `aes` and `ees` are usually contracted.
    names |= {name[0] + name[2:]: pitch for name, pitch in names.items() if name.startswith(("aes", "ees"))}
    names |= {"ré" + name[2:]: pitch for name, pitch in names.items() if name.startswith("re")}
    return names | ({"b": (6, -1), "bes": (6, -2), "asas": (5, -2)} if "h" in steps else {})
