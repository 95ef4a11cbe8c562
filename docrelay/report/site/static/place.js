// Where the reader was on each page of the tab's history: the scroll position, the focus and their choices.
"use strict";

const SCROLLERS = "main .scroll, main .damage, main pre";
const places = new Map();
let shownEntry = null;
let lastFocused = null;

// The name of the history's current entry, which a reload keeps.
function entryName() {
  if (!history.state?.entry) history.replaceState({ entry: `${Date.now()} ${Math.random()}` }, "");
  return history.state.entry;
}

function pathTo(node) {
  const path = [];
  for (; node?.parentElement && node.tagName !== "MAIN"; node = node.parentElement) {
    path.unshift([...node.parentElement.children].indexOf(node));
  }
  return node?.tagName === "MAIN" ? path : [];
}

function savePlace() {
  if (shownEntry === null) return;
  const inner = [...document.querySelectorAll(SCROLLERS)].map((node) => [node.scrollLeft, node.scrollTop]);
  const place = JSON.stringify({ scrolled: scrollY, inner, focus: pathTo(lastFocused), choices });
  places.set(shownEntry, place);
  try {
    sessionStorage.setItem(shownEntry, place);
  } catch {
    // A browser may refuse storage to a page on disk. Back still works.
  }
}

function savedPlace(entry) {
  try {
    return JSON.parse(places.get(entry) ?? sessionStorage.getItem(entry));
  } catch {
    return null;
  }
}

function restorePlace({ scrolled, inner, focus }) {
  document.querySelectorAll(SCROLLERS).forEach((node, place) => node.scrollTo(...(inner[place] ?? [0, 0])));
  scrollTo(0, scrolled);
  const main = document.querySelector("main");
  const focused = focus.reduce((node, place) => node?.children[place], main);
  (focused ?? main).focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("focusin", (event) => (lastFocused = event.target));
addEventListener("pagehide", savePlace);
// A link to a line of the diff makes an entry of its own without building the page again.
addEventListener("jump", ({ detail: address }) => {
  if (address === location.hash) return;
  savePlace();
  history.pushState(null, "", address);
  shownEntry = entryName();
});
