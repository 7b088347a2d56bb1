// Reads and writes the cells of a CSV text. Each cell keeps its text as it was written, so an edit changes only its own.

/** @typedef {{ written: string, start: number }} Field `start` is its offset in the text. */

/**
 * @param {string} text
 * @param {string} separator
 * @returns {Field[][]}
 */
export function fieldsOf(text, separator) {
  const field = new RegExp(`((?:"[^"]*(?:""[^"]*)*")?[^${separator}\\n]*)([${separator}\\n]?)`, "y");
  /** @type {Field[][]} */
  const rows = [[]];
  for (let found; (found = field.exec(text));) {
    rows[rows.length - 1].push({ written: found[1], start: found.index });
    if (!found[2] || (found[2] === "\n" && field.lastIndex === text.length)) break;
    if (found[2] === "\n") rows.push([]);
  }
  return rows;
}

/** A cell's value, without its quotes. @param {string} written */
export function valueOf(written) {
  return /^"([^]*)"$/.exec(written)?.[1].replaceAll('""', '"') ?? written;
}

/**
 * A value as it is written. It is quoted if it has to be, or if the cell was.
 * @param {string} value
 * @param {string} separator
 * @param {string} was
 */
export function writtenAs(value, separator, was) {
  const isQuoted = was.startsWith('"') || value.includes(separator) || /["\n]/.test(value);
  return isQuoted ? `"${value.replaceAll('"', '""')}"` : value;
}

/**
 * The cells of a block that is being pasted from a spreadsheet. `null` if it is only a piece of text.
 * @param {ClipboardEvent} event
 */
export function pastedBlock(event) {
  const text = event.clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n") ?? "";
  if (!/[\t\n]/.test(text)) return null;
  event.preventDefault();
  return fieldsOf(text, "\t").map((row) => row.map(({ written }) => valueOf(written)));
}

/**
 * The rows that a key moves by in a grid.
 * @param {KeyboardEvent} event
 */
export function rowsMovedBy({ key, shiftKey, target }) {
  // In a box with suggestions, the arrows go through those.
  const hasArrows = target instanceof HTMLInputElement && !target.list;
  if (key === "Enter") return shiftKey ? -1 : 1;
  return (hasArrows && { ArrowUp: -1, ArrowDown: 1 }[key]) || 0;
}
