// Every table of the site. It sorts, keeps its header and row names in view, and downloads as CSV.
"use strict";

const TABLE_ROWS_AT_ONCE = 2000;
const textOrder = new Intl.Collator("en", { numeric: true });

// A cell is whatever el() takes as a child, or {show, value, text, tone}: what is shown, what it sorts by, its text in
// CSV, and a class. Columns outside `textColumns` are figures. One with nothing in it but dashes is left out.
// Options: `name` for the CSV file, `rowName` for the column that stays in view, `style` for a class, and `about` for
// columns that only the CSV has, such as {signature}, each with one text for all rows.
function table(header, rows, textColumns, { name = "table", rowName = textColumns[0] ?? 0, style = "data", about = {} } = {}) {
  const cells = rows.map((row) => row.map((cell, place) => tableCell(cell, textColumns.includes(place))));
  const columns = [...header.keys()].filter((place) => !cells.length || cells.some((row) => !row[place].blank));
  const kind = (place) => `${textColumns.includes(place) ? "text" : "number"}${place === rowName ? ".name" : ""}`;
  const state = (choices[`table ${name} ${header.map(textOf)}`] ??= { column: null, direction: 1, whole: false });

  const sortBy = (place) => {
    state.direction = state.column === place ? -state.direction : 1;
    state.column = place;
    draw();
  };
  // A heading that is more than text may hold a link, so its button stands beside it.
  const headings = columns.map((place) => {
    const isText = typeof header[place] === "string";
    const button = el("button.sort", { click: () => sortBy(place), title: `Sort by ${textOf(header[place])}` }, isText && header[place]);
    return el(`th.${kind(place)}`, { scope: "col" }, !isText && header[place], button);
  });
  const drawCell = ({ show, tone }, place) => {
    const classes = tone ? `${kind(place)}.${tone}` : kind(place);
    return place === rowName ? el(`th.${classes}`, { scope: "row" }, show) : el(`td.${classes}`, show);
  };
  const body = el("tbody");
  const rest = el("div");
  const showAll = () => {
    state.whole = true;
    draw();
  };

  function draw() {
    const order = sortedRows(cells, state);
    const shown = state.whole ? order : order.slice(0, TABLE_ROWS_AT_ONCE);
    body.replaceChildren();
    fill(body, {}, shown.map((number) => el("tr", columns.map((place) => drawCell(cells[number][place], place)))));
    rest.replaceChildren();
    if (shown.length < order.length) rest.append(el("button.fold.more", { click: showAll }, `Show all ${count(order.length, "row")}`));
    const sorted = state.direction > 0 ? "ascending" : "descending";
    headings.forEach((heading, n) => (heading.ariaSort = columns[n] === state.column ? sorted : null));
  }

  function save() {
    const written = columns.filter((place) => cells.some((row) => row[place].text));
    const lines = sortedRows(cells, state).map((number) => [...written.map((place) => cells[number][place].text), ...Object.values(about)]);
    downloadCsv(name, [[...written.map((place) => textOf(header[place])), ...Object.keys(about)], ...lines]);
  }

  draw();
  const grid = el(`table.${style}`, el("thead", el("tr", headings)), body);
  grid.style.setProperty("--columns", columns.length);
  const frame = el("div.scroll", { tabindex: 0, role: "region", "aria-label": name }, grid);
  return el("div.table", frame, rest, el("div.tools", tool("Download CSV", save)));
}

function textOf(content) {
  const parts = [content].flat(Infinity).filter(Boolean);
  return parts.map((part) => String(part instanceof Node ? part.textContent : part).trim()).join(" ");
}

function tableCell(given, isText) {
  const cell = given?.constructor === Object ? given : { show: given };
  const written = cell.text ?? textOf(cell.show);
  const text = ["-", "–"].includes(written) ? "" : written;
  const figure = Number.parseFloat(text.replace("−", "-").replace(/[,$]/g, ""));
  const fromText = isText ? text || null : Number.isNaN(figure) ? null : figure;
  const value = cell.value === undefined ? fromText : cell.value;
  return { ...cell, text, value, blank: !text && !(cell.show instanceof SVGElement) };
}

// The rows' numbers in order. Unknown values come last either way.
function sortedRows(cells, { column, direction }) {
  const numbers = [...cells.keys()];
  if (column === null) return numbers;
  return numbers.sort((one, other) => {
    const [a, b] = [cells[one][column].value, cells[other][column].value];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : textOrder.compare(a, b));
  });
}
