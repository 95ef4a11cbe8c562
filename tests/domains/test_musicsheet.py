import pytest

from tests.domains.helpers import damage, score

SEED = r"""tune = \relative c' { c4\p( e) g bes | <c e>2 r }
words = \lyricmode { Hal -- lo there }
\score { \transpose c d \tune }
"""
ABC = 'X:1\nT:Air\nM:4/4\nL:1/4\nK:G\n"G"G F ^c c | HA4 |]\nw:Hal-lo there you two\n'
KERN = "**kern\t**text\n*M2/4\t*\n4f#\tHal-\n4.G 4.B\t-lo\n=\t=\n*^\t*\n8r\t8dd;\t.\n*v\t*v\t*\n*-\t*-\n"
XML = """<score-partwise><work><work-title>Air</work-title></work><part id="P1"><measure number="1">
<attributes><divisions>1</divisions></attributes>
<note><pitch><step>F</step><alter>1</alter><octave>4</octave></pitch><duration>1</duration></note>
<note><pitch><step>G</step><octave>4</octave></pitch><duration>1</duration><lyric><text>lo</text></lyric></note>
</measure></part></score-partwise>"""


@pytest.mark.parametrize(
    ("name", "seed", "rewritten"),
    [
        (
            "a.ly",
            SEED,
            SEED.replace(r"\relative c' { c4\p( e) g bes | <c e>2 r", r"{ c'4-(\p e'4) g' bes' <e'' c''>2 r2"),
        ),
        ("a.abc", ABC, ABC.replace("F ^c c", "^F^c^c1")),
        ("a.krn", KERN, KERN.replace("4.G 4.B", "4.B 4.G")),
        ("a.musicxml", XML, XML.replace("ions>1", "ions>8").replace("ion>1", "ion>8")),
    ],
)
def test_another_spelling_of_the_same_notes_is_free(name, seed, rewritten):
    assert damage("musicsheet", name, seed, rewritten) == []


@pytest.mark.parametrize(
    ("name", "seed", "old", "new", "expected"),
    [
        ("a.ly", SEED, "<c e>", "<c e'>", "<c e>2 in tune, bar 2: pitch C5 E5 -> C5 E6"),
        ("a.ly", SEED, "e)", "e", "e in tune, bar 1: marks slur end -> (none)"),
        ("a.ly", SEED, "c d", "c e", r"\transpose in score: value C3 D3 -> C3 E3"),
        ("a.abc", ABC, "HA4", "HA2", "A4 in tune 1, bar 2: duration whole note -> half note"),
        ("a.abc", ABC, "there", "here", "there in tune 1: syllable there -> here"),
        ("a.krn", KERN, "8dd;", "8dd-;", "8dd; in spine 1b: pitch D5 -> Db5"),
        ("a.musicxml", XML, "<alter>1", "<alter>0", "note of bar 1 in part P1: pitch F#4 -> F4"),
        ("a.musicxml", XML, ">lo<", ">la<", "note of bar 1 in part P1: lyric/text lo -> la"),
    ],
)
def test_one_fault_is_one_entry_in_every_notation(name, seed, old, new, expected):
    assert damage("musicsheet", name, seed, seed.replace(old, new)) == [f"event {expected}"]


def test_the_score_weighs_pitch_classes_and_not_octaves():
    seed = "tune = { c'4 d' e' f' }"
    assert score("musicsheet", "a.ly", seed, seed.replace("d'", "d''")) == pytest.approx(1)
    assert score("musicsheet", "a.ly", seed, seed.replace("d'", "dis'")) == pytest.approx(1 - 0.35 / 4)


def test_a_lost_brace_spoils_no_other_variable():
    assert damage("musicsheet", "a.ly", SEED, SEED.replace("r }", "r")) == [
        "syntax fault a closing } is missing: invented"
    ]


def test_an_entity_in_musicxml_is_not_followed(tmp_path):
    (title := tmp_path / "title.txt").write_text("Air")
    declared = f'<!DOCTYPE score-partwise [<!ENTITY title SYSTEM "{title.as_uri()}">]>' + XML.replace("Air", "&title;")
    assert "setting work/work-title: value Air -> &title;" in damage("musicsheet", "a.musicxml", XML, declared)


def test_shorthands_and_a_space_before_a_duration_are_free():
    seed = "tune = { c4-. d8^> <c e>2 }"
    assert damage("musicsheet", "a.ly", seed, r"tune = { c 4\staccato d8^\accent <c e> 2 }") == []
    assert damage("musicsheet", "a.ly", seed, seed.replace("^>", "_>")) == [
        r"event d8 in tune, bar 1: marks ^\accent -> _\accent"
    ]


@pytest.mark.parametrize(
    ("name", "seed", "where"),
    [
        ("a.ly", r"tune = { \time 3/4 c2. d2. fis4 }", "fis4 in tune, bar 3"),
        ("a.ly", r"global = { \time 3/4 \partial 4 } tune = { c4 d2. fis4 }", "fis4 in tune, bar 2"),
        ("a.ly", r"tune = { \partial 8*2 fis4 c1 }", "fis4 in tune, upbeat"),
        ("a.ly", r"tune = { \time 2/4 \tuplet 3/2 { c4 d e } \grace g8 c4 fis4 }", "fis4 in tune, bar 2"),
        ("a.ly", r"tune = { R1*4 \time 2/4 c2 fis4 }", "fis4 in tune, bar 6"),
        ("a.ly", r"tune = { \repeat unfold 3 { c1 } fis4 }", "fis4 in tune"),
        ("a.ly", r"intro = { c1 } tune = { \intro fis4 }", "fis4 in tune"),
        ("a.ly", r"tune = { \time 0/0 c1 fis4 }", "fis4 in tune"),
        ("a.abc", "X:1\nL:1/4\nK:C\nG | A B c d | e4 | ^f4 |]\n", "^f4 in tune 1, bar 3"),
        ("a.krn", "**kern\n=7\n4c\n=8\n4f#\n*-\n", "4f# in spine 1, bar 8"),
    ],
)
def test_a_wrong_note_names_its_bar_where_that_can_be_counted(name, seed, where):
    wrong = seed.replace("fis4", "f4").replace("^f4", "f4").replace("4f#", "4f")
    [entry] = damage("musicsheet", name, seed, wrong)
    assert entry.startswith(f"event {where}: pitch")
