// Two files side by side, from the equal stretches that were worked out when the site was written.
"use strict";

const CONTEXT = 3;
const ROWS_AT_ONCE = 400;
const MOST_WORD_PAIRS = 250000;

function fileDiff(pair, left, right, titles) {
  const body = el("div.rows");
  const stretches = [];
  let [a, b, removed, added] = [0, 0, 0, 0];
  for (const [nextA, nextB, size] of [...pair.equal, [left.length, right.length, 0]]) {
    if (nextA > a || nextB > b) stretches.push({ a, b, gone: nextA - a, come: nextB - b });
    if (size) stretches.push({ a: nextA, b: nextB, size });
    removed += nextA - a;
    added += nextB - b;
    [a, b] = [nextA + size, nextB + size];
  }

  const side = (lines, place, tone, content) =>
    place === null
      ? [el("span.gutter.void"), el("span.code.void")]
      : [el(`span.gutter.${tone}`, String(place + 1)), el(`span.code.${tone}`, content ?? lines[place])];
  const sameRow = (i, j) => () => el("div.row.same", side(left, i, "kept"), side(right, j, "kept"));
  const changedRow = (i, j) => () => {
    const [ours, theirs] = i === null || j === null ? [] : markedWords(left[i], right[j]);
    return el("div.row", side(left, i, "gone", ours), side(right, j, "come", theirs));
  };
  const range = (length, make) => Array.from({ length }, (_, place) => make(place));

  // Rows are functions, so that a long file costs nothing until it is unfolded.
  const rows = stretches.flatMap((stretch, place) => {
    if (!stretch.size) return pairedLines(left, right, stretch).map(([i, j]) => changedRow(i, j));
    const same = range(stretch.size, (n) => sameRow(stretch.a + n, stretch.b + n));
    const [head, tail] = [place ? CONTEXT : 0, place < stretches.length - 1 ? CONTEXT : 0];
    if (same.length <= head + tail + 2) return same;
    const hidden = same.slice(head, same.length - tail);
    const fold = () => unfolder(`Show ${count(hidden.length, "unchanged line")}`, hidden);
    return [...same.slice(0, head), fold, ...same.slice(same.length - tail)];
  });
  body.append(...someRows(rows));

  const name = pair.left === pair.right ? pair.left : [pair.left, pair.right].filter((n) => n !== null).join(" → ");
  const fate = pair.right === null ? "not returned" : pair.left === null ? "new file" : !removed && !added && "identical";
  return el(
    "div.diff",
    el("div.file", el("strong", name), fate && badge(fate), removed && badge(`−${removed}`, "bad"), added && badge(`+${added}`, "good")),
    el("div.sides", titles.map((title) => el("span", title))),
    body,
  );
}

function someRows(rows) {
  const rest = rows.slice(ROWS_AT_ONCE);
  const first = rows.slice(0, ROWS_AT_ONCE).map((row) => row());
  return rest.length ? [...first, unfolder(`Show more (${count(rest.length, "row")} left)`, rest)] : first;
}

function unfolder(text, rows) {
  const button = el("button.fold", { click: () => button.replaceWith(...someRows(rows)) }, text);
  return button;
}

// Within a changed stretch, the shorter side is slid to where it looks most like the longer.
function pairedLines(left, right, { a, b, gone, come }) {
  const [short, long] = [Math.min(gone, come), Math.max(gone, come)];
  const pairsAt = (shift, n) => (gone > come ? [a + shift + n, b + n] : [a + n, b + shift + n]);
  let [best, bestLikeness] = [0, 0];
  for (let shift = 0; short && shift <= long - short && short * shift < 5000; shift++) {
    let likeness = 0;
    for (let n = 0; n < short; n++) {
      const [i, j] = pairsAt(shift, n);
      likeness += sharedEnds(left[i], right[j]);
    }
    if (likeness > bestLikeness) [best, bestLikeness] = [shift, likeness];
  }
  return Array.from({ length: long }, (_, n) => {
    if (n >= best && n < best + short) return pairsAt(best, n - best);
    return gone > come ? [a + n, null] : [null, b + n];
  });
}

function sharedEnds(one, other) {
  const most = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && one[start] === other[start]) start++;
  while (start + end < most && one.at(-1 - end) === other.at(-1 - end)) end++;
  return start + end;
}

// Both lines with the words that differ marked, or nothing where they have too little in common.
function markedWords(one, other) {
  const [a, b] = [one, other].map((line) => line.match(/[\p{L}\p{M}\p{N}]+|\s+|[^]/gu) ?? []);
  if (a.length * b.length > MOST_WORD_PAIRS) return [];
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  if (common[0][0] < 0.6 * Math.min(a.length, b.length) || common[0][0] < 0.3 * Math.max(a.length, b.length)) return [];
  const [ours, theirs] = [[], []];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      ours.push(a[i++]);
      theirs.push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) ours.push(el("mark", a[i++]));
    else theirs.push(el("mark", b[j++]));
  }
  return [ours, theirs];
}
