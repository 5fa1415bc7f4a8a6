// Fitting a label into a node of the graph. Cytoscape breaks lines only at spaces, which Chinese lacks.

const ruler = document.createElement("canvas").getContext("2d");
const piecesOf = (text, granularity) =>
  Array.from(new Intl.Segmenter(undefined, { granularity }).segment(text), ({ segment }) => segment);

function fitsIn(width, font) {
  ruler.font = font;
  return (text) => ruler.measureText(text.trimEnd()).width <= width;
}

/** Lines that fit the width. Text beyond the last line is cut. */
function wrapped(text, font, width, mostLines) {
  const fits = fitsIn(width, font);
  const pieces = text
    .split(/(?<=[ -])/)
    .flatMap((word) => (fits(word) && !isUnspaced(word) ? [word] : piecesOf(word, "word")))
    .flatMap((word) => (fits(word) ? [word] : piecesOf(word, "grapheme")));
  const lines = [""];
  for (const piece of pieces) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  if (lines.length > mostLines) {
    const last = piecesOf(lines[mostLines - 1].trimEnd(), "grapheme");
    while (!fits(`${last.join("")}…`)) last.pop();
    lines.splice(mostLines - 1, Infinity, `${last.join("")}…`);
  }
  return lines.map((line) => line.trim()).join("\n");
}

/** As much of a path's end as fits on one line. */
function pathEnd(path, font, width) {
  const fits = fitsIn(width, font);
  if (fits(path)) return path;
  const end = piecesOf(path, "grapheme").slice(-60);
  while (!fits(`…${end.join("")}`)) end.shift();
  return `…${end.join("")}`;
}
