// Addresses: #/, #/tables/NAME, #/model/MODEL, #/model/MODEL/DOMAIN, #/relay/ID, #/relay/ID/STEP and .../STEP/TAB.
"use strict";

const index = load("index");
let shownPlace = null;

function pageFor(site, [kind, ...rest]) {
  if (site.suites && (kind === "suites" || (!kind && !site.runs.length))) return suitesPage(site);
  if (kind === "suite") return suitePage(site, ...rest);
  if (!kind) return [overviewPage(site), site.suites && suiteLinks(site)];
  if (kind === "tables") return tablesPage(...rest);
  if (kind === "model") return modelPage(site, ...rest);
  return kind === "relay" ? relayPage(site, ...rest) : null;
}

async function show() {
  const address = location.hash;
  const parts = address.split("/").slice(1).filter(Boolean);
  const main = document.querySelector("main");
  const back = el("p", el("a", { href: href() }, "Back to the overview"));
  let content;
  try {
    const site = await index;
    document.querySelector("footer").textContent = `${site.title} · written by docrelay ${site.version}`;
    content = await pageFor(site, parts.map(decodeURIComponent));
    content ??= [el("h1", "Nothing at this address"), back];
  } catch (error) {
    content = [el("h1", "This page cannot be shown"), el("p", error.message), back];
  }
  if (address !== location.hash) return;
  main.replaceChildren(el("div", content));
  main.dataset.address = address;
  document.title = `${main.querySelector("h1").textContent} · docrelay`;
  // Another tab of the same step keeps its place on the page, and so does going back.
  const place = parts.slice(0, 3).join("/");
  if (history.state) scrollTo(0, history.state.scrolled);
  else if (place !== shownPlace) scrollTo(0, 0);
  if (shownPlace !== null) main.focus({ preventScroll: true });
  shownPlace = place;
}

history.scrollRestoration = "manual";
addEventListener("click", (event) => event.target.closest("a") && history.replaceState({ scrolled: scrollY }, ""));
addEventListener("hashchange", show);
show();
