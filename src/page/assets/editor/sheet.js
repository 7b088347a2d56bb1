// A CSV file as a grid of cells, like a spreadsheet. An error or a warning is shown under the row of its cell.

import { link, make, prose, refill } from "../dom.js";
import { fieldsOf, pastedBlock, rowsMovedBy, valueOf, writtenAs } from "./csv.js";
import { Versions } from "./versions.js";

/** A longer table is shown in pages of this many rows. */
const PAGE = 100;

/** A column's letters in a spreadsheet. @param {number} column @returns {string} */
const letters = (column) =>
  (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

/**
 * @param {import("./versions.js").Opening} opening
 * @param {string} separator
 * @returns {import("./versions.js").Editor}
 */
export function sheetEditor({ name, versions: texts, isReadOnly, onEdit }, separator) {
  const [versions, element] = [new Versions(texts), make("div", { className: "sheet grid" })];
  let rows = fieldsOf(versions.text, separator);
  /** The first row of the page in view, and what its elements were made for. */
  let [first, builtFor] = [0, ""];
  /** @type {{ remarks: import("./versions.js").Remark[], counts: Record<string, string> }} */
  const notes = { remarks: [], counts: {} };
  /** @type {{ row: number, boxes: HTMLInputElement[], count: HTMLElement, note: HTMLElement }[]} */
  let drawn = [];

  const width = () => rows.reduce((most, row) => Math.max(most, row.length), 1);
  const idOf = (/** @type {number} */ row, /** @type {number} */ column) => `cell ${name} ${letters(column)}${row + 1}`;

  /** @param {(cells: string[][]) => void} change @param {boolean} isTyping */
  function rewrite(change, isTyping = false) {
    const cells = rows.map((row) => row.map(({ written }) => written));
    change(cells);
    const text = cells.map((row) => row.join(separator)).join("\n") + (versions.text.endsWith("\n") ? "\n" : "");
    versions.record(text, isTyping);
    draw();
    onEdit(text);
  }

  /** Sets a block of cells, and adds any rows and columns that it needs.
   * @param {number} row @param {number} column @param {string[][]} block @param {boolean} isTyping */
  function put(row, column, block, isTyping) {
    const wide = block.reduce((most, values) => Math.max(most, column + values.length), width());
    rewrite((cells) => {
      block.forEach((values, down) => {
        const own = (cells[row + down] ??= []);
        while (own.length < wide) own.push("");
        values.forEach((value, across) => (own[column + across] = writtenAs(value, separator, own[column + across])));
      });
    }, isTyping);
  }

  /** @param {number} row @param {number} column @param {boolean} takesFocus */
  function goTo(row, column, takesFocus = true) {
    if (!rows[row]) return;
    first = row - (row % PAGE);
    draw();
    const box = document.getElementById(idOf(row, column));
    box?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (takesFocus) box?.focus();
  }

  /** The row and the column of an offset in the text. @param {number} at */
  function cellAt(at) {
    const row = rows.findLastIndex((fields) => fields[0].start <= at);
    return [row, rows[row].findLastIndex((field) => field.start <= at)];
  }

  /** @param {number} line */
  const startOf = (line) => versions.text.split("\n", line - 1).reduce((sum, it) => sum + it.length + 1, 0);

  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const ariaLabel = `${letters(column)}${row + 1}`;
    const box = make("input", { id: idOf(row, column), ariaLabel, readOnly: isReadOnly, spellcheck: false });
    box.oninput = () => put(row, column, [[box.value]], true);
    box.onkeydown = (event) => void (rowsMovedBy(event) && goTo(row + rowsMovedBy(event), column));
    box.onpaste = (event) => {
      const block = !isReadOnly && pastedBlock(event);
      if (block) put(row, column, block, false);
    };
    return box;
  }

  /** @param {string} text @param {string} label @param {() => void} act */
  const tool = (text, label, act) =>
    isReadOnly ? "" : Object.assign(link(text, label, act), { id: `${name}: ${label}` });

  function build() {
    const columns = Array.from({ length: width() }, (_, column) => column);
    const heading = (/** @type {number} */ column) => {
      const remove = () => rewrite((cells) => cells.forEach((row) => row.splice(column, 1)));
      return make("th", { scope: "col" }, letters(column), tool("✕", `Remove column ${letters(column)}`, remove));
    };
    drawn = rows.slice(first, first + PAGE).map((_, place) => ({
      row: first + place,
      boxes: columns.map((column) => cell(first + place, column)),
      count: make("td", { className: "count" }),
      note: make("td", { className: "note", colSpan: columns.length + 1 }),
    }));
    const lines = drawn.flatMap(({ row, boxes, count, note }) => {
      const remove = tool("✕", `Remove row ${row + 1}`, () => rewrite((cells) => cells.splice(row, 1)));
      const cells = [make("th", { scope: "row" }, String(row + 1), remove), ...boxes.map((box) => make("td", {}, box))];
      return [make("tr", {}, ...cells, count), make("tr", {}, make("td"), note)];
    });
    const addRow = () => (put(rows.length, 0, [[""]], false), goTo(rows.length - 1, 0));
    const addColumn = () => (put(0, width(), [[""]], false), goTo(0, width() - 1));
    const pages = [
      first > 0 ? link("Earlier rows", "Earlier rows", () => goTo(first - PAGE, 0)) : "",
      first + PAGE < rows.length
        ? link(`Later rows, of ${rows.length}`, "Later rows", () => goTo(first + PAGE, 0))
        : "",
    ];
    const tools = [tool("Add a row", "Add a row", addRow), tool("Add a column", "Add a column", addColumn), ...pages];
    const table = make("table", {}, make("tr", {}, make("th"), ...columns.map(heading)), ...lines);
    refill(element, [table, make("div", { className: "row" }, ...tools)]);
  }

  function draw() {
    rows = fieldsOf(versions.text, separator);
    first = Math.min(first, rows.length - 1 - ((rows.length - 1) % PAGE));
    if (builtFor !== String([first, rows.length, width()])) build();
    builtFor = String([first, rows.length, width()]);
    const placed = notes.remarks.map((it) => ({ ...it, cell: cellAt(startOf(it.line) + it.from) }));
    const lengthOf = (/** @type {number} */ column) =>
      Math.max(...drawn.map(({ row }) => rows[row][column]?.written.length ?? 0));
    const lengths = drawn[0].boxes.map((_, column) => Math.min(34, Math.max(4, lengthOf(column))));
    let line = versions.text.slice(0, rows[first][0].start).split("\n").length;
    for (const { row, boxes, count, note } of drawn) {
      const own = placed.filter(({ cell }) => cell[0] === row);
      boxes.forEach((box, column) => {
        const value = valueOf(rows[row][column]?.written ?? "").replaceAll("\n", " ");
        if (box.value !== value) box.value = value;
        box.style.width = `${lengths[column] + 2}ch`;
        box.setAttribute("aria-invalid", String(own.some(({ cell, isWrong }) => isWrong && cell[1] === column)));
      });
      count.textContent = notes.counts[line] ?? "";
      note.replaceChildren(
        ...own.map((it) => make("p", { className: it.isWrong ? "problem" : "warning" }, ...prose(it.said))),
      );
      line += rows[row].reduce((sum, { written }) => sum + written.split("\n").length - 1, 1);
    }
  }

  draw();
  return {
    element,
    show(text) {
      if (text === versions.text) return;
      versions.record(text, false);
      draw();
    },
    mark: (remarks) => (Object.assign(notes, { remarks }), draw()),
    count: (counts) => (Object.assign(notes, { counts }), draw()),
    reveal(line, takesFocus) {
      const [row, column] = cellAt(startOf(line) + (notes.remarks.find((it) => it.line === line)?.from ?? 0));
      goTo(row, column, takesFocus);
    },
    step(isBack) {
      const at = versions.step(isBack);
      if (at === null) return;
      draw();
      const [row, column] = cellAt(at);
      goTo(row, column, element.contains(document.activeElement));
      onEdit(versions.text);
    },
    canStep: () => versions.canStep(),
  };
}
