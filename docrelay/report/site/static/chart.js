// Scores against steps.
"use strict";

const COLOURS = 8;
const colourOf = (site, run) => `series-${site.runs.indexOf(run) % COLOURS}`;
const fromSeed = (curve) => [{ k: 0, rs: 100, low: 100, high: 100 }, ...curve];
const chainCurve = (chain) => chain.curve.map(([k, rs]) => ({ k, rs }));
const trace = (pairs) => pairs.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

// Each of `series` has a name, a colour and a curve of {k, rs, low, high, href, critical}.
// It is drawn at the width it gets, so that its text keeps its size.
function chart(series, lastStep, height = 340) {
  const holder = el("div.chart");
  holder.style.height = `${height}px`;
  new ResizeObserver(([{ contentRect }], observer) => {
    if (!holder.isConnected) observer.disconnect();
    else holder.replaceChildren(plot(series, lastStep, contentRect.width, height));
  }).observe(holder);
  return holder;
}

function plot(series, lastStep, width, height) {
  const margin = { left: 48, right: 14, top: 12, bottom: 42 };
  const x = (k) => margin.left + (k / lastStep) * (width - margin.left - margin.right);
  const y = (score) => margin.top + (1 - score / 100) * (height - margin.top - margin.bottom);
  const stride = 2 * Math.ceil(lastStep / 2 / Math.max(2, Math.floor(width / 56)));
  const ticks = Array.from({ length: Math.floor(lastStep / stride) + 1 }, (_, place) => place * stride);
  const bands = series.map(({ colour, curve }) => {
    const known = fromSeed(curve).filter((point) => typeof point.low === "number");
    const outline = [...known.map((p) => [x(p.k), y(p.high)]), ...known.reverse().map((p) => [x(p.k), y(p.low)])];
    return svg("polygon", { class: `band ${colour}`, points: trace(outline) });
  });
  const lines = series.map(({ name, colour, curve, simulated }, place) =>
    svg(
      "g",
      { class: colour },
      svg("polyline", {
        class: simulated ? "line dashed" : "line",
        "stroke-dashoffset": 5 * place, // So that two equal curves both show.
        points: trace(fromSeed(curve).map((point) => [x(point.k), y(point.rs)])),
      }),
      curve.map((point) => {
        const range = typeof point.low === "number" ? ` (${points(point.low)} to ${points(point.high)})` : "";
        const dot = svg(
          "circle",
          { class: point.critical ? "dot critical" : "dot", cx: x(point.k), cy: y(point.rs), r: point.critical ? 6 : 3.5 },
          svg("title", {}, `${name}, step ${point.k}: ${points(point.rs)}${range}`),
        );
        return point.href ? svg("a", { href: point.href }, dot) : dot;
      }),
    ),
  );
  return svg(
    "svg",
    { width, height, role: "group", "aria-label": "Score against the seed, by step" },
    [0, 20, 40, 60, 80, 100].map((score) => [
      svg("line", { class: "grid", x1: x(0), x2: x(lastStep), y1: y(score), y2: y(score) }),
      svg("text", { x: x(0) - 8, y: y(score) + 4, "text-anchor": "end" }, String(score)),
    ]),
    ticks.map((k) => svg("text", { x: x(k), y: y(0) + 18, "text-anchor": "middle" }, String(k))),
    svg("text", { x: x(lastStep / 2), y: height - 4, "text-anchor": "middle" }, "Steps (two to a round trip)"),
    svg("text", { transform: `translate(11 ${y(50)}) rotate(-90)`, "text-anchor": "middle" }, "Score against the seed"),
    bands,
    lines,
  );
}

function sparkline(chain, lastStep, colour) {
  const pairs = fromSeed(chainCurve(chain)).map(({ k, rs }) => [2 + (116 * k) / lastStep, 26 - 0.24 * rs]);
  const area = [...pairs, [pairs.at(-1)[0], 26], [2, 26]];
  return svg(
    "svg",
    { class: `spark ${colour}`, width: 120, height: 28, "aria-hidden": "true" },
    svg("polygon", { class: "band", points: trace(area) }),
    svg("polyline", { class: "line", points: trace(pairs) }),
  );
}
