// Two documents side by side. It needs dom.js, marks.js and moves.js, and nothing of a relay.
"use strict";

const CONTEXT = 3;
const ROWS_AT_ONCE = 400;

// `before` and `after` map each file's name to its lines, `pairs` are line_index.differences, and `titles` name the
// sides. Gives the `node`, the traced `lines` of the "left" and "right" side, and `linkTo(side, file, number, text)`.
function diffView({ before, after, pairs, titles }) {
  const lines = traceLines(before, after, pairs);
  const files = pairs.map((pair) => fileDiff(pair, lines.left.get(pair.left) ?? [], lines.right.get(pair.right) ?? [], titles));
  const node = el("div.diffs", files.map((file) => file.node), !pairs.length && note("There is no file on either side."));

  function reveal(side, file, number) {
    node.querySelector(".target")?.classList.remove("target");
    const line = ["left", "right"].includes(side) && lines[side].get(file)?.[number - 1];
    return line && files[pairs.findIndex((pair) => pair[side] === file)].reveal(line);
  }

  // The address names the line, so that it can be shared, and Back leads to the link again.
  function linkTo(side, file, number, text) {
    const address = `${location.hash.split("?")[0] || "#"}?${new URLSearchParams({ side, file, line: number })}`;
    const click = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      dispatchEvent(new CustomEvent("jump", { detail: address }));
      if (location.hash !== address) history.pushState(null, "", address);
      goToRow(reveal(side, file, number));
    };
    return el("a", { href: address, click }, text);
  }

  const asked = new URLSearchParams(location.hash.split("?")[1]);
  reveal(asked.get("side"), asked.get("file"), Number(asked.get("line")));
  return { node, lines, linkTo };
}

function goToRow(row) {
  row.scrollIntoView({ block: "center" });
  row.focus({ preventScroll: true });
}

function fileDiff(pair, left, right, titles) {
  const rows = alignedRows(left, right, pair.equal);
  const wanted = rowsNearChanges(rows);
  const shown = rows.map(() => false);
  const opened = (choices[`diff ${titles} ${pair.left} ${pair.right}`] ??= []);
  const placesIn = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);

  // Changes come first, some at a time. A stretch with none opens as it is.
  function open(from, to, onlyChanges = false) {
    const changes = placesIn(from, to).filter((place) => wanted[place]);
    const places = changes.length || onlyChanges ? changes : placesIn(from, to);
    for (const place of places.slice(0, ROWS_AT_ONCE)) shown[place] = true;
  }

  function unfolder(from, to) {
    const click = () => {
      opened.push([from, to]);
      open(from, to);
      const nodes = draw(from, to);
      button.replaceWith(...nodes);
      fill(nodes[0], { tabindex: -1 }, []).focus({ preventScroll: true });
    };
    const hasChanges = wanted.slice(from, to).includes(true);
    const button = hasChanges
      ? el("button.fold.more", { click }, `Show more (${count(to - from, "row")} left)`)
      : el("button.fold", { click }, foldLabel(rows.slice(from, to)));
    return button;
  }

  function draw(from, to, target = null) {
    const nodes = [];
    for (let place = from; place < to; ) {
      const start = place;
      if (shown[place]) nodes.push(diffRow(rows[place++], start === target));
      else {
        while (place < to && !shown[place]) place++;
        nodes.push(unfolder(start, place));
      }
    }
    return nodes;
  }

  function reveal(line) {
    const place = rows.findIndex((row) => row.includes(line));
    shown.fill(true, Math.max(0, place - CONTEXT), place + CONTEXT + 1);
    body.replaceChildren();
    return fill(body, {}, draw(0, rows.length, place)).querySelector(".target");
  }

  open(0, rows.length, true);
  for (const [from, to] of opened) open(from, to);
  const body = el("div.rows", draw(0, rows.length));
  const sides = el("div.sides", titles.map((title) => el("span", title)));
  return { node: el("div.diff", fileHeading(pair, left, right), sides, body), reveal };
}

