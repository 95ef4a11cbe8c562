// Data comes in pieces, each a script that calls receive(): a page opened from disk cannot fetch.
"use strict";

const PIECES_KEPT = 12;
const pieces = new Map();
const arrivals = new Map();

function receive(name, content) {
  arrivals.get(name)?.(content);
}

function load(name) {
  if (!pieces.has(name)) {
    if (pieces.size >= PIECES_KEPT) pieces.delete(pieces.keys().next().value);
    pieces.set(
      name,
      new Promise((resolve, reject) => {
        // By the time a sound piece has loaded, the promise is settled and this only tidies up.
        const finish = () => {
          script.remove();
          arrivals.delete(name);
          reject(new Error(`data/${name}.js could not be read. Copy the whole folder, or run docrelay view again.`));
        };
        const script = el("script", { src: `data/${name}.js`, load: finish, error: finish });
        arrivals.set(name, resolve);
        document.head.append(script);
      }),
    );
  }
  return pieces.get(name);
}

// A text is runs of a relay's lines: first number, length, first number, length, ...
function linesOf(relay, runs) {
  const stretches = [];
  for (let place = 0; place < runs.length; place += 2) {
    stretches.push(relay.lines.slice(runs[place], runs[place] + runs[place + 1]));
  }
  return stretches.flat();
}
