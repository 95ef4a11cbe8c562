// One relay: its curve and its timeline.
"use strict";

async function relayPage(site, id, k, tab) {
  const run = site.runs.find((each) => each.chains.some((chain) => chain.id === id));
  if (!run) return null;
  const chain = run.chains.find((each) => each.id === id);
  const relay = await load(chain.id);
  const path = [
    [runLabel(run), href("model", run.model)],
    [chain.domain, href("model", run.model, chain.domain)],
  ];
  if (k !== undefined) {
    const content = await stepPage(run, chain, relay, Number(k), tab);
    return content && [crumbs(...path, [chain.sample, href("relay", id)]), content, credit(relay)];
  }
  const curve = relay.steps
    .filter((step) => step.score !== null)
    .map((step) => ({ k: step.k, rs: step.score, critical: step.critical, href: href("relay", id, step.k) }));
  const series = { ...seriesOf(site, run), curve };
  const [firstK, drop] = chain.critical ?? [];
  return [
    crumbs(...path),
    el(
      "div.title",
      el("div", el("h1", chain.sample), relay.name && el("p.lead", relay.name)),
      chain.critical && el("a.button.alarm", { href: href("relay", id, firstK) }, `First critical failure: step ${firstK}, −${points(drop)}`),
    ),
    simulatedNotice([run]),
    chain.shortcut && el("p.notice", el("strong", "Shortcut."), ` Step ${chain.shortcut} kept a whole copy of its input, so the scores after it prove little.`),
    explain("relay", "seed", "critical", relay.steps.some((step) => step.stand_in) && "fidelity"),
    chart([series], run.k, { name: `${chain.sample} ${run.model}`, height: 260, labelled: false }),
    section("Timeline", timeline(run, chain, relay), signature(run.signature)),
    credit(relay),
  ];
}

function credit(relay) {
  return relay.credit.length > 0 && note("Source and licence of the document: ", relay.credit.join(" · "));
}

function timeline(run, chain, relay) {
  const trips = [...new Set(relay.steps.map((step) => Math.ceil(step.k / 2)))];
  const rows = trips.map((trip) => {
    const [forward, backward] = [2 * trip - 1, 2 * trip].map((k) => relay.steps.find((step) => step.k === k));
    const link = (step) => (step ? [el("a", { href: href("relay", chain.id, step.k) }, `Step ${step.k}`), flags(step)] : "not run");
    return [
      words((forward ?? backward).edit),
      points(backward?.score),
      change(backward),
      link(forward),
      link(backward),
      backward && damageSummary(backward),
    ];
  });
  const header = ["edit", "score", "change", "forward", "backward", "records harmed so far"];
  return table(header, rows, [0, 3, 4, 5], { name: `${chain.sample} ${run.model} timeline`, about: { model: runLabel(run) } });
}

function change(step) {
  if (!step || step.drop === null) return "–";
  const size = points(Math.abs(step.drop));
  return el(step.critical ? "strong.bad" : "span", size === "0.0" ? size : (step.drop > 0 ? "−" : "+") + size);
}

function damageSummary(step) {
  const found = step.damage_counts.filter(([, number]) => number).map(([kind, number]) => `${number} ${kind}`);
  return found.join(", ") || (step.damage ? "none" : "–");
}

function flags(step) {
  return [
    step.critical && badge("critical", "bad"),
    step.status !== "ok" && badge(words(step.status), "warn"),
    step.shortcut && badge("shortcut", "warn"),
    step.edit_made === false && badge("edit not made", "warn"),
    step.lenient && badge("lenient"),
    step.stand_in && badge("scored by fidelity"),
  ];
}
