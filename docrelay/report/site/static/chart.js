// A plot that can be read with the keys or a finger, whose lines can be hidden, and that downloads.
"use strict";

const PRINTED_WIDTH = 700;

// `series` are those of plot(), each with an optional `href` for its name. `name` is that of the downloaded files.
function chart(series, lastStep, { name, height = 340, labelled = true }) {
  const state = (choices.chart ??= { hidden: [], cursor: lastStep });
  const size = { width: 900, height: Math.max(height, 70 + LABEL_HEIGHT * series.length) };
  const visible = () => series.filter((each) => !state.hidden.includes(each.name));
  let highlighted = null;
  let placeOf = null;

  function draw() {
    const cursor = state.cursor < lastStep && state.cursor;
    const { drawing, x } = plot(visible(), lastStep, { ...size, labelled, cursor, highlighted: visible().find((each) => each === highlighted) });
    placeOf = x;
    holder.replaceChildren(drawing);
    heading.textContent = `After step ${state.cursor}`;
    const values = visible().map((each) => `${each.name} ${points(pointAt(each, state.cursor)?.rs)}`);
    fill(holder, { "aria-valuenow": state.cursor, "aria-valuetext": `Step ${state.cursor}: ${values.join(", ")}` }, []);
    for (const entry of entries) entry.update(state);
  }

  function moveTo(k) {
    const cursor = Math.min(lastStep, Math.max(2, 2 * Math.round(k / 2)));
    if (cursor === state.cursor) return;
    state.cursor = cursor;
    draw();
  }
  const keydown = (event) => {
    const k = { ArrowLeft: state.cursor - 2, ArrowRight: state.cursor + 2, Home: 2, End: lastStep }[event.key];
    if (k === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(k);
  };
  const point = (event) => {
    const across = event.clientX - holder.getBoundingClientRect().left;
    if (!event.target.closest("a")) moveTo((lastStep * (across - placeOf(0))) / (placeOf(lastStep) - placeOf(0)));
  };
  const hide = (names) => {
    state.hidden = names;
    draw();
  };
  const highlight = (each) => {
    highlighted = each;
    draw();
  };

  const about = { role: "slider", "aria-label": "Score against the seed, by step", "aria-valuemin": 2, "aria-valuemax": lastStep };
  const holder = el("div.chart", { tabindex: 0, keydown, click: point, ...about });
  const heading = el("p.eyebrow");
  const entries = series.map((each) => {
    const toggle = (shown) => hide(shown ? state.hidden.filter((other) => other !== each.name) : [...state.hidden, each.name]);
    return legendEntry(each, series.length > 1 && toggle, highlight);
  });
  // It is drawn again at the width that it gets, so that its text keeps its size.
  holder.style.height = `${size.height}px`;
  holder.drawAt = (width = holder.clientWidth) => {
    size.width = width;
    draw();
  };
  new ResizeObserver((_, observer) => (holder.isConnected ? holder.drawAt() : observer.disconnect())).observe(holder);
  draw();

  const forExport = () => onWhite(plot(visible(), lastStep, { width: 900, height: size.height + 80 }).drawing);
  return el(
    "div.card",
    holder,
    el(
      "div.tools",
      el("small.hint", "Tap the chart, or use the arrow keys, to read another step."),
      series.length > 2 && [tool("Show all", () => hide([])), tool("Hide all", () => hide(series.map((each) => each.name)))],
      tool("Download SVG", () => downloadSvg(name, forExport())),
      tool("Download PNG", () => downloadPng(name, forExport())),
    ),
    heading,
    el("ul.legend", entries.map((entry) => entry.node)),
    folded("All values", () => chartValues(series, name), false, "chart values"),
  );
}

addEventListener("beforeprint", () => document.querySelectorAll(".chart").forEach((holder) => holder.drawAt(PRINTED_WIDTH)));
addEventListener("afterprint", () => document.querySelectorAll(".chart").forEach((holder) => holder.drawAt()));

const pointAt = (each, k) => each.curve.find((point) => point.k === k);

function onWhite(drawing) {
  drawing.prepend(svg("rect", { width: "100%", height: "100%", fill: "#fff" }));
  return fill(drawing, { color: "#333", "aria-hidden": "false" }, []);
}

function legendEntry(each, toggle, highlight) {
  const box = toggle && el("input", { type: "checkbox", "aria-label": `Show ${each.label}`, change: () => toggle(box.checked) });
  const values = el("span.reading");
  const [on, off] = [() => highlight(each), () => highlight(null)];
  const node = el(
    "li",
    { mouseenter: on, mouseleave: off, focusin: on, focusout: off },
    box,
    el(each.href ? "a" : "span", { href: each.href }, each.label),
    values,
  );
  node.style.setProperty("--series", each.colour);

  function update({ hidden, cursor }) {
    const point = pointAt(each, cursor) ?? {};
    const remarks = [
      known(point.low) && `${points(point.low)} to ${points(point.high)}`,
      known(point.no_shortcuts) && points(point.no_shortcuts) !== points(point.rs) && `${points(point.no_shortcuts)} without shortcuts`,
      known(point.rs_verified) && `${points(point.rs_verified)} verified`,
      point.missing && `${point.missing} missing`,
    ];
    if (box) box.checked = !hidden.includes(each.name);
    node.classList.toggle("off", hidden.includes(each.name));
    values.replaceChildren(el("strong", points(point.rs)), el("small", remarks.filter(Boolean).join(" · ")));
  }
  return { node, update };
}

function chartValues(series, name) {
  const steps = [...new Set(series.flatMap((each) => each.curve.map((point) => point.k)))].sort((a, b) => a - b);
  const rows = series.map((each) => [each.label, ...steps.map((k) => points(pointAt(each, k)?.rs))]);
  return table(["model", ...steps.map((k) => `step ${k}`)], rows, [0], { name });
}
