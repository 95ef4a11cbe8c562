// The tables of docrelay report, and their pages.
"use strict";

const runLink = (run) => el("a", { href: href("model", run.model) }, runLabel(run));

// `found` is what report_tables.shown_table gives. The names of `runs` become links.
function reportTable(found, runs = []) {
  return el("section", { id: `table-${found.name}` }, el("h2", found.title), reportTableBody(found, runs));
}

function reportTableBody(found, runs) {
  const [modelColumn, domainColumn] = ["model", "domain"].map((name) => found.header.indexOf(name));
  const byLabel = new Map(runs.map((run) => [runLabel(run), run]));
  const rows = found.rows.map((row) => {
    const run = byLabel.get(row[modelColumn]);
    const linked = (text, place) => {
      if (place === modelColumn) return runLink(run);
      return place === domainColumn ? el("a", { href: href("model", run.model, text) }, text) : text;
    };
    return run ? row.map(linked) : row;
  });
  const about = found.signatures.length ? { signature: found.signatures.join("; ") } : {};
  return [
    rows.length > 0 && table(found.header, rows, found.text_columns, { name: found.title, about, rowName: namingColumn(found) }),
    found.notes.map((text) => note(text)),
    found.signatures.map(signature),
  ];
}

// Of the columns that name a row, the one that tells most rows apart.
function namingColumn({ header, rows, text_columns }) {
  const names = ["model", "category", "domain", "environment", "edit", "operation", "error"];
  const variety = (place) => new Set(rows.map((row) => row[place])).size;
  return text_columns.filter((place) => names.includes(header[place])).sort((a, b) => variety(b) - variety(a))[0];
}

async function tablesPage(site, name) {
  const { tables } = await load("tables");
  const [filled, empty] = [true, false].map((hasRows) => tables.filter((found) => found.rows.length > 0 === hasRows));
  const chosen = name === undefined ? (filled[0] ?? tables[0]) : tables.find((found) => found.name === name);
  if (!chosen) return null;
  const link = (found) => el("a", { href: href("tables", found.name), "aria-current": found === chosen && "page" }, found.title);
  const lacking = empty.map((found) => note(el("strong", `${found.title}. `), found.notes.join(" ")));
  const isOfRelays = !chosen.suite;
  return [
    el("p.eyebrow", "Tables"),
    el("h1", chosen.title),
    isOfRelays && simulatedNotice(site.runs),
    el(
      "div.split",
      el("nav.list", { "aria-label": "Tables" }, filled.map(link)),
      el(
        "section",
        { id: `table-${chosen.name}` },
        isOfRelays && explain(...termsIn([chosen.title, ...chosen.header, ...chosen.notes.filter((text) => !text.startsWith("Not known here"))])),
        reportTableBody(chosen, isOfRelays ? site.runs : []),
        explain("signature"),
        empty.length > 0 && el("div.lacking", el("p.eyebrow", "Tables that these runs cannot fill"), lacking),
      ),
    ),
  ];
}
