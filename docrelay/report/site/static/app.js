// Addresses: #/, #/tables/NAME, #/model/MODEL, #/model/MODEL/DOMAIN, #/relay/ID, #/relay/ID/STEP and .../STEP/TAB.
"use strict";

let site = null;
let shownParts = null;
let visits = 0;

function pageFor(site, [kind, ...rest]) {
  if (site.suites && (kind === "suites" || (!kind && !site.runs.length))) return suitesPage(site);
  if (kind === "suite") return suitePage(site, ...rest);
  if (!kind) return [overviewPage(site), site.suites && suiteLinks(site)];
  if (kind === "tables") return tablesPage(site, ...rest);
  if (kind === "model") return modelPage(site, ...rest);
  return kind === "relay" ? relayPage(site, ...rest) : null;
}

async function contentFor(parts) {
  const back = el("p", el("a", { href: href() }, "Back to the overview"));
  try {
    site ??= await load("index");
    document.querySelector("footer").textContent = `${site.title} · written by docrelay ${site.version}`;
    return (await pageFor(site, parts.map(decodeURIComponent))) ?? [el("h1", "Nothing at this address"), back];
  } catch (error) {
    return [el("h1", "This page cannot be shown"), el("p", error.message), el("p", tool("Try again", show)), back];
  }
}

async function show() {
  savePlace();
  shownEntry = null;
  const visit = ++visits;
  const [address, entry] = [location.hash, entryName()];
  const parts = address.split("?")[0].split("/").slice(1).filter(Boolean);
  const saved = savedPlace(entry);
  choices = saved?.choices ?? {};
  const content = await contentFor(parts);
  if (visit !== visits) return;

  const main = document.querySelector("main");
  const usedMenu = lastFocused?.closest?.("main nav:not(.crumbs)")?.className;
  const scrolled = scrollY;
  main.replaceChildren(el("div", content));
  document.title = titleOf(main);
  // Another step or tab of one relay stays where it is, and so does the focus in the menu that led there.
  const staysInRelay = shownParts?.length > 2 && parts.length > 2 && parts[0] === "relay" && shownParts[1] === parts[1];
  if (saved) restorePlace(saved);
  else if (main.querySelector(".target")) goToRow(main.querySelector(".target"));
  else {
    scrollTo(0, staysInRelay ? scrolled : 0);
    const current = usedMenu && main.querySelector(`nav.${usedMenu} [aria-current]`);
    if (shownParts) (current || main).focus({ preventScroll: true });
  }
  [shownEntry, shownParts] = [entry, parts];
  main.dataset.address = address;
}

// From the most particular to the most general, since a browser's tab shows only the start.
function titleOf(main) {
  const heading = main.querySelector("h1 > span:first-child") ?? main.querySelector("h1");
  const path = [...main.querySelectorAll(".crumbs a")].slice(1).reverse();
  const names = [heading, main.querySelector(".tabs [aria-current]"), ...path].map((node) => node?.textContent);
  return [...new Set([...names, site?.title, "docrelay"])].filter(Boolean).join(" · ");
}

addEventListener("hashchange", show);
show();
