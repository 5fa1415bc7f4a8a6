// Reading a query, and finding its words in memories.

const fold = (text) => text.normalize("NFC").toLowerCase();

function textsIn(value, texts = []) {
  if (typeof value === "string") texts.push(value);
  else if (value && typeof value === "object") for (const key in value) textsIn(value[key], texts);
  return texts;
}

const headOf = ({ record }) => textsIn([record.description, record.triggers, record.tags]).join("\n");

/** Without the ids of linked memories, whose words say nothing about this one. */
function textsOf({ record: { id, relationships, ...content }, author, anchors }) {
  const reasons = relationships?.related?.map(({ reason }) => reason);
  return textsIn([content, reasons, anchors.map(({ path, symbol }) => [path, symbol]), author, id]);
}

const wholeOf = (memory) => textsOf(memory).join("\n");
const plainText = (memory) => (memory.plain ??= unaccented(wholeOf(memory)));
const foldedText = (memory) => (memory.folded ??= fold(wholeOf(memory)));

/** Each way to match has `has(memory)`, `isIn(text)` and `placesIn(text)`, which gives [start, end] pairs. */
function asTyped(typed) {
  const text = fold(typed);
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  return {
    has: (memory) => foldedText(memory).includes(text),
    isIn: (whole) => fold(whole).includes(text),
    placesIn: (whole) =>
      [...whole.matchAll(pattern)].map(({ 0: found, index }) => [index, index + found.length]),
  };
}

function inAnyForm(term) {
  const holds = termFinder(term);
  function placesIn(text) {
    return [...text.matchAll(/[\p{L}\p{M}\p{N}_]+/gu)].flatMap(({ 0: word, index }) => {
      if (!termsIn(word).includes(term)) return [];
      const part = word.split(SEAM).find((each) => termsIn(each)[0] === term) ?? word;
      return [[index + word.indexOf(part), index + word.indexOf(part) + part.length]];
    });
  }
  return { has: (memory) => holds(plainText(memory)), isIn: (text) => holds(unaccented(text)), placesIn };
}

/**
 * A word matches in any of its forms, and a stop word is passed over, as on the command line.
 * What no memory has as a word, such as half a word or a path, is looked for as it was typed.
 */
function matchersFor(typed) {
  const bare = typed.replace(/(?<=\p{L})[,.;:?!]+$/u, "");
  const words = bare.split(/(?<=\p{L})['’-](?=\p{L})/u);
  const isPlain = (word) => /^[\p{L}\p{M}\p{N}_]+$/u.test(word) && !isUnspaced(word);
  if (!words.every(isPlain)) return [asTyped(bare)];
  const forms = words.flatMap((word) => termsIn(word).slice(0, 1)).map(inAnyForm);
  return forms.every((form) => memories.some(form.has)) ? forms : [asTyped(bare)];
}

/** The things that a memory must all contain. Quotes keep text as it is. */
function wordsOf(query) {
  const parts = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)];
  const words = parts.flatMap(([typed, quoted]) => (quoted ? [asTyped(quoted)] : matchersFor(typed)));
  return words.length ? words : parts.map(([typed]) => asTyped(typed));
}

const hasAll = (memory, words) => words.every((word) => word.has(memory));
