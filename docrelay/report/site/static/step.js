// One step: what was asked, what came back, and what it broke.
"use strict";

const NO_DATASET = "This folder does not store its environments. Run docrelay view with --input_path to add ";

// The step page opens on the first of these that has a title for the step. Both functions take {relay, step, chain, run}.
const STEP_TABS = [
  { name: "picture", title: ({ relay, step }) => relay.pictures[step.k] && "Picture", build: pictureTab },
  { name: "changes", title: ({ step }) => (step.damage ? "Damage and diff" : "Changes"), build: changesTab },
  { name: "other", title: ({ step }) => otherDiffTitle(step.diffs[1]), build: otherDiffTab },
  { name: "distractors", title: ({ step }) => step.distractors && "Distractors", build: distractorsTab },
  { name: "reply", title: () => "Reply", build: replyTab },
  { name: "trajectory", title: ({ step }) => step.trajectory.length > 0 && "Trajectory", build: trajectoryTab },
  { name: "score", title: ({ step }) => step.components.length > 0 && "Parts of the score", build: scoreTab },
];

async function stepPage(run, chain, relay, k, askedTab) {
  const step = relay.steps.find((each) => each.k === k);
  if (!step) return null;
  const context = { relay, step, chain, run };
  const tabs = STEP_TABS.filter((tab) => tab.title(context));
  // A step that lacks the tab shows its first, and the next step has the tab again.
  const shown = tabs.find((tab) => tab.name === askedTab) ?? tabs[0];
  const tabLink = (tab) =>
    el("a", { href: href("relay", chain.id, k, tab.name), "aria-current": tab === shown && "page" }, tab.title(context));
  return [
    el("h1", el("span", `Step ${k}: ${k % 2 ? "making" : "undoing"} “${words(step.edit)}”`), " ", flags(step)),
    simulatedNotice([run]),
    strip(chain, relay, k, askedTab),
    stepFigures(step),
    explain(
      "seed",
      relay.steps.some((each) => each.critical) && "critical",
      (known(step.fidelity) || known(step.target_fidelity)) && "fidelity",
      known(step.precision) && "precision",
    ),
    troubles(context),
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
    el("nav.tabs", { "aria-label": "Views of this step" }, tabs.map(tabLink)),
    await shown.build(context),
  ];
}

function strip(chain, relay, k, tab) {
  const link = (step) =>
    el(
      `a.${step.critical ? "critical" : step.status === "ok" ? "sound" : "faulty"}`,
      { href: href("relay", chain.id, step.k, ...(tab ? [tab] : [])), "aria-current": step.k === k && "page", title: words(step.edit) },
      String(step.k),
      el("small", step.k % 2 ? "edit" : points(step.score)),
    );
  return el("nav.strip", { "aria-label": "Steps" }, relay.steps.map(link));
}

function stepFigures(step) {
  const figure = (name, value, show = points) => known(value) && [name, show(value)];
  return figures([
    figure("Score", step.score),
    known(step.drop) && ["Change", change(step)],
    figure("Fidelity", step.fidelity),
    figure("Precision", step.precision),
    figure("Recall", step.recall),
    figure("Progress", step.progress, (share) => `${points(share)}%`),
    figure("Fidelity to the target", step.target_fidelity),
    figure("Lines changed", step.edit_size, (size) => `${points(size)}%`),
    figure("Tokens", step.tokens, (tokens) => tokens.toLocaleString("en")),
    ["Cost", step.usd === null ? "unknown" : `$${rounded(step.usd, step.usd > 0 && step.usd < 1 ? 4 : 2)}`],
    figure("Time", step.seconds, (seconds) => `${points(seconds)} s`),
    step.repairs && ["Repairs", String(step.repairs)],
    step.answered_by.length > 0 && ["Answered by", el("span.words", step.answered_by.join(", "))],
  ]);
}

