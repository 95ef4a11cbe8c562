// Data comes in pieces, each a script that calls receive(): a page opened from disk cannot fetch.
"use strict";

const PIECES_KEPT = 12;
const pieces = new Map();
const arrivals = new Map();

function receive(name, content) {
  arrivals.get(name)?.(content);
  arrivals.delete(name);
}

function load(name) {
  if (!pieces.has(name)) {
    if (pieces.size >= PIECES_KEPT) pieces.delete(pieces.keys().next().value);
    pieces.set(
      name,
      new Promise((resolve, reject) => {
        const finish = () => {
          script.remove();
          if (!arrivals.delete(name)) return;
          pieces.delete(name); // So that the next visit tries again.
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

// Files as diffView takes them: the lines of each, by name.
const filesOf = (relay, files) => new Map(files.map(({ name, text }) => [name, linesOf(relay, text)]));
