// What changed between two texts, down to the character.
"use strict";

const MOST_WORD_EDITS = 1500;
const KEPT_AROUND_A_CHANGE = 40;
// Scripts that are written without spaces go character by character.
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+|\s+|[^]/gu;

// The lengths of the common start and the common end of two sequences.
function sharedEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && one[start] === other[start]) start++;
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++;
  return [start, end];
}

// The places [i, j] where two lists agree, by Myers' algorithm: a long paragraph with a few changes is quick.
function commonPlaces(a, b) {
  const rounds = [];
  const comesFromAbove = (edits, n) => n === 0 || (n < edits && rounds[edits - 1][n - 1] < rounds[edits - 1][n]);
  const startOf = (edits, n) => (edits === 0 ? 0 : comesFromAbove(edits, n) ? rounds[edits - 1][n] : rounds[edits - 1][n - 1] + 1);
  const traceBack = (edits, n) => {
    const places = [];
    for (; edits >= 0; edits--) {
      for (let i = rounds[edits][n] - 1; i >= startOf(edits, n); i--) places.push([i, i - (2 * n - edits)]);
      if (edits && !comesFromAbove(edits, n)) n--;
    }
    return places.reverse();
  };
  for (let edits = 0; edits <= MOST_WORD_EDITS; edits++) {
    // How far along `a` each diagonal gets with this many edits, n of them deletions.
    rounds.push(new Int32Array(edits + 1));
    for (let n = 0; n <= edits; n++) {
      let i = startOf(edits, n);
      let j = i - (2 * n - edits);
      while (i < a.length && j < b.length && a[i] === b[j]) [i, j] = [i + 1, j + 1];
      rounds[edits][n] = i;
      if (i >= a.length && j >= b.length) return traceBack(edits, n);
    }
  }
  return [];
}

// Both texts in stretches of [before, after], which are equal where nothing changed.
function stretchesOf(one, other) {
  const [a, b] = [one, other].map((text) => text.match(WORD) ?? []);
  const stretches = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...commonPlaces(a, b), [a.length, b.length]]) {
    if (nextI > i || nextJ > j) stretches.push([a.slice(i, nextI).join(""), b.slice(j, nextJ).join("")]);
    const last = stretches.at(-1);
    const word = a[nextI] ?? "";
    if (last && last[0] === last[1]) last.fill(last[0] + word);
    else if (word) stretches.push([word, word]);
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return stretches;
}

// Both texts with the changed words marked, and within a word the changed characters. Nothing where they have too
// little in common. With `shorten`, long unchanged stretches give way to an ellipsis.
function markedTexts(one, other, shorten = false) {
  const stretches = stretchesOf(one, other);
  const sides = [[], []];
  let shared = 0;
  stretches.forEach((texts, place) => {
    if (texts[0] === texts[1]) {
      shared += texts[0].trim().length;
      const text = shorten ? shortened(texts[0], place > 0, place < stretches.length - 1) : texts[0];
      sides.forEach((side) => side.push(text));
      return;
    }
    const letters = texts.map((text) => [...text]);
    const [start, end] = sharedEnds(...letters);
    const alike = 2 * (start + end) >= Math.min(letters[0].length, letters[1].length);
    if (alike) shared += start + end;
    letters.forEach((own, side) => {
      const [from, to] = alike ? [start, own.length - end] : [0, own.length];
      const part = (first, last) => own.slice(first, last).join("");
      if (own.length) sides[side].push(el("mark", part(0, from), to > from && el("span.exact", part(from, to)), part(to)));
    });
  });
  return shared >= 0.4 * Math.min(one.trim().length, other.trim().length) ? sides : [];
}

function shortened(text, followsChange, precedesChange) {
  if (text.length <= 2 * KEPT_AROUND_A_CHANGE + 20) return text;
  const head = followsChange ? text.slice(0, KEPT_AROUND_A_CHANGE) : "";
  const tail = precedesChange ? text.slice(-KEPT_AROUND_A_CHANGE) : "";
  return `${head}…${tail}`.toWellFormed();
}
