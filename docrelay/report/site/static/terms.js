// The project's own words. A shared link can open any page first, so each page explains those that it uses.
"use strict";

const TERMS = {
  seed: ["The ", "seed", " is the original document, before any edit."],
  relay: ["A ", "relay", " is one document passed through a chain of edits, each made and then undone."],
  "RS@": ["", "RS@k", " is how much of the original is left after k steps, from 0 to 100."],
  environment: ["An ", "environment", " is one document with the edits written for it."],
  critical: ["A ", "critical failure", " is a loss of 10 points or more in one round trip, which is an edit and its undoing."],
  fidelity: ["", "Fidelity", " is the share of records (rows, cues, moves and so on) that are exactly as they were; invented ones count against it."],
  precision: ["", "Precision", " is the share of the result's records that are intact, and recall is the share of the original's."],
  shortcut: ["An edit that keeps a whole copy of its input is a shortcut. ", "No shortcuts", " is the score with a relay counted as 0 from then on."],
  verified: ["", "Verified", " is the score if a relay counts as 0 once an edit gets less than half of the way to its known right result."],
  distractor: ["A ", "distractor", " is an unrelated file that is shown with the document and should be left alone."],
  signature: ["The ", "signature", " names the dataset, scorer, protocol and random seed. Runs that share one can be compared."],
};

function explain(...names) {
  const sentence = ([opening, term, rest]) => el("li", opening, el("dfn", term), rest);
  const sentences = names.filter(Boolean).map((name) => sentence(TERMS[name]));
  return sentences.length > 0 && el("ul.terms", sentences);
}

const termsIn = (texts) => Object.keys(TERMS).filter((name) => texts.join(" ").toLowerCase().includes(name.toLowerCase()));
