// The pictures of two documents side by side. It needs dom.js, and nothing of a relay.
// Each is shown as an image, in which a browser runs no script, follows no link and fetches nothing.
"use strict";

const MOST_ROWS_UNFOLDED = 3;
// A picture is shrunk to its column. One that is too wide for that stays legible, and scrolls.
const WIDEST_FITTED = 1200;
const [LEAST_ZOOM, ZOOM_OF_A_WIDE_ONE] = [0.45, 0.8];

// `packed` is from docrelay/grading/pictures.py.
function unpackPicture(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const imageSource = (source) => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(source.toWellFormed())}`;

// `titles` name the two sides.
function pictureView({ sides, rows, unmarked, legend }, titles) {
  const state = (choices.picture ??= { marks: true, large: false });
  const isMarked = (row) => row.some((panel) => !panel || panel.marks);
  const bothDrawn = sides.every((side) => !side.reason);
  const folds = legend && bothDrawn && rows.length > MOST_ROWS_UNFOLDED && rows.some(isMarked);
  const [shown, rest] = folds ? [rows.filter(isMarked), rows.filter((row) => !isMarked(row))] : [rows, []];
  const body = el("div");

  function draw() {
    const rowsOf = (some) => some.map((row) => pictureRow(row, sides, titles, state));
    const heading = (side, place) => el("div", el("strong", titles[place]), side.reason && el("p.notice", `No picture: ${side.reason}.`));
    body.replaceChildren();
    body.className = state.large ? "pictures large" : "pictures";
    fill(body, {}, [
      el("div.pair.headings", sides.map(heading)),
      rowsOf(shown),
      rest.length && folded(`${rest.length.toLocaleString("en")} more with no marks`, () => rowsOf(rest), false, "unmarked pictures"),
    ]);
  }

  const toggle = (name, text) => {
    const change = (event) => {
      state[name] = event.target.checked;
      draw();
    };
    return el("label", el("input", { type: "checkbox", checked: state[name] && "", change }), " ", text);
  };
  const keys = Object.entries(legend ?? {}).map(([kind, source]) => el("span", el("img", { src: imageSource(source), alt: "" }), kind));
  const hasMarks = rows.flat().some((panel) => panel?.marks);
  const elsewhere = unmarked.map(([list, number]) => `${list} (${number.toLocaleString("en")})`).join(", ");
  draw();
  return [
    rows.length && el("div.picture-key", hasMarks && keys, el("span.switches", hasMarks && toggle("marks", "Marks"), toggle("large", "Full size"))),
    rows.length && elsewhere && el("p.notice", el("strong", "Damage that the picture does not show: "), elsewhere, "."),
    body,
    [...new Set(sides.flatMap((side) => side.notes))].map((text) => note(text)),
  ];
}

function pictureRow(row, sides, titles, state) {
  const firstMark = row.find((panel) => panel?.marks)?.first_mark ?? 0;
  const figure = (panel, place) => {
    if (!panel) return el("figure", !sides[place].reason && el("div.absent", sides[place].is_excerpt ? "Not there, or not drawn." : "Not there."));
    const marks = Object.entries(panel.counts).map(([kind, number]) => `${number.toLocaleString("en")} ${kind}`).join(", ");
    const image = el("img", {
      src: imageSource(`${panel.body}${state.marks ? panel.marks : ""}</svg>`),
      load: () => image.parentNode.scrollTo((firstMark * image.width) / panel.width - image.parentNode.clientWidth / 2, 0),
      width: panel.width,
      height: panel.height,
      alt: [titles[place], panel.title, marks && `marked: ${marks}`].filter(Boolean).join(", "),
    });
    image.style.minWidth = `${Math.round(panel.width * (panel.width > WIDEST_FITTED ? ZOOM_OF_A_WIDE_ONE : LEAST_ZOOM))}px`;
    return el("figure", el("figcaption", state.large && `${titles[place]} `, panel.title, " ", el("small", marks)), el("div.frame", { tabindex: 0 }, image));
  };
  const pair = el("div.pair", row.map(figure));
  // Wide pictures scroll together.
  const frames = [...pair.querySelectorAll(".frame")];
  for (const frame of frames) {
    const other = frames.find((each) => each !== frame);
    frame.addEventListener("scroll", () => frame.matches(":hover, :focus") && other?.scrollTo(frame.scrollLeft, 0));
  }
  return pair;
}
