// A list of damage entries, worst first. It needs dom.js and marks.js, and nothing of a relay.
"use strict";

const ENTRIES_AT_ONCE = 100;
const MOST_LINES_OF_A_RECORD = 80;
const LONGEST_VALUE_SHOWN = 600;
// Worst first. A file that its own tools reject is "broken".
const HARM_TONES = { broken: "bad", lost: "bad", changed: "warn", invented: "good", moved: "plain" };

const PLAINER_NAMES = new Map([["ply", "move"], ["unread text", "stray text"]]);

const harmOf = (entry) => (entry.list === "syntax fault" ? "broken" : entry.kind);

// `entries` are those of an evaluation. Each may have `since`, the step that first did it, which is new if it is `step`.
// With `diff`, a diffView of the same two documents, an entry links to its line.
function damageList(entries, diff = null, step = null) {
  const state = (choices.damage ??= { only: null, whole: false });
  const isNew = (entry) => step !== null && entry.since === step;
  const ranks = Object.keys(HARM_TONES);
  const sizes = new Map(entries.map((entry) => [entry, sizeOfHarm(entry)]));
  const sorted = entries.toSorted(
    (a, b) => isNew(b) - isNew(a) || ranks.indexOf(harmOf(a)) - ranks.indexOf(harmOf(b)) || sizes.get(b) - sizes.get(a),
  );
  const groups = new Map([
    ["all", sorted],
    ["new", sorted.filter(isNew)],
    ["inherited", sorted.filter((entry) => known(entry.since) && !isNew(entry))],
    ...ranks.map((harm) => [harm, sorted.filter((entry) => harmOf(entry) === harm)]),
  ]);
  const choose = (change) => () => {
    Object.assign(state, change);
    draw();
  };
  const filters = [...groups]
    .filter(([, own]) => own.length)
    .map(([name, own]) => el("button.chip", { value: name, click: choose({ only: name }) }, `${own.length.toLocaleString("en")} ${name === "all" ? "in all" : name}`));
  const list = el("ul.damage", { tabindex: 0, "aria-label": "Damage" });
  const next = nextRecords(entries);
  const item = (entry) => damageEntry(entry, whereabouts(entry, diff, next.get(entry)), isNew(entry));

  function draw() {
    const name = groups.get(state.only)?.length ? state.only : "all";
    const chosen = groups.get(name);
    const shown = state.whole ? chosen : chosen.slice(0, ENTRIES_AT_ONCE);
    const more = el("button.fold.more", { click: choose({ whole: true }) }, `Show all ${chosen.length.toLocaleString("en")}`);
    list.replaceChildren();
    fill(list, {}, [shown.map(item), shown.length < chosen.length && el("li.rest", more)]);
    for (const filter of filters) filter.ariaPressed = String(filter.value === name);
  }

  draw();
  return [el("div.chips", filters), list];
}

// How many characters are harmed. A changed figure is small and grave, so it goes before changed words.
function sizeOfHarm({ kind, before = "", after = "" }) {
  const [start, end] = sharedEnds(before, after);
  const differing = [before, after].map((text) => text.slice(start, text.length - end));
  const size = Math.max(differing[0].length, differing[1].length);
  const figures = differing.map((text) => text.replace(/\D/g, ""));
  return kind === "changed" && figures[0] !== figures[1] ? size + 1000 : size;
}

function damageEntry(entry, where, isNew) {
  const harm = harmOf(entry);
  const age = isNew ? badge("new", "accent") : known(entry.since) && el("small.since", `since step ${entry.since}`);
  // A record with no name goes by its text, which stands beside it anyway.
  const start = entry.key?.replace(/…$/, "");
  const isOwnText = (start?.length > 30 || ["comment", "unread text"].includes(entry.list)) && [entry.before, entry.after].some((text) => text?.startsWith(start));
  return el(
    "li",
    el("span", badge(harm, HARM_TONES[harm]), age),
    el("span", el("span.subject", el("small", PLAINER_NAMES.get(entry.list) ?? entry.list), " ", !isOwnText && entry.key), where),
    el("span.values", entry.field && entry.field !== "name" && el("small", entry.field), changedValues(entry)),
  );
}

function changedValues({ kind, before = "", after = "" }) {
  const clipped = (text) => (text.length > LONGEST_VALUE_SHOWN ? `${text.slice(0, LONGEST_VALUE_SHOWN)}…` : text);
  if (kind !== "changed") return [before && el("del", before), after && el("ins", after)];
  const [old, fresh] = before && after ? markedTexts(before, after, true) : [];
  return [before ? el("del", old ?? clipped(before)) : "(none)", " → ", after ? el("ins", fresh ?? clipped(after)) : "(none)"];
}

function whereabouts(entry, diff, nextRecord) {
  const side = entry.kind === "invented" ? "right" : "left";
  const files = diff?.lines[side] ?? new Map();
  const file = entry.file ?? (files.size === 1 ? [...files.keys()][0] : null);
  const lines = files.get(file) ?? [];
  const number = entry.line && realLine(entry, lines, nextRecord);
  const text = [file, entry.place, number && `line ${number}${side === "right" ? " of the result" : ""}`].filter(Boolean).join(", ");
  return text && el("small.where", lines[number - 1] ? diff.linkTo(side, file, number, text) : text);
}

// An entry has the line where its record begins. The change is on the altered line from there that shows it best.
// A parser respells values, so a line can also show the change by its bare letters and digits, or by the field's name.
function realLine({ kind, line, field = "", before = "", after = "" }, lines, nextRecord = Infinity) {
  if (kind !== "changed" || !before) return Number(line);
  const stretches = stretchesOf(before, after);
  const place = stretches.findIndex(([old, fresh]) => old !== fresh);
  const wordsOf = (text = "") => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const [changed, earlier, later] = [place, place - 1, place + 1].map((n) => wordsOf(stretches[n]?.[0]));
  const [clue, neighbour] = [changed[0], earlier.at(-1), later[0]].filter(Boolean);
  const inContext = [earlier.at(-1), ...changed.slice(0, 2), later[0]].join("");
  const evidence = ({ text }) => {
    const found = wordsOf(text);
    const hasClue = found.includes(clue);
    const isRespelled = inContext.length > 3 && found.join("").includes(inContext);
    return hasClue + (hasClue && found.includes(neighbour)) + isRespelled + found.includes(wordsOf(field).at(-1));
  };
  const record = lines.slice(line - 1, Math.min(line - 1 + MOST_LINES_OF_A_RECORD, nextRecord - 1));
  const [best] = record.filter((each) => each.fate === "changed" && evidence(each)).sort((a, b) => evidence(b) - evidence(a));
  return best?.number ?? Number(line);
}

// By entry, the line of the seed's next damaged record of its kind. What is altered from there on is that one's.
function nextRecords(entries) {
  const next = new Map();
  const ofSeed = entries.filter((entry) => entry.kind !== "invented" && entry.line);
  for (const group of Map.groupBy(ofSeed, (entry) => `${entry.list} ${entry.file}`).values()) {
    group.sort((a, b) => b.line - a.line);
    group.forEach((entry, n) => {
      const below = group[n - 1];
      if (below) next.set(entry, below.line > Number(entry.line) ? Number(below.line) : next.get(below));
    });
  }
  return next;
}
