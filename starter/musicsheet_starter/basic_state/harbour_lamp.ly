\version "2.24.0"

\header {
  title = "The Harbour Lamp"
  subtitle = "for the blessing of the boats"
  composer = "Elspeth Garrioch"
  poet = "Anders Mouat"
  arranger = "arr. Tobiah Linklater"
  copyright = "Skerry Side Community Choir, for use at rehearsals and services"
  tagline = ##f
}

\paper {
  #(set-paper-size "a4")
  top-margin = 14\mm
  ragged-last-bottom = ##f
}

% Sung outdoors on the quay, so there is no accompaniment. Take the note from a pitch pipe.
% Verse 2 may be given to a solo voice with the others humming.
global = {
  \key f \major
  \time 3/4
  \tempo "Gently rocking" 4 = 76
}

soprano = {
  f'2\p g'4 |
  a'4 g'4 f'4 |
  c''2 bes'4 |
  a'2. |
  g'2 a'4 |
  bes'4 a'4 g'4 |
  f'4( e'4) f'4 |
  g'2. |
  a'2\< bes'4 |
  c''4. d''8 c''4 |
  f''2\mf e''4 |
  d''2. |
  c''2\> bes'4 |
  a'4 g'8( a'8) bes'4 |
  a'2 g'4\! |
  f'2 r4 |
  d''2\f d''4 |
  c''4 a'4 c''4 |
  d''4( c''4) b'4 |
  c''2.\fermata |
  bes'2\pp a'4 |
  g'4 d'4 g'4 |
  f'2 e'4 |
  f'2.\fermata |
}

% The F sharp in bar 21 is meant. It was missing from the first copies.
alto = \relative c' {
  c2\p e4 |
  f4 e4 f4 |
  f2 g4 |
  f2. |
  e2 f4 |
  g4 f4 d4 |
  c2 c4 |
  e2. |
  f2\< f4 |
  f4. f8 g4 |
  a2\mf g4 |
  f2. |
  f2\> g4 |
  f4 d4 g4 |
  f2 e4\! |
  c2 r4 |
  f2\f bes4 |
  a4 f4 g4 |
  f4( g4) g4 |
  g2.\fermata |
  g2\pp fis4 |
  d4 bes4 d4 |
  c2 c4 |
  c2.\fermata |
}

tenor = \relative c' {
  a2\p c4 |
  c4 bes4 a4 |
  a4( c4) c4 |
  c2. |
  c2 c4 |
  d4 c4 bes4 |
  a4( g4) a4 |
  c2. |
  c2\< d4 |
  c4. bes8 c4 |
  c2\mf cis4 |
  a2. |
  a2\> c4 |
  c4 bes4 d4 |
  c2 bes4\! |
  a2 r4 |
  bes2\f d4 |
  f4 c4 c4 |
  a4( e'4) d4 |
  e2.\fermata |
  d2\pp c4 |
  bes4 g4 bes4 |
  a2 g4 |
  a2.\fermata |
}

% Divide on the last chord only if there are at least four basses.
bass = {
  f2\p c4 |
  f4 c4 d4 |
  a,2 e4 |
  f2. |
  c2 f4 |
  g,4 a,4 bes,4 |
  c2 f4 |
  c2. |
  f2\< bes,4 |
  a,4. bes,8 e4 |
  f2\mf a4 |
  d2. |
  f2\> e4 |
  f4 bes,4 g,4 |
  c2 c4\! |
  f,2 r4 |
  bes,2\f bes,4 |
  f4 f4 e4 |
  d4( g4) g,4 |
  c2.\fermata |
  g,2\pp d4 |
  g4 g,4 bes,4 |
  c2 c4 |
  <f, c>2.\fermata |
}

verseOne = \lyricmode {
  \set stanza = "1."
  Low the lamp on the har -- bour wall,
  slow the turn of the eb -- bing tide;
  one by one, as the cur -- lews call,
  home they come to the Sker -- ry side.
  Count them in by the fail -- ing light,
  bar no door in the town to -- night.
}

verseTwo = \lyricmode {
  \set stanza = "2."
  Salt has whit -- ened the chap -- el stair,
  wind has tak -- en the wid -- ow's thorn;
  nets hang dry in the win -- ter air,
  boys are grey who were late -- ly born.
  Still we stand where the wa -- ters meet,
  cold and sure on our pa -- tient feet.
}

verseThree = \lyricmode {
  \set stanza = "3."
  When the last of the boats is in,
  when the rope and the oar are still,
  let the qui -- et of night be -- gin,
  sheep and star on the dark -- ened hill.
  Leave one lamp for the ones who roam;
  all the sea is a long way home.
}

% Added the year the Provider was lost. Sing it only when there is a new name to read.
verseFour = \lyricmode {
  \set stanza = "4."
  Name them soft -- ly who did not land,
  Mag -- nus, Pe -- ter and Rob -- ert's son;
  write them down in the shin -- ing sand,
  let the wave take them, one by one.
  Wick and oil and a pane of glass,
  these we keep till the dark shall pass.
}

\markup \column {
  \line { \bold "Performance note." "Breathe together at the end of every fourth bar." }
  \line { "Hold the pause in bar 20 until the lamp has been lit, however long that takes." }
  \line { "In a strong wind, sing everything one degree louder than marked and face the ice house." }
  \line { \italic "The last chord should be left to die away; do not cut it off." }
}

\score {
  \new ChoirStaff <<
    \new Staff \with { instrumentName = "S A" } <<
      \new Voice = "tune" { \voiceOne \global \soprano \bar "|." }
      \new Voice { \voiceTwo \global \alto }
    >>
    \new Lyrics \lyricsto "tune" \verseOne
    \new Lyrics \lyricsto "tune" \verseTwo
    \new Lyrics \lyricsto "tune" \verseThree
    \new Lyrics \lyricsto "tune" \verseFour
    \new Staff \with { instrumentName = "T B" } <<
      \clef bass
      \new Voice { \voiceOne \global \tenor }
      \new Voice { \voiceTwo \global \bass }
    >>
  >>
  \layout { }
  \midi { }
}
