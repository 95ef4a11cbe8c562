// The heat map: each run's score in each domain.
"use strict";

const CATEGORY_ORDER = ["code", "science", "creative", "records", "everyday", "general", "office", "media"];

const isInflated = (cell) => [cell.no_shortcuts, cell.rs_verified].some((score) => known(score) && score < cell.rs - 0.05);

function heatMap(site) {
  const cells = site.runs.flatMap((run) => run.cells);
  const categories = [...new Set([...CATEGORY_ORDER, ...cells.map((cell) => cell.category)])];
  const domains = [...Map.groupBy(cells, (cell) => cell.domain)].map(([name, own]) => {
    const scores = own.map((cell) => cell.rs).filter(known);
    const mean = scores.length ? scores.reduce((sum, score) => sum + score) / scores.length : 101;
    return { name, category: own[0].category, mean };
  });
  const orders = {
    "By category": (a, b) => categories.indexOf(a.category) - categories.indexOf(b.category) || a.name.localeCompare(b.name),
    "Worst first": (a, b) => a.mean - b.mean,
  };
  const heading = (run) => [el("a", { href: href("model", run.model) }, run.model), el("br"), el("small", run.simulated && "simulated, ", `RS@${run.k}`)];
  const row = ({ name, category }) => [name, el("small", category), ...site.runs.map((run) => heatCell(run, name))];
  const holder = el("div.maps");
  holder.style.setProperty("--runs", site.runs.length);

  function draw(order) {
    choices.domainOrder = order;
    const rows = domains.toSorted(orders[order]).map(row);
    const header = ["domain", "category", ...site.runs.map(heading)];
    holder.replaceChildren(table(header, rows, [0, 1], { name: `Domains, ${order.toLowerCase()}`, style: "heat" }));
    for (const chip of chips) chip.ariaPressed = String(chip.textContent === order);
  }
  const chips = Object.keys(orders).map((order) => el("button.chip", { click: () => draw(order) }, order));
  draw(choices.domainOrder ?? "By category");

  const marks = [
    cells.some((cell) => cell.stand_ins) && "* No judge or tests ran, so the score is the share of records that are intact. ",
    cells.some((cell) => cell.missing) && "† Some relays are missing. ",
    cells.some(isInflated) && "‡ Some edits were copied or not made, so the score is too kind. ",
  ];
  return [
    el("div.title", el("div.chips", chips), el("ul.scale", site.bands.map((name, shade) => el(`li.shade-${shade}`, name.replace("-", "–"))))),
    holder,
    note(marks, site.band_notes.join(" ")),
  ];
}

function firstCritical(chains) {
  const hit = chains.filter((chain) => chain.critical);
  return hit.sort((a, b) => a.critical[0] - b.critical[0] || b.critical[1] - a.critical[1])[0];
}

function heatCell(run, domain) {
  const cell = run.cells.find((each) => each.domain === domain);
  if (!cell) return "";
  const worst = firstCritical(run.chains.filter((chain) => chain.domain === domain));
  const hint = worst && `First critical failure: ${worst.sample}, step ${worst.critical[0]}`;
  const marks = [cell.stand_ins && "*", cell.missing && "†", isInflated(cell) && "‡"];
  const show = [
    el("a.cell", { href: href("model", run.model, domain), title: `${runLabel(run)} on ${domain}` }, points(cell.rs), marks),
    worst && el("a.jump", { href: href("relay", worst.id, worst.critical[0]), title: hint, "aria-label": hint }, "↘"),
  ];
  return { show, text: points(cell.rs), value: cell.rs, tone: `shade-${cell.shade ?? "none"}` };
}
