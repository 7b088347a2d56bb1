// The editor for a setting that is a list or a table, with a text box for each cell.
//
// A cell's edit is a change of its own key, such as `rules.monsters.ogre.hp`, so it stays with its row when the rules gain
// another. Adding, removing or renaming a row sets the whole table. From then on rows go by their numbers, which only
// this editor can change.

import { link, make, prose, refill } from "../dom.js";
import { pastedBlock, rowsMovedBy } from "../editor/csv.js";
import { change, set, within, work } from "../store/store.js";
import { notify } from "./banner.js";
import { fill, suggest, whenTyped } from "./inputs.js";

/** @typedef {import("../server.js").Grid} Grid @typedef {Grid["rows"][number]} Row */

/**
 * @param {string} key
 * @returns {import("./inputs.js").Editor}
 */
export function gridEditor(key) {
  const [element, body, summary] = [
    make("div", { className: "inputs" }),
    make("div", { className: "grid" }),
    make("summary"),
  ];
  const fold = make("details", { className: "grid", ontoggle: () => draw() }, summary);
  /** @type {Grid} */
  let grid;
  /** @type {Record<string, string>} */
  let refusals = {};
  /** Whether there is a blank row at the end, which becomes part of the table once something is typed in it. */
  let hasABlankRow = false;
  let builtFor = "";
  /** @type {{ boxes: HTMLInputElement[], note: HTMLElement }[]} */
  let drawn = [];

  const isATable = () => Boolean(grid.columns[0].name);
  /** A record is drawn as a table of one row, which has no number. */
  const isARecord = () => grid.rows[0]?.key === "";
  const freshRow = () => ({ key: "new", cells: grid.fresh ?? [] });
  const rows = () => (hasABlankRow ? [...grid.rows, freshRow()] : grid.rows);
  const cellIn = (/** @type {string | number} */ row, /** @type {number} */ column) =>
    [key, isARecord() ? "" : row, grid.columns[column].name].filter(Boolean).join(".");
  const byNumber = (/** @type {number} */ row, /** @type {number} */ column) => cellIn(row + 1, column);
  const goesByNames = () => isATable() && !isARecord() && !(key in work().changes);
  const keyOf = (/** @type {number} */ row, /** @type {number} */ column) =>
    cellIn((goesByNames() && grid.rows[row]?.key) || row + 1, column);
  const goTo = (/** @type {number} */ row, /** @type {number} */ column) => drawn[row]?.boxes[column].focus();

  /** @param {Row} row */
  function inToml({ cells }) {
    const fields = cells.flatMap(([, toml], column) =>
      toml ? [`${JSON.stringify(grid.columns[column].name)} = ${toml}`] : [],
    );
    return isATable() ? `{ ${fields.join(", ")} }` : cells[0][1];
  }

  /**
   * Sets the whole table, and then some cells.
   * @param {Row[]} wanted A row that the table has now keeps the changes to its cells.
   * @param {Record<string, string | null>} cells `null` drops a cell's change.
   */
  function rewrite(wanted, cells = {}) {
    const moved = grid.rows.flatMap((row, from) => {
      const to = wanted.indexOf(row);
      const typed = grid.columns.map((_, column) => [byNumber(to, column), work().changes[keyOf(from, column)]]);
      return to < 0 ? [] : typed.filter(([, value]) => value !== undefined);
    });
    [grid, hasABlankRow, refusals] = [{ ...grid, rows: wanted }, false, {}];
    change(({ changes }) => {
      for (const old of within(key)) delete changes[old];
      changes[key] = `[${wanted.map(inToml).join(", ")}]`;
      for (const [cell, value] of Object.entries({ ...Object.fromEntries(moved), ...cells }))
        if (value !== null) changes[cell] = value;
    });
    draw();
  }

  /** @param {number} row @param {number} column */
  function empty(row, column) {
    if (isARecord()) return set(keyOf(row, column), "0");
    if (row === grid.rows.length) return;
    if (!isATable()) return rewrite(grid.rows.filter((_, place) => place !== row));
    grid.rows[row].cells[column] = ["", ""];
    rewrite(grid.rows, { [byNumber(row, column)]: null });
  }

  /** @param {number} row @param {number} column @param {string[][]} block */
  function paste(row, column, block) {
    const plain = (/** @type {string} */ name) => name.trim().toLowerCase().replaceAll(" ", "_");
    const hasHeadings =
      block.length > 1 && block[0].every((it, across) => plain(it) === grid.columns[column + across]?.name);
    const values = isATable() ? block.slice(Number(hasHeadings)) : block.flat().map((it) => [it]);
    const missing = Math.max(0, row + values.length - grid.rows.length);
    if (values.some((it) => column + it.length > grid.columns.length) || (missing > 0 && !grid.fresh))
      return notify("Nothing was pasted: from this cell on, the table has no room for the whole block.", true);
    const wanted = [...grid.rows, ...Array.from({ length: missing }, () => structuredClone(freshRow()))];
    /** @type {Record<string, string | null>} */
    const cells = {};
    values.forEach((line, down) =>
      line.forEach((value, across) => {
        cells[byNumber(row + down, column + across)] = value.trim() || (isARecord() ? "0" : null);
        if (!value.trim() && isATable()) wanted[row + down].cells[column + across] = ["", ""];
      }),
    );
    if (isARecord()) change(({ changes }) => Object.assign(changes, cells));
    else rewrite(wanted, cells);
  }

  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const box = make("input", {
      id: `set-${byNumber(row, column)}`,
      type: "text",
      spellcheck: false,
      autocomplete: "off",
    });
    box.setAttribute("aria-label", byNumber(row, column));
    const renames = () => goesByNames() && grid.columns[column].name === "name";
    const type = (/** @type {string} */ typed) =>
      row < grid.rows.length && !renames()
        ? set(keyOf(row, column), typed)
        : rewrite(rows(), { [byNumber(row, column)]: typed });
    whenTyped(box, type, () => empty(row, column));
    box.onkeydown = (event) => void (rowsMovedBy(event) && isATable() && goTo(row + rowsMovedBy(event), column));
    box.onpaste = (event) => {
      const block = pastedBlock(event);
      box.toggleAttribute("data-emptied", !block && box.hasAttribute("data-emptied"));
      if (block) paste(row, column, block);
    };
    suggest(box, grid.columns[column].options);
    return box;
  }

  function add() {
    if (grid.fresh?.some(([, toml]) => toml)) rewrite([...grid.rows, structuredClone(freshRow())]);
    else hasABlankRow = true;
    draw();
    goTo(rows().length - 1, 0);
  }

  /** @param {number} row */
  function remove(row) {
    if (row < grid.rows.length) rewrite(grid.rows.filter((_, place) => place !== row));
    hasABlankRow = false;
    draw();
    if (!body.contains(document.activeElement)) document.getElementById(`add-${key}`)?.focus();
  }

  function build() {
    const adder = Object.assign(link("Add", `Add to ${key}`, add), { id: `add-${key}` });
    const remover = (/** @type {number} */ row) =>
      Object.assign(
        link("✕", `Remove row ${row + 1} of ${key}`, () => remove(row)),
        { id: `remove-${key}.${row + 1}` },
      );
    drawn = rows().map((_, row) => ({
      boxes: grid.columns.map((_, column) => cell(row, column)),
      note: make(isATable() ? "td" : "div", { className: "note" }),
    }));
    if (!isATable()) {
      const chips = drawn.map(({ boxes }, row) => make("span", {}, ...boxes, remover(row)));
      return [make("div", { className: "chips row" }, ...chips, adder), ...drawn.map(({ note }) => note)];
    }
    const head = make("tr", {}, make("td"), ...grid.columns.map(({ name }) => make("th", { scope: "col" }, name)));
    const lines = drawn.flatMap(({ boxes, note }, row) => [
      make("tr", {}, ...[remover(row), ...boxes].map((it) => make("td", {}, it))),
      make("tr", {}, make("td"), Object.assign(note, { colSpan: boxes.length })),
    ]);
    return [make("div", { className: "table", hidden: lines.length === 0 }, make("table", {}, head, ...lines)), adder];
  }

  function draw() {
    summary.textContent = `${grid.rows.length} ${grid.rows.length === 1 ? "row" : "rows"}`;
    if (body.parentElement === fold && !fold.open) return;
    if (builtFor !== String(rows().length)) refill(body, build());
    builtFor = String(rows().length);
    body.classList.toggle("full", grid.fresh === null);
    body.classList.toggle("least", !grid.mayShrink && !hasABlankRow);
    const lengthOf = (/** @type {number} */ column) =>
      Math.max(2, ...rows().map((it) => it.cells[column][0].length || 8));
    const widths = grid.columns.map(({ options }, column) => Math.min(34, lengthOf(column)) + (options.length ? 5 : 2));
    drawn.forEach(({ boxes, note }, row) => {
      boxes.forEach((box, column) => {
        fill(box, work().changes[keyOf(row, column)] ?? rows()[row].cells[column][0]);
        box.style.width = `${widths[column]}ch`;
        box.setAttribute("aria-invalid", String(keyOf(row, column) in refusals));
      });
      const said = boxes.flatMap((_, column) => refusals[keyOf(row, column)] ?? []);
      note.replaceChildren(...said.map((it) => make("p", { className: "problem" }, ...prose(it))));
    });
  }

  /** @type {import("./inputs.js").Editor["show"]} */
  function show(control, refused) {
    if (!control.grid) return [];
    // A table that was refused is shown as it was last drawn, so that it can be mended.
    [grid, refusals] = [key in refused && grid ? grid : control.grid, refused];
    if (!body.parentElement) {
      const isLarge = isATable() && grid.rows.length > 1;
      if (isLarge) fold.append(body);
      element.append(isLarge ? fold : body);
    }
    const own = grid.rows.flatMap((_, row) => grid.columns.map((_, column) => keyOf(row, column)));
    fold.open ||= own.some((it) => it in refused);
    draw();
    return own;
  }

  return { element, show };
}
