// The picture tab of a step.
"use strict";

async function pictureTab({ relay, step, chain }) {
  const view = await unpackPicture((await load(relay.pictures[step.k])).packed);
  const counts = step.damage_counts.filter(([, number]) => number).map(([kind, number]) => `${number.toLocaleString("en")} ${kind}`);
  const list = el("a", { href: href("relay", chain.id, step.k, "changes") }, "See the list and the diff");
  return el(
    "section",
    step.k % 2 === 1 && note("This step was asked to change the document, so nothing is marked as damage."),
    step.damage && el("p", counts.length ? [`Records: ${counts.join(", ")}. `, list, "."] : "No damage: every record of the seed is intact."),
    step.k % 2 === 0 && step.error && note("The picture shows what the files hold, whatever the error cost in the score."),
    pictureView(view, ["The seed", `After step ${step.k}`]),
  );
}
