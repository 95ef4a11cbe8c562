// Scores against steps, as SVG. It is styled by attributes, so that a downloaded copy looks the same.
"use strict";

// The first eight can be told apart without telling red from green. Every line is also labelled.
const COLOURS = ["#2a78c2", "#d9661f", "#15997a", "#b45fa6", "#b8920a", "#3fa3cf", "#8b6f5a", "#7a828e", "#d1344f", "#6a55d6", "#5f9e1c", "#e377a6"];
const MOST_BANDS = 4;
const LABEL_HEIGHT = 14;
const LABEL_LETTER = 6.6;

function colourOf(site, run) {
  const place = site.runs.indexOf(run);
  return COLOURS[place] ?? `hsl(${Math.round(place * 137.5) % 360} 60% ${place % 2 ? 38 : 52}%)`;
}

const fromSeed = (curve) => [{ k: 0, rs: 100, low: 100, high: 100 }, ...curve];
const trace = (pairs) => pairs.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

// Each of `series` has a name, a label, a colour and a curve of {k, rs, low, high, href, critical}.
// Gives the `drawing`, and `x`, which places a step in it.
function plot(series, lastStep, { width, height, cursor = null, highlighted = null, labelled = true }) {
  const labels = series.map((each) => (width < 700 ? middleCut(each.name, Math.floor(width / 20)) : middleCut(each.label, 44)));
  const room = labelled ? 22 + LABEL_LETTER * Math.max(0, ...labels.map((label) => label.length)) : 14;
  const margin = { left: 44, right: room, top: 12, bottom: 42 };
  const x = (k) => margin.left + (k / lastStep) * (width - margin.left - margin.right);
  const y = (score) => margin.top + (1 - score / 100) * (height - margin.top - margin.bottom);
  const stride = 2 * Math.ceil(lastStep / 2 / Math.max(2, Math.floor((x(lastStep) - x(0)) / 40)));
  const ticks = Array.from({ length: Math.floor(lastStep / stride) + 1 }, (_, place) => place * stride);
  const text = (attributes, content) => svg("text", { fill: "currentColor", "text-anchor": "middle", ...attributes }, content);
  const rule = (x1, y1, x2, y2, opacity) => svg("line", { x1, y1, x2, y2, stroke: "currentColor", opacity });

  const band = ({ colour, curve }) => {
    const spread = fromSeed(curve).filter((point) => known(point.low));
    const outline = [...spread.map((p) => [x(p.k), y(p.high)]), ...spread.reverse().map((p) => [x(p.k), y(p.low)])];
    return svg("polygon", { class: "band", fill: colour, opacity: 0.15, points: trace(outline) });
  };
  const ends = series.map(({ curve }) => fromSeed(curve).at(-1));
  const labelHeights = spreadOut(ends.map((end) => y(end.rs)), y(0));
  const label = (place) => {
    const leader = [[x(ends[place].k) + 5, y(ends[place].rs)], [x(lastStep) + 17, labelHeights[place]]];
    return [
      svg("polyline", { points: trace(leader), fill: "none", stroke: "currentColor", "stroke-width": 0.7 }),
      text({ class: "label", x: x(lastStep) + 20, y: labelHeights[place] + 4, "text-anchor": "start" }, labels[place]),
    ];
  };
  const dot = (point) => {
    const size = point.critical ? { r: 6, fill: "#d1344f" } : { r: series.length > MOST_BANDS ? 2.2 : 3.5, fill: "currentColor" };
    const circle = svg("circle", { class: "dot", cx: x(point.k), cy: y(point.rs), ...size });
    return point.href ? svg("a", { href: point.href, tabindex: -1 }, circle) : circle;
  };
  const line = (each, place) =>
    svg(
      "g",
      { color: each.colour, opacity: highlighted && highlighted !== each ? 0.2 : null },
      svg("polyline", {
        class: "line",
        points: trace(fromSeed(each.curve).map((point) => [x(point.k), y(point.rs)])),
        fill: "none",
        stroke: "currentColor",
        "stroke-width": 2,
        "stroke-dasharray": each.simulated && "6 5",
        "stroke-dashoffset": 5 * place, // So that two equal curves both show.
      }),
      each.curve.map(dot),
      labelled && label(place),
    );

  const drawing = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12, "font-family": "Arial, sans-serif", "aria-hidden": "true" },
    [0, 20, 40, 60, 80, 100].map((score) => [
      rule(x(0), y(score), x(lastStep), y(score), 0.18),
      text({ x: x(0) - 7, y: y(score) + 4, "text-anchor": "end" }, String(score)),
    ]),
    ticks.map((k) => text({ x: x(k), y: y(0) + 18 }, String(k))),
    text({ x: x(lastStep / 2), y: height - 4 }, "Steps (two to a round trip)"),
    text({ transform: `translate(11 ${y(50)}) rotate(-90)` }, "Score against the seed"),
    cursor && rule(x(cursor), y(100), x(cursor), y(0), 0.5),
    series.filter((each) => series.length <= MOST_BANDS || each === highlighted).map(band),
    series.map(line),
  );
  return { drawing, x };
}

// Names of one family differ at their ends.
function middleCut(name, most) {
  const half = Math.floor((most - 1) / 2);
  return name.length <= most ? name : `${name.slice(0, half)}…${name.slice(-half)}`;
}

// Heights for labels, as near to the wanted ones as they can be without touching, and none below `lowest`.
function spreadOut(wanted, lowest) {
  const order = [...wanted.keys()].sort((a, b) => wanted[a] - wanted[b]);
  const heights = [...wanted];
  order.forEach((place, n) => (heights[place] = Math.max(heights[place], n ? heights[order[n - 1]] + LABEL_HEIGHT : 0)));
  order.reverse().forEach((place, n) => (heights[place] = Math.min(heights[place], n ? heights[order[n - 1]] - LABEL_HEIGHT : lowest)));
  return heights;
}

function sparkline(chain, lastStep, colour) {
  const pairs = [[0, 100], ...chain.curve].map(([k, rs]) => [2 + (116 * k) / lastStep, 26 - 0.24 * rs]);
  const area = [...pairs, [pairs.at(-1)[0], 26], [2, 26]];
  return svg(
    "svg",
    { class: "spark", width: 120, height: 28, viewBox: "0 0 120 28", "aria-hidden": "true" },
    svg("polygon", { fill: colour, opacity: 0.15, points: trace(area) }),
    svg("polyline", { fill: "none", stroke: colour, "stroke-width": 1.5, points: trace(pairs) }),
  );
}
