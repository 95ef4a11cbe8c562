// The pages of figures: the overview, the tables, and the relays behind one cell of the heat map.
"use strict";

const CATEGORY_ORDER = ["code", "science", "creative", "records", "everyday", "general"];

function overviewPage(site) {
  const chains = site.runs.flatMap((run) => run.chains);
  const series = site.runs.map((run) => ({ ...run, name: runLabel(run), colour: colourOf(site, run) }));
  const distinct = (key) => new Set(chains.map((chain) => chain[key])).size;
  const sizes = [
    count(site.runs.length, "run"),
    count(distinct("domain"), "domain"),
    count(distinct("sample"), "environment"),
    count(site.steps, "step"),
  ];
  return [
    el("p.eyebrow", sizes.join(" · ")),
    el("h1", site.title),
    el(
      "p.lead",
      "A model edits a document, then undoes the edit, again and again. ",
      "RS@k is how much of the original is left after k steps, from 0 to 100.",
    ),
    simulatedNotice(site.runs),
    section(
      "How documents degrade",
      el(
        "div.card.curves",
        chart(series, Math.max(...site.runs.map((run) => run.k))),
        el("ul.legend", series.map(legendEntry)),
      ),
      note(
        "Bands are 95% intervals from a bootstrap over environments. ",
        site.runs.some((run) => run.signature !== site.runs[0].signature) &&
          "These runs differ in dataset, scorer, protocol or seed, so their curves are not like for like.",
      ),
    ),
    site.rankings.map(reportTable),
    note(site.cheating.join(" ")),
    section("By domain", note("Choose a cell for its relays, or its arrow for the first critical failure."), heatMaps(site)),
  ];
}

function legendEntry(run) {
  const remarks = [
    run.low !== null && `${points(run.low)} to ${points(run.high)}`,
    run.no_shortcuts !== null && points(run.no_shortcuts) !== points(run.rs) && `${points(run.no_shortcuts)} without shortcuts`,
    Number.isFinite(run.rs_verified) && `${points(run.rs_verified)} verified`,
    run.missing && `${run.missing} missing`,
  ];
  return el(
    `li.${run.colour}`,
    el("a", { href: href("model", run.model) }, run.name),
    el("strong", points(run.rs)),
    el("small", `RS@${run.k}`),
    remarks.map((text) => text && el("small.remark", text)),
  );
}

function simulatedNotice(runs) {
  const names = runs.filter((run) => run.simulated).map((run) => run.model);
  const text = ` ${names.join(", ")}: no model made these edits, so the scores say nothing about one.`;
  return names.length > 0 && el("p.notice", el("strong", "Simulated."), text);
}

function heatMaps(site) {
  const cells = site.runs.flatMap((run) => run.cells);
  const categories = [...new Set([...CATEGORY_ORDER, ...cells.map((cell) => cell.category)])];
  const maps = categories.map((category) => {
    const domains = [...new Set(cells.filter((cell) => cell.category === category).map((cell) => cell.domain))].sort();
    const heading = (run) => el("th", { scope: "col" }, run.model, el("small", run.simulated && "simulated, ", `RS@${run.k}`));
    const row = (domain) => el("tr", el("th", { scope: "row" }, domain), site.runs.map((run) => heatCell(run, domain)));
    const head = el("thead", el("tr", el("th.category", category), site.runs.map(heading)));
    return domains.length > 0 && el("div.scroll", el("table.heat", head, el("tbody", domains.map(row))));
  });
  const marks = [
    cells.some((cell) => cell.stand_ins) && "* Fidelity stood in for a judge or tests. ",
    cells.some((cell) => cell.missing) && "† Some relays are missing. ",
  ];
  return [
    el("ul.scale", site.bands.map((name, shade) => el(`li.shade-${shade}`, name.replace("-", "–")))),
    el(site.runs.length > 3 ? "div.maps.wide" : "div.maps", maps),
    note(marks, "At step 20, 98 or more is ready; 80 or less is catastrophic."),
  ];
}

