// What became of each line, across files: splitting, merging or sorting a document moves its lines and loses none.
"use strict";

const MOST_LOOSE_PAIRS = 250000;

// For each side, by file, a line is {file, number, text, fate, twin}. Its fate is "kept", "moved" or "changed".
function traceLines(before, after, pairs) {
  const describe = (files) =>
    new Map([...files].map(([file, texts]) => [file, texts.map((text, place) => ({ file, number: place + 1, text, fate: "changed" }))]));
  const [left, right] = [describe(before), describe(after)];
  for (const pair of pairs) {
    for (const [a, b, size] of pair.equal) {
      for (let n = 0; n < size; n++) join(left.get(pair.left)[a + n], right.get(pair.right)[b + n], "kept");
    }
  }
  const partners = new Map(pairs.map((pair) => [pair.left, pair.right]));
  const crosses = (line, other) => partners.get(line.file) !== other.file;
  // A line may be indented anew in another file. In its own, that is a change.
  const fits = (line, other) =>
    isLoose(line) && isLoose(other) && (crosses(line, other) ? line.text.trim() === other.text.trim() : line.text === other.text);
  const moveWithNeighbours = (line, other) => {
    join(line, other, "moved");
    for (const direction of [1, -1]) {
      for (let n = direction; ; n += direction) {
        const next = [left.get(line.file)[line.number - 1 + n], right.get(other.file)[other.number - 1 + n]];
        if (!fits(...next)) break;
        join(...next, "moved");
      }
    }
  };

  // A line that stands once on each side shows where its block went. Repeated ones then take any free place elsewhere.
  const [gone, come] = [left, right].map((side) => Map.groupBy(looseLines(side), (line) => line.text.trim()));
  for (const [text, [line, ...twice]] of gone) {
    const [other, ...again] = come.get(text) ?? [];
    if (!twice.length && !again.length && /[\p{L}\p{N}]/u.test(text) && fits(line, other)) moveWithNeighbours(line, other);
  }
  for (const [text, lines] of gone) {
    const free = (come.get(text) ?? []).filter(isLoose).reverse();
    for (const line of lines.filter(isLoose)) {
      if (free.length && crosses(line, free.at(-1))) join(line, free.pop(), "moved");
    }
  }
  pairAltered(looseLines(left), looseLines(right), crosses);
  return { left, right };
}

const isLoose = (line) => line?.fate === "changed";
const looseLines = (side) => [...side.values()].flat().filter(isLoose);

function join(line, other, fate) {
  Object.assign(line, { fate, twin: other });
  Object.assign(other, { fate, twin: line });
}

function likeness(line, other) {
  const [start, end] = sharedEnds(line.text, other.text);
  return start + end;
}

// A line that was altered on its way to another file gets a twin too, so that the change can be marked.
function pairAltered(gone, come, crosses) {
  if (gone.length * come.length > MOST_LOOSE_PAIRS) return;
  for (const line of gone) {
    let [best, bestLikeness] = [null, 0.7 * line.text.length];
    for (const other of come) {
      if (!other.twin && likeness(line, other) > bestLikeness) [best, bestLikeness] = [other, likeness(line, other)];
    }
    if (best && crosses(line, best)) join(line, best, "changed");
  }
}

// The rows of one pair of files, each [left line, right line], where either can be missing.
function alignedRows(left, right, equal) {
  const parts = [];
  let [a, b] = [0, 0];
  for (const [nextA, nextB, size] of [...equal, [left.length, right.length, 0]]) {
    parts.push(changedRows(left.slice(a, nextA), right.slice(b, nextB)));
    parts.push(left.slice(nextA, nextA + size).map((line) => [line, line.twin]));
    [a, b] = [nextA + size, nextB + size];
  }
  return parts.flat();
}

// Within a changed stretch, a line that went elsewhere has a row to itself, and the rest face each other.
function changedRows(gone, come) {
  const rows = [];
  let [a, b] = [0, 0];
  const catchUp = (line, other) => {
    while (a < gone.length && gone[a] !== line) rows.push([gone[a++], null]);
    while (b < come.length && come[b] !== other) rows.push([null, come[b++]]);
  };
  for (const pair of facingLines(...[gone, come].map((lines) => lines.filter((line) => !line.twin)))) {
    catchUp(...pair);
    rows.push(pair);
    [a, b] = [a + 1, b + 1];
  }
  catchUp(null, null);
  return rows;
}

// The shorter side is slid to where it looks most like the longer.
function facingLines(gone, come) {
  const [short, long] = [Math.min(gone.length, come.length), Math.max(gone.length, come.length)];
  const pairsAt = (shift) =>
    Array.from({ length: short }, (_, n) => (gone.length > short ? [gone[shift + n], come[n]] : [gone[n], come[shift + n]]));
  let [best, bestLikeness] = [0, 0];
  for (let shift = 0; short && shift <= long - short && short * shift < 5000; shift++) {
    const total = pairsAt(shift).reduce((sum, pair) => sum + likeness(...pair), 0);
    if (total > bestLikeness) [best, bestLikeness] = [shift, total];
  }
  return pairsAt(best);
}
