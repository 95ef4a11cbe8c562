// Building blocks of every page. Strings become text nodes here, and nothing anywhere is parsed as HTML.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.appendChild(child);
    else if (child) node.appendChild(document.createTextNode("")).textContent = child;
  }
  return node;
}

// el("p.note", {title: "optional"}, ...children). Children that are empty, false, null or 0 are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const href = (...parts) => "#/" + parts.map((part) => encodeURIComponent(String(part).toWellFormed())).join("/");
const known = (value) => value !== null && value !== undefined;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);
const note = (...children) => el("p.note", children);
const section = (title, ...children) => el("section", el("h2", title), children);
const signature = (line) => el("p.signature", line.split(/(?<=\|)/).map((part) => [part, el("wbr")]));
const runLabel = (run) => run.model + (run.simulated ? " (simulated)" : "");

// The rule of docrelay/core/rounding.py: nine decimals take off the noise of sums, and then a half goes up.
function rounded(value, places) {
  const unit = 10 ** (9 - places);
  const units = Math.floor((Math.round(Math.abs(value) * 1e9) + unit / 2) / unit);
  return ((Math.sign(value) * units) / 10 ** places).toFixed(places);
}

const points = (value) => (known(value) ? rounded(value, 1) : "–");

// What the reader has sorted, opened or hidden on this page, by any name. Back and reload bring it back.
let choices = {};

function crumbs(...links) {
  const all = [["Overview", href()], ...links];
  return el("nav.crumbs", { "aria-label": "Path" }, all.map(([text, to]) => el("a", { href: to }, text)));
}

function figures(pairs) {
  return el("dl.figures", pairs.filter(Boolean).map(([name, value]) => el("div", el("dt", name), el("dd", value))));
}

// A block that is built when first opened. With a `name`, it stays as the reader left it.
function folded(title, build, open = false, name = null) {
  const details = el("details", el("summary", title));
  const show = () => details.open && details.children.length === 1 && fill(details, {}, [build()]);
  details.addEventListener("toggle", () => {
    if (name) choices[name] = details.open;
    show();
  });
  details.open = choices[name] ?? open;
  show();
  return details;
}

// Long lists end in a button.more, and paper has no buttons.
addEventListener("beforeprint", () => {
  while (document.querySelector("button.more")) document.querySelector("button.more").click();
});