function firstCritical(chains) {
  const hit = chains.filter((chain) => chain.critical);
  return hit.sort((a, b) => a.critical[0] - b.critical[0] || b.critical[1] - a.critical[1])[0];
}

function heatCell(run, domain) {
  const cell = run.cells.find((each) => each.domain === domain);
  if (!cell) return el("td");
  const worst = firstCritical(run.chains.filter((chain) => chain.domain === domain));
  const hint = worst && `First critical failure: ${worst.sample}, step ${worst.critical[0]}`;
  return el(
    `td.shade-${cell.shade ?? "none"}`,
    el(
      "a.cell",
      { href: href("model", run.model, domain), title: `${runLabel(run)} on ${domain}` },
      points(cell.rs) + (cell.stand_ins ? "*" : "") + (cell.missing ? "†" : ""),
    ),
    worst && el("a.jump", { href: href("relay", worst.id, worst.critical[0]), title: hint, "aria-label": hint }, "↘"),
  );
}

function reportTable(found) {
  return el(
    "section",
    { id: `table-${found.name}` },
    el("h2", found.title),
    found.rows.length > 0 && table(found.header, found.rows, found.text_columns),
    found.notes.map((text) => note(text)),
    found.signatures.map(signature),
  );
}

async function tablesPage(site, name) {
  const { tables } = await load("tables");
  const chosen = name === undefined ? tables[0] : tables.find((found) => found.name === name);
  if (!chosen) return null;
  const link = (found) =>
    el("a", { href: href("tables", found.name), "aria-current": found === chosen && "page" }, found.title);
  return [el("h1", "Tables"), el("div.split", el("nav.list", { "aria-label": "Tables" }, tables.map(link)), reportTable(chosen))];
}

function modelPage(site, model, domain) {
  const run = site.runs.find((each) => each.model.toWellFormed() === model);
  const cell = domain === undefined ? run : run?.cells.find((each) => each.domain.toWellFormed() === domain);
  if (!cell) return null;
  const last = (chain) => chain.curve.at(-1)?.[1] ?? Infinity;
  const chains = run.chains.filter((chain) => cell === run || chain.domain === cell.domain);
  const rows = chains
    .sort((a, b) => last(a) - last(b))
    .map((chain) => [
      [el("a", { href: href("relay", chain.id) }, chain.sample), chain.trial && el("small", ` ${words(chain.trial)}`)],
      [points(chain.curve.at(-1)?.[1]), chain.curve.at(-1)?.[0] < run.k && el("small", ` at step ${chain.curve.at(-1)[0]}`)],
      chain.critical
        ? el("a.bad", { href: href("relay", chain.id, chain.critical[0]) }, `Step ${chain.critical[0]}, −${points(chain.critical[1])}`)
        : "none",
      chain.critical && words(chain.critical[2]),
      sparkline(chain, run.k, colourOf(site, run)),
    ]);
  return [
    cell === run ? crumbs() : crumbs([runLabel(run), href("model", run.model)]),
    el("h1", cell === run ? runLabel(run) : cell.domain),
    simulatedNotice([run]),
    figures([
      [`RS@${run.k}`, [points(cell.rs), cell.verdict && badge(cell.verdict, cell.verdict === "ready" ? "good" : "bad")]],
      cell.low !== null && ["95% interval", `${points(cell.low)} to ${points(cell.high)}`],
      ["Relays", String(chains.length)],
      ["With a critical failure", String(chains.filter((chain) => chain.critical).length)],
      cell.missing && ["Missing", String(cell.missing)],
      cell.stand_ins && ["Fidelity stood in", String(cell.stand_ins)],
    ]),
    section(
      "Relays, worst first",
      table(["environment", "last score", "first critical failure", "its edit", "course"], rows, [0, 2, 3, 4]),
      signature(run.signature),
    ),
  ];
}
