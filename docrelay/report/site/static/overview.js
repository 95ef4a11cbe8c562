// The first page: the curves, the ranking and the heat map.
"use strict";

const NOT_CHECKED = "The published harness does not check whether a model kept a copy of its input; docrelay rescore does.";

function overviewPage(site) {
  const chains = site.runs.flatMap((run) => run.chains);
  const series = site.runs.map((run) => ({ ...seriesOf(site, run), curve: run.curve, href: href("model", run.model) }));
  const distinct = (key) => new Set(chains.map((chain) => chain[key])).size;
  const anyKnown = (key) => site.runs.some((run) => known(run[key]));
  const sizes = [
    count(site.runs.length, "run"),
    count(distinct("domain"), "domain"),
    count(distinct("sample"), "environment"),
    count(site.steps, "step"),
  ];
  return [
    el("p.eyebrow", sizes.join(" · ")),
    el("h1", site.title),
    el("p.lead", "A model edits a document, then undoes the edit, again and again. These pages show how much of the document survives."),
    explain("RS@", "seed", "relay", "environment"),
    simulatedNotice(site.runs),
    section(
      "How documents degrade",
      chart(series, Math.max(...site.runs.map((run) => run.k)), { name: `${site.title} curves` }),
      explain(anyKnown("no_shortcuts") && "shortcut", anyKnown("rs_verified") && "verified", site.runs.some(hasStandIns) && "fidelity"),
      note(
        anyKnown("low") && "Bands and ranges are 95% intervals from a bootstrap over environments. ",
        anyKnown("low") && series.length > MOST_BANDS && `Bands are drawn for up to ${MOST_BANDS} lines, or for the one whose name has the focus. `,
        site.runs.some((run) => run.signature !== site.runs[0].signature) &&
          "These runs differ in dataset, scorer, protocol or random seed, so their curves are not like for like.",
      ),
    ),
    site.rankings.map((found) => reportTable(found, site.runs)),
    explain("signature"),
    anyKnown("no_shortcuts") && note(site.shortcut_limits),
    site.runs.some(isUnchecked) && note(NOT_CHECKED),
    section(
      "By domain",
      explain("critical"),
      el("p.note.screen-only", "Choose a cell for its relays, or its arrow for the first critical failure."),
      heatMap(site),
    ),
  ];
}

const seriesOf = (site, run) => ({ name: run.model, label: runLabel(run), colour: colourOf(site, run), simulated: run.simulated });
const hasStandIns = (run) => run.cells.some((cell) => cell.stand_ins);
const isUnchecked = (run) => known(run.rs) && !known(run.no_shortcuts);

function simulatedNotice(runs) {
  const names = runs.filter((run) => run.simulated).map((run) => run.model);
  const text = ` ${names.join(", ")}: no model made these edits, so the scores say nothing about one.`;
  return names.length > 0 && el("p.notice", el("strong", "Simulated."), text);
}