function troubles({ step, chain }) {
  const stepLink = (k) => el("a", { href: href("relay", chain.id, k) }, `step ${k}`);
  const distractors = step.harmed_distractors.join(", ");
  const distractorLink = step.distractors ? el("a", { href: href("relay", chain.id, step.k, "distractors") }, distractors) : distractors;
  const found = [
    (step.error || step.detail) && [words(step.error || step.status), step.detail],
    step.failure && ["The answer", step.failure],
    step.shortcut && ["Shortcut", "every input file is still whole in the output, so the edit is trivial to undo."],
    !step.shortcut && chain.shortcut && chain.shortcut < step.k && ["After a shortcut", ["a whole copy was kept at ", stepLink(chain.shortcut), ", so this score proves little."]],
    step.edit_made === false && ["Edit not made", "the reply got less than half of the way to its target."],
    distractors && ["Distractors changed", [distractorLink, ". These unrelated files should have been left alone."]],
  ];
  return found.filter(Boolean).map(([name, text]) => el("p.notice", el("strong", name, text && ": "), text));
}

// `diff` is one of a step's `diffs`.
function stepDiff(relay, step, diff) {
  const before = diff.against ? relay.steps.find((each) => each.k === diff.against).files : relay.seed;
  const titles = [diff.against ? `After step ${diff.against}` : "The seed", `After step ${step.k}`];
  return diffView({ before: filesOf(relay, before), after: filesOf(relay, step.files), pairs: diff.files, titles });
}

function diffSection(step, diff, view) {
  return section(
    diff.against ? `Against step ${diff.against}` : "Against the seed",
    step.k % 2 === 1 && note("This step was asked to change the document, so a difference need not be damage."),
    view.node,
  );
}

// A step's damage entries, each with the step that first did it where that is known.
const damageOf = (relay, step) => step.damage.map((number, place) => ({ ...relay.harms[number], since: step.damage_since[place] }));

function changesTab({ relay, step }) {
  const [diff] = step.diffs;
  const view = diff && stepDiff(relay, step, diff);
  return [
    damageSection(relay, step, diff?.against === 0 ? view : null),
    !relay.seed && note(NO_DATASET, "the diff with the seed."),
    diff && diffSection(step, diff, view),
  ];
}

function damageSection(relay, step, view) {
  if (!step.damage) return step.k % 2 === 0 && note("This step was saved without a damage list; docrelay rescore adds one.");
  if (!step.damage.length) return section("Damage", el("p", "None: every record of the seed is intact."));
  return section(
    "Damage",
    note("What is new in this round trip comes first, and then what it inherited, each worst first."),
    damageList(damageOf(relay, step), view, step.k),
    step.damage_note && note(step.damage_note),
    step.damage_since.includes(null) && note("An earlier step has no whole list, so some entries cannot be called new or inherited."),
  );
}

function otherDiffTitle(diff) {
  return diff && (diff.against ? "This round trip alone" : "Diff with the seed");
}

function otherDiffTab({ relay, step }) {
  return diffSection(step, step.diffs[1], stepDiff(relay, step, step.diffs[1]));
}

function distractorsTab({ relay, step }) {
  const { before, after, pairs } = step.distractors;
  const view = diffView({ before: filesOf(relay, before), after: filesOf(relay, after), pairs, titles: ["As given", `After step ${step.k}`] });
  return section("Changed distractors", explain("distractor"), view.node);
}

const verbatim = (relay, text) => el("pre", { tabindex: 0 }, linesOf(relay, text).join("\n"));

function replyTab({ relay, step }) {
  return [
    step.reasoning.length > 0 && folded("Reasoning", () => verbatim(relay, step.reasoning), false, "reasoning"),
    step.reply.length ? verbatim(relay, step.reply) : note("The reply is empty."),
  ];
}

function trajectoryTab({ relay, step }) {
  return step.trajectory.map(({ role, text }, place) => {
    const length = linesOf(relay, text).length;
    return folded([role, el("small", count(length, "line"))], () => verbatim(relay, text), length <= 20, `turn ${place}`);
  });
}

function scoreTab({ step, chain }) {
  const shown = (value) => (Number.isInteger(value) ? String(value) : rounded(value, 3));
  const rows = step.components.map(([name, value]) => [words(name), shown(value)]);
  return el("div.narrow", table(["part", "value"], rows, [0], { name: `${chain.sample} step ${step.k} score` }));
}
