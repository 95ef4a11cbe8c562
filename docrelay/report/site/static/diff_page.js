// The page of `docrelay diff --format html`. Its data stands in the page itself.
"use strict";

async function showComparison({ titles, reading, figures: found, notes, damage, pictures, lines, before, after, pairs }) {
  const view = diffView({ before: filesOf({ lines }, before), after: filesOf({ lines }, after), pairs, titles });
  const drawn = [];
  for (const { name, packed } of pictures) drawn.push(section(name, pictureView(await unpackPicture(packed), titles)));
  const main = document.querySelector("main");
  main.replaceChildren();
  fill(main, {}, [
    el("h1", titles.join(" → ")),
    figures(found),
    note(`${reading}. Fidelity is the share of records that are intact, with invented ones counted against it.`),
    notes.map((text) => el("p.notice", text)),
    drawn,
    section("Damage", damage.length ? damageList(damage, view) : el("p", "None: every record of the seed is intact.")),
    pairs.length && section("Line by line", view.node),
  ]);
}

showComparison(JSON.parse(document.getElementById("comparison").textContent));
