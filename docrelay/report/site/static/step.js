// One step: what was asked, what came back, and what it broke.
"use strict";

const NO_DATASET = "This folder does not store its environments. Run docrelay view with --input_path to add ";

function stepPage(chain, relay, k, tab = "changes") {
  const step = relay.steps.find((each) => each.k === k);
  if (!step) return null;
  const other = step.diffs[1];
  const tabs = new Map(
    [
      ["changes", step.damage ? "Damage and diff" : "Changes", () => [damageList(relay, step), diffs(relay, step, step.diffs[0])]],
      other && ["other", other.against ? "This round trip alone" : "Diff with the seed", () => diffs(relay, step, other)],
      ["reply", "Reply", () => reply(relay, step)],
      step.trajectory.length > 0 && ["trajectory", "Trajectory", () => trajectory(relay, step)],
      step.components.length > 0 && ["score", "Parts of the score", () => components(step)],
    ]
      .filter(Boolean)
      .map(([name, title, build]) => [name, { title, build }]),
  );
  if (!tabs.has(tab)) return null;
  const tabLink = ([name, { title }]) =>
    el("a", { href: href("relay", chain.id, k, name), "aria-current": name === tab && "page" }, title);
  return [
    el("h1", `Step ${k}: ${k % 2 ? "making" : "undoing"} “${words(step.edit)}” `, flags(step)),
    strip(chain, relay, k),
    stepFigures(step),
    troubles(step),
    el(
      "div.card.instruction",
      el("h2", "Instruction", step.operations.map((name) => badge(words(name)))),
      step.instruction ? el("p", step.instruction) : note(NO_DATASET, "instructions."),
    ),
    step.verdicts.map((found) =>
      el(
        "div.card.instruction",
        el("h2", `Carried out: ${found.verdict}`, badge(`model-labelled by ${found.judge_model}`)),
        el("p", found.reason),
      ),
    ),
    el("nav.tabs", { "aria-label": "Views of this step" }, [...tabs].map(tabLink)),
    tabs.get(tab).build(),
  ];
}

function strip(chain, relay, k) {
  const link = (step) =>
    el(
      `a.${step.critical ? "critical" : step.status === "ok" ? "sound" : "faulty"}`,
      { href: href("relay", chain.id, step.k), "aria-current": step.k === k && "page", title: words(step.edit) },
      String(step.k),
      el("small", step.k % 2 ? "edit" : points(step.score)),
    );
  return el("nav.strip", { "aria-label": "Steps" }, relay.steps.map(link));
}

function stepFigures(step) {
  const known = (name, value, show = points) => value !== null && [name, show(value)];
  return figures([
    known("Score", step.score),
    step.drop !== null && ["Change", change(step)],
    known("Fidelity", step.fidelity),
    known("Precision", step.precision),
    known("Recall", step.recall),
    known("Progress", step.progress ?? null, (share) => `${points(share)}%`),
    known("Fidelity to the target", step.target_fidelity ?? null),
    known("Lines changed", step.edit_size, (size) => `${points(size)}%`),
    known("Tokens", step.tokens, (tokens) => tokens.toLocaleString("en")),
    ["Cost", step.usd === null ? "unknown" : `$${step.usd.toFixed(step.usd ? 4 : 0)}`],
    known("Time", step.seconds, (seconds) => `${points(seconds)} s`),
    step.repairs && ["Repairs", String(step.repairs)],
  ]);
}

function troubles(step) {
  const found = [
    (step.error || step.detail) && [words(step.error || step.status), step.detail],
    step.failure && ["The answer", step.failure],
    step.shortcut && ["Shortcut", "every input file is still whole in the output."],
    step.edit_made === false && ["Edit not made", "the reply got less than half of the way to its target."],
    step.harmed_distractors.length > 0 && ["Distractors changed", step.harmed_distractors.join(", ")],
  ];
  return found.filter(Boolean).map(([name, text]) => el("p.notice", el("strong", name, text && ": "), text));
}

function damageList(relay, step) {
  if (!step.damage) return step.k % 2 === 0 && note("This row has no damage list; docrelay rescore adds one.");
  if (!step.damage.length) return section("Damage", el("p", "None: every record of the seed is intact."));
  const entries = (each) => each.damage.map((number) => relay.harms[number]);
  const identity = (entry) => JSON.stringify([entry.kind, entry.list, entry.key, entry.field, entry.before, entry.after]);
  const earlier = relay.steps.find((each) => each.k === step.k - 2);
  // A list that was cut short cannot show that an entry is new.
  const known = earlier?.damage && !earlier.damage_cut && new Set(entries(earlier).map(identity));
  const isNew = (entry) => Boolean(known) && !known.has(identity(entry));
  const tones = { lost: "bad", invented: "good", changed: "warn" };
  const row = (entry) =>
    el(
      "li",
      el("span", badge(entry.kind, tones[entry.kind]), isNew(entry) && badge("new", "accent")),
      el("span", el("small", entry.list, entry.line && `, line ${entry.line}`), entry.key),
      el(
        "span.values",
        entry.field && el("small", entry.field),
        entry.before && el("del", entry.before),
        entry.kind === "changed" && [!entry.before && "(none)", " → ", !entry.after && "(none)"],
        entry.after && el("ins", entry.after),
      ),
    );
  const rows = entries(step).sort((a, b) => isNew(b) - isNew(a)).map(row);
  return section(
    `Damage: ${damageSummary(step)}`,
    el("ul.damage", { tabindex: 0 }, rows),
    step.damage_cut && note(`A row keeps only its first ${rows.length} entries. The diff is whole.`),
  );
}

function diffs(relay, step, diff) {
  const lacking = !relay.seed && note(NO_DATASET, "the diff with the seed.");
  if (!diff) return lacking;
  const before = diff.against ? relay.steps.find((each) => each.k === diff.against).files : relay.seed;
  const lines = (files, name) => linesOf(relay, files.find((file) => file.name === name)?.text ?? []);
  const titles = [diff.against ? `After step ${diff.against}` : "The seed", `After step ${step.k}`];
  return section(
    diff.against ? `Against step ${diff.against}` : "Against the seed",
    lacking,
    diff.files.map((pair) => fileDiff(pair, lines(before, pair.left), lines(step.files, pair.right), titles)),
    !diff.files.length && note("There is no file on either side."),
  );
}

const verbatim = (relay, text) => el("pre", { tabindex: 0 }, linesOf(relay, text).join("\n"));

function reply(relay, step) {
  return [
    step.reasoning.length > 0 && folded("Reasoning", () => verbatim(relay, step.reasoning)),
    step.reply.length ? verbatim(relay, step.reply) : note("The reply is empty."),
  ];
}

function trajectory(relay, step) {
  return step.trajectory.map(({ role, text }) => {
    const length = linesOf(relay, text).length;
    return folded([role, el("small", count(length, "line"))], () => verbatim(relay, text), length <= 20);
  });
}

function components(step) {
  const shown = (value) => (Number.isInteger(value) ? String(value) : value.toFixed(4));
  const rows = step.components.map(([name, value]) => [words(name), shown(value)]);
  return el("div.narrow", table(["part", "value"], rows, [0]));
}