// Blank lines come and go when a file is split or merged.
const isHarmless = (line, fileIsAlone) => line.fate !== "changed" || (fileIsAlone && !line.text.trim());

function rowsNearChanges(rows) {
  const alone = [0, 1].some((side) => rows.every((row) => !row[side]));
  const wanted = rows.map(() => false);
  rows.forEach(([line, other], place) => {
    const own = line ?? other;
    // A move within a file is a change of order, so both ends of a moved block are shown.
    const isEdge = [-1, 1].some((step) => rows[place + step]?.find(Boolean).fate === "kept");
    const isReordered = own.fate === "moved" && own.twin.file === own.file && isEdge;
    if (isReordered || !isHarmless(own, alone)) wanted.fill(true, Math.max(0, place - CONTEXT), place + CONTEXT + 1);
  });
  // A button would take as much room as one or two rows.
  const ends = (place) => wanted[place] ?? true;
  return wanted.map((isWanted, place) => isWanted || (ends(place - 1) && ends(place + 2)) || (ends(place - 2) && ends(place + 1)));
}

function someNames(lines) {
  const names = [...new Set(lines.map((line) => line.twin.file))];
  return names.slice(0, 4).join(", ") + (names.length > 4 ? ` and ${names.length - 4} more` : "");
}

const movedOf = (lines) => lines.filter((line) => line?.fate === "moved");

function foldLabel(rows) {
  const [gone, come] = [0, 1].map((side) => movedOf(rows.map((row) => row[side])));
  if (!gone.length && !come.length) return `Show ${count(rows.length, "unchanged line")}`;
  if (rows.every((row) => !row[1])) return `Show ${count(rows.length, "line")} moved to ${someNames(gone)}`;
  if (rows.every((row) => !row[0])) return `Show ${count(rows.length, "line")} moved from ${someNames(come)}`;
  return `Show ${count(rows.length, "unchanged or moved line")}`;
}

function fileHeading(pair, left, right) {
  const alone = pair.left === null || pair.right === null;
  const [removed, added] = [left, right].map((lines) => lines.filter((line) => !isHarmless(line, alone)).length);
  const gone = movedOf(left).filter((line) => line.twin.file !== pair.right);
  const come = movedOf(right).filter((line) => line.twin.file !== pair.left);
  const reordered = movedOf(left).length - gone.length;
  const name = pair.left === pair.right ? pair.left : [pair.left, pair.right].filter(known).join(" → ");
  return el(
    "div.file",
    el("strong", name),
    pair.right === null && !gone.length && badge("not in the result"),
    pair.left === null && badge("new file"),
    !alone && [...left, ...right].every((line) => line.fate === "kept") && badge("same text"),
    gone.length && badge(`${count(gone.length, "line")} moved to ${someNames(gone)}`, "accent"),
    come.length && badge(`${count(come.length, "line")} from ${someNames(come)}`, "accent"),
    reordered && badge(`${count(reordered, "line")} reordered`, "accent"),
    removed && badge(`−${removed}`, "bad"),
    added && badge(`+${added}`, "good"),
  );
}

function diffRow([line, other], isTarget) {
  const own = line ?? other;
  const [old, fresh] = [line ?? other.twin, other ?? line.twin];
  const marked = own.fate === "changed" && old && fresh ? markedTexts(old.text, fresh.text) : [];
  const side = (shown, place) => {
    if (!shown) {
      const whereabouts = own.twin && `${line ? "to" : "from"} ${own.twin.file}, line ${own.twin.number}`;
      return [el("span.gutter.void"), el("span.code.void", whereabouts && el("small", whereabouts))];
    }
    const tone = shown.fate === "changed" ? ["gone", "come"][place] : shown.fate;
    return [el(`span.gutter.${tone}`, String(shown.number)), el(`span.code.${tone}`, marked[place] ?? shown.text)];
  };
  const row = el(own.fate === "kept" ? "div.row.same" : "div.row", side(line, 0), side(other, 1));
  if (isTarget) fill(row, { tabindex: -1 }, []).classList.add("target");
  return row;
}
