// The pages of suites: #/suites, #/suite/NAME/MODEL, #/suite/NAME/MODEL/TASK and .../TASK/STEP.
"use strict";

const TABLES_ON_SUITE_OVERVIEW = ["ranking", "parts", "categories"];
const taskHref = (suite, run, ...rest) => href("suite", suite.name, run.model, ...rest);
const sameName = (name, wanted) => name.toWellFormed() === wanted;

function suitePage(site, name, model, taskId, stepName) {
  const suite = site.suites?.find((each) => each.name === name);
  const run = suite?.runs.find((each) => sameName(each.model, model));
  if (!run) return null;
  if (taskId === undefined) return suiteRunPage(suite, run);
  const task = run.tasks.find((each) => sameName(each.id, taskId));
  return task?.piece ? suiteTaskPage(suite, run, task, stepName) : null;
}

async function suitesPage(site) {
  const { tables } = await load("tables");
  const tablesOf = (suite) =>
    tables.filter((found) => found.suite === suite.name && TABLES_ON_SUITE_OVERVIEW.includes(found.kind));
  return [
    el("p.eyebrow", site.suites.map((suite) => suite.title).join(" · ")),
    el("h1", site.title),
    site.suites.some((suite) => suite.revealed) && el("p.notice", "This site shows the benchmark's answers. Do not share it."),
    site.suites.map((suite) => {
      const [rankings, others] = [true, false].map((first) => tablesOf(suite).filter((found) => (found.kind === "ranking") === first));
      return [rankings.map((found) => reportTable(found)), taskMatrix(suite), others.map((found) => reportTable(found))];
    }),
  ];
}

// For the overview of a site that has relays too.
function suiteLinks(site) {
  return section("Other benchmarks", el("p.links", site.suites.map((suite) => el("a", { href: href("suites") }, suite.title))));
}

function taskLink(suite, run, task, text) {
  if (!task) return "–";
  return task.piece ? el("a", { href: taskHref(suite, run, task.id) }, text) : text;
}

function taskMatrix(suite) {
  const byId = suite.runs.map((run) => new Map(run.tasks.map((task) => [task.id, task])));
  const cell = (run, task) => [taskLink(suite, run, task, task?.score ?? "missing"), task?.damage > 0 && badge("damage", "bad")];
  const rows = suite.categories
    .filter(([id]) => byId.some((tasks) => tasks.has(id)))
    .map(([id, category]) => [id, words(category), ...suite.runs.map((run, place) => cell(run, byId[place].get(id)))]);
  const runLinks = suite.runs.map((run) => el("a", { href: taskHref(suite, run) }, runLabel(run)));
  return section(
    `${suite.title}: ${suite.metric} by task`,
    el("p.links", runLinks),
    table(["task", "category", ...suite.runs.map(runLabel)], rows, [0, 1], { name: `${suite.name} tasks` }),
    note("A score leads to the task's checks and trajectory."),
  );
}

function suiteRunPage(suite, run) {
  const categories = new Map(suite.categories);
  const lowestFirst = run.tasks.toSorted((a, b) => Number(a.score ?? -1) - Number(b.score ?? -1));
  const rows = lowestFirst.map((task) => [
    taskLink(suite, run, task, task.id),
    words(categories.get(task.id)),
    task.score ?? "missing",
    task.piece ? String(task.failed) : "–",
    task.piece ? String(task.damage) : "–",
    task.failure ?? "",
  ]);
  const header = ["task", "category", suite.metric, "failed checks", "collateral damage", "failure"];
  return [
    crumbs([suite.title, href("suites")]),
    el("h1", el("span", runLabel(run)), run.labels.map((label) => badge(label, "warn"))),
    run.not_ranked && el("p.notice", `These scores stand on their own, with no rank: ${run.not_ranked}.`),
    figures(run.figures),
    section("Tasks, the lowest first", table(header, rows, [0, 1, 5], { name: `${suite.name} ${run.model}` })),
    signature(run.signature),
  ];
}

