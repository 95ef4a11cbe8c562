// Files that the page makes for the reader to keep.
"use strict";

function download(name, extension, blob) {
  const stem = name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 100).toLowerCase();
  const link = el("a", { href: URL.createObjectURL(blob), download: `${stem || "docrelay"}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function csvCell(text) {
  if (/^[-−+]?\d[\d,]*(\.\d+)?$/.test(text)) return text.replace("−", "-").replace(/[+,]/g, "");
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const inert = /^([\t\r\n]|\s*[=+\-@＝＋－＠])/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

// Without the byte-order mark, Excel misreads accents.
function downloadCsv(name, rows) {
  const lines = rows.map((row) => row.map(csvCell).join(",") + "\r\n");
  download(name, "csv", new Blob(["\ufeff", ...lines], { type: "text/csv" }));
}

const svgSource = (drawing) => new XMLSerializer().serializeToString(drawing).replace(/[\0-\x1f]/g, " ").toWellFormed();

function downloadSvg(name, drawing) {
  download(name, "svg", new Blob([svgSource(drawing)], { type: "image/svg+xml" }));
}

async function downloadPng(name, drawing) {
  const image = el("img", { src: `data:image/svg+xml,${encodeURIComponent(svgSource(drawing))}` });
  await image.decode();
  const canvas = el("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(name, "png", blob));
}

const tool = (text, click) => el("button.tool", { click }, text);
