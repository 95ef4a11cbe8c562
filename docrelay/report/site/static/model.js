// One run, or one run in one domain: its figures and its relays.
"use strict";

function modelPage(site, model, domain) {
  const run = site.runs.find((each) => each.model.toWellFormed() === model);
  const cell = domain === undefined ? run : run?.cells.find((each) => each.domain.toWellFormed() === domain);
  if (!cell) return null;
  const isWhole = cell === run;
  const chains = run.chains.filter((chain) => isWhole || chain.domain === cell.domain);
  const tally = (key) => chains.filter((chain) => chain[key]).length;
  // A verdict that rests on copying is no good news.
  const verdict = cell.verdict && !(cell.verdict === "ready" && isInflated(cell)) && badge(cell.verdict, cell.verdict === "ready" ? "good" : "bad");
  const checked = (name, score) => known(score) && [name, el(score < cell.rs - 0.05 ? "span.bad" : "span", points(score))];
  return [
    isWhole ? crumbs() : crumbs([runLabel(run), href("model", run.model)]),
    el("h1", isWhole ? runLabel(run) : cell.domain),
    simulatedNotice([run]),
    figures([
      [`RS@${run.k}`, [points(cell.rs), verdict]],
      known(cell.low) && ["95% interval", `${points(cell.low)} to ${points(cell.high)}`],
      checked("No shortcuts", cell.no_shortcuts),
      checked("Verified", cell.rs_verified),
      known(cell.fidelity) && ["Fidelity", points(cell.fidelity)],
      ["Relays", String(chains.length)],
      ["With a critical failure", String(tally("critical"))],
      cell.missing && ["Missing", String(cell.missing)],
      cell.stand_ins && ["Scored by fidelity", String(cell.stand_ins)],
    ]),
    tally("shortcut") && el("p.notice", el("strong", "Shortcuts."), ` In ${tally("shortcut")} of ${count(chains.length, "relay")}, an edit kept a whole copy of its input, so RS@${run.k} is too kind.`),
    explain(
      "RS@",
      "relay",
      "environment",
      "critical",
      known(cell.no_shortcuts) && "shortcut",
      known(cell.rs_verified) && "verified",
      (known(cell.fidelity) || hasStandIns(run)) && "fidelity",
    ),
    isUnchecked(run) && note(NOT_CHECKED),
    isWhole && run.caveats.map((text) => note(text)),
    section("Relays, worst first", relayTable(site, run, chains, isWhole ? run.model : `${run.model} ${cell.domain}`), signature(run.signature)),
  ];
}

function relayTable(site, run, chains, name) {
  const last = (chain) => chain.curve.at(-1) ?? [run.k, null];
  const stepLink = (chain, k, text = `Step ${k}`) => ({ show: k && el("a.bad", { href: href("relay", chain.id, k) }, text), value: k });
  const row = (chain) => {
    const [k, score] = last(chain);
    const [criticalStep, drop, edit] = chain.critical ?? [];
    return [
      [el("a", { href: href("relay", chain.id) }, chain.sample), chain.trial && el("small", ` ${words(chain.trial)}`)],
      el("a", { href: href("model", run.model, chain.domain) }, chain.domain),
      [points(score), k < run.k && el("small", ` at step ${k}`)],
      stepLink(chain, chain.shortcut),
      stepLink(chain, chain.unmade),
      chain.critical ? stepLink(chain, criticalStep, `Step ${criticalStep}, −${points(drop)}`) : { show: "none", value: null },
      edit && words(edit),
      { show: sparkline(chain, run.k, colourOf(site, run)), value: score },
    ];
  };
  const header = ["environment", "domain", "last score", "first shortcut", "first edit not made", "first critical failure", "its edit", "course"];
  const worstFirst = chains.toSorted((a, b) => (last(a)[1] ?? 101) - (last(b)[1] ?? 101));
  return table(header, worstFirst.map(row), [0, 1, 3, 4, 5, 6, 7], { name, about: { model: runLabel(run), signature: run.signature } });
}