async function suiteTaskPage(suite, run, task, stepName) {
  const { steps, untaken } = await load(task.piece);
  const step = stepName === undefined ? steps.at(-1) : steps.find((each) => sameName(each.name, stepName));
  if (!step) return null;
  const tab = (each) => el("a", { href: taskHref(suite, run, task.id, each.name), "aria-current": each === step && "page" }, each.name);
  const others = suite.runs.filter((other) => other !== run && other.tasks.some((each) => each.id === task.id && each.piece));
  return [
    crumbs([suite.title, href("suites")], [runLabel(run), taskHref(suite, run)]),
    el("h1", el("span", task.id), run.labels.map((label) => badge(label, "warn"))),
    others.length > 0 && el("p.links", "The same task by", others.map((other) => el("a", { href: taskHref(suite, other, task.id) }, runLabel(other)))),
    steps.length + untaken.length > 1 && el("nav.tabs", { "aria-label": "Steps" }, steps.map(tab)),
    untaken.length > 0 && el("p.notice", `Not run yet: ${untaken.join(", ")}.`),
    step.failure && el("p.notice", step.status === "scorer_error" ? `No score: ${step.failure}` : step.failure),
    figures(step.figures),
    step.parts.length > 0 && note(step.parts.map(([title, value]) => `${title} ${value}`).join(" · ")),
    step.damage.length > 0 && suiteDamage(step.damage),
    step.checks.length > 0 && suiteChecks(step.checks),
    step.withheld.length > 0 && note(`Withheld, since it gives answers away: the text of the ${step.withheld.join(", ")}. docrelay view --reveal shows it.`),
    step.trajectory.length > 0 && section("Trajectory", el("ol.turns", step.trajectory.map(suiteTurn))),
    step.files.length > 0 && section("Files", folded(count(step.files.length, "file"), () => suiteFiles(step.files))),
    step.verdict && section("Verdict", folded("As the benchmark gives it", () => el("pre", step.verdict))),
    signature(run.signature),
  ];
}

function suiteDamage(entries) {
  const keys = [...new Set(entries.flatMap(Object.keys))];
  const rows = entries.map((entry) => keys.map((key) => entry[key] ?? ""));
  const listing = table(keys, rows, [...keys.keys()], { name: "collateral damage" });
  return section("Collateral damage", el("div.wrapped", listing), note("This list stands beside the score, and does not change it."));
}

function suiteChecks(checks) {
  const item = (check) => {
    const [word, tone] = check.passed === null ? ["undecided", "warn"] : check.passed ? ["passed", "good"] : ["failed", "bad"];
    const worth = check.points !== null && el("small", `${Number(check.points.toFixed(2))} points`);
    return el(
      "li",
      el("p", badge(word, tone), el("code", check.id), check.category && el("small", words(check.category)), worth),
      check.description && el("p", check.description),
      check.private && el("p", check.private),
      check.evidence && el("p.evidence", check.evidence),
    );
  };
  const passed = checks.filter((check) => check.passed);
  return section(
    `Checks: ${passed.length} of ${checks.length} passed`,
    el("ul.checks", checks.filter((check) => !check.passed).map(item)),
    passed.length > 0 && folded(`The ${passed.length} that passed`, () => el("ul.checks", passed.map(item))),
  );
}

function suiteTurn({ role, tool, text, result }) {
  if (tool === undefined) return el("li", folded(role, () => el("pre", text), text.length <= 2000));
  const title = [el("code", tool), /^(Error|\{"error")/.test(result ?? "") && badge("failed", "bad"), el("small", text.slice(0, 110))];
  return el("li", folded(title, () => [el("pre", text), result !== undefined && el("pre", result)]));
}

function suiteFiles(files) {
  return [table(["file", "SHA-256"], files, [0, 1], { name: "files" }), note("Each is in the results folder's blobs, under its hash.")];
}
