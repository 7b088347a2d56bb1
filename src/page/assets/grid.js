// The editor for a parameter that is a list or a table, with a text box for each cell.

import { link, make, refill } from "./dom.js";
import { set, work } from "./work.js";

/** @typedef {import("./server.js").Grid} Grid */

/** @type {Map<string, string>} The id of the `<datalist>` for each distinct list of suggestions. */
const suggestions = new Map();

/**
 * Gives a text box autocompletion, from a `<datalist>` that boxes with the same options share.
 * @param {HTMLInputElement} box
 * @param {string[]} options
 */
export function suggest(box, options) {
  if (options.length === 0) return;
  const name = options.join("\n");
  const id = suggestions.get(name) ?? `suggestions-${suggestions.size}`;
  if (!suggestions.has(name)) document.body.append(make("datalist", { id }, ...options.map((it) => new Option(it))));
  suggestions.set(name, id);
  box.setAttribute("list", id);
}

/**
 * Writes a row as TOML, leaving out the cell in the column `blank`, if one is given.
 * @param {Grid} grid
 * @param {number} row
 * @param {number} [blank]
 */
function written({ columns, rows }, row, blank) {
  const cells = rows[row].cells.map(([, toml], column) => (column === blank ? "" : toml));
  const fields = cells.flatMap((cell, column) => (cell ? [`${JSON.stringify(columns[column].name)} = ${cell}`] : []));
  return columns[0].name ? `{ ${fields.join(", ")} }` : cells[0];
}

/**
 * @param {string} key
 * @returns {import("./controls.js").Editor}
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
  let drawn = "";

  const rewrite = (/** @type {(rows: string[]) => string[]} */ edit) =>
    set(key, `[${edit(grid.rows.map((_, row) => written(grid, row))).join(", ")}]`);
  const keyOf = (/** @type {number} */ row, /** @type {number} */ column) => {
    // Address the row by its number and not by its name, as the edit may rename it.
    const step = grid.rows[row].key && String(row + 1);
    return [key, step, grid.columns[column].name].filter(Boolean).join(".");
  };

  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const { name, options } = grid.columns[column];
    const letters = Math.min(34, Math.max(2, ...grid.rows.map((it) => it.cells[column][0].length || 8)));
    const ariaLabel = [key, grid.rows[row].key, name].filter(Boolean).join(", ");
    const box = make("input", {
      id: `set-${keyOf(row, column)}`,
      type: "text",
      ariaLabel,
      spellcheck: false,
    });
    box.style.width = `${letters + (options.length ? 5 : 2)}ch`;
    box.onchange = () => {
      const [typed, without] = [box.value.trim(), written(grid, row, column)];
      if (typed) set(keyOf(row, column), typed);
      else if (grid.rows[row].key) rewrite((rows) => rows.with(row, without).filter(Boolean));
      else set(keyOf(row, column), "0");
    };
    suggest(box, options);
    return box;
  }

  /** @param {number} row */
  function remover(row) {
    return grid.mayShrink
      ? [link("✕", `Remove row ${row + 1} of ${key}`, () => rewrite((rows) => rows.toSpliced(row, 1)))]
      : [];
  }

  function build() {
    const add = link("Add", `Add to ${key}`, () => rewrite((rows) => [...rows, grid.fresh ?? ""]));
    Object.assign(add, { id: `add-${key}`, hidden: grid.fresh === null });
    if (!grid.columns[0].name) {
      const chips = grid.rows.map((_, row) => make("span", {}, cell(row, 0), ...remover(row)));
      return [make("div", { className: "chips row" }, ...chips, add)];
    }
    const head = make("tr", {}, make("td"), ...grid.columns.map(({ name }) => make("th", { scope: "col" }, name)));
    const line = (/** @type {number} */ row) => [
      remover(row)[0] ?? "",
      ...grid.columns.map((_, column) => cell(row, column)),
    ];
    const lines = grid.rows.map((_, row) => make("tr", {}, ...line(row).map((it) => make("td", {}, it))));
    return [make("div", { className: "table", hidden: lines.length === 0 }, make("table", {}, head, ...lines)), add];
  }

  /** Recreates the cells. The focus moves from Add to the new row, or from a removed row to Add. */
  function rebuild() {
    const [hadFocus, wasAdding] = [body.contains(document.activeElement), document.activeElement?.id === `add-${key}`];
    refill(body, build());
    if (wasAdding && grid.rows.length > 0) document.getElementById(`set-${keyOf(grid.rows.length - 1, 0)}`)?.focus();
    else if (hadFocus && !body.contains(document.activeElement)) document.getElementById(`add-${key}`)?.focus();
  }

  function draw() {
    if (body.parentElement === fold && !fold.open) return;
    const shape = `${grid.rows.length} ${grid.mayShrink} ${grid.fresh === null}`;
    if (shape !== drawn) rebuild();
    drawn = shape;
    const cells = grid.rows.flatMap(({ cells }) => cells);
    body.querySelectorAll("input").forEach((box, place) => {
      const value = work().now.changes[box.id.slice("set-".length)] ?? cells[place][0];
      // Do not overwrite what is being typed in the focused cell, unless that cell's own value has changed.
      if (box.defaultValue !== value || box !== document.activeElement) box.value = box.defaultValue = value;
    });
  }

  /** @param {import("./server.js").Control} control */
  function show(control) {
    if (!control.grid) return;
    grid = control.grid;
    if (!body.parentElement) {
      const isLarge = grid.columns[0].name && grid.rows.length > 1;
      if (isLarge) fold.append(body);
      element.append(isLarge ? fold : body);
    }
    summary.textContent = `${grid.rows.length} ${grid.rows.length === 1 ? "row" : "rows"}`;
    draw();
  }

  return { element, show };
}
