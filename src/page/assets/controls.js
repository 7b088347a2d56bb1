// The Settings tab: a searchable, grouped list with a control for each parameter. A control's elements are created
// once, and then updated with the values that the server sends.

import { byId, link, make, ofKind, prose, refill } from "./dom.js";
import { gridEditor, suggest } from "./grid.js";
import { offerSweep, offerTune } from "./tools.js";
import { change, set, within, work } from "./work.js";

/**
 * @typedef {import("./server.js").Control} Control
 * @typedef {{ element: HTMLElement, show: (control: Control) => void }} Editor
 */

const LEVERS = "What matters most";
const GROUPS = [
  "Who plays",
  LEVERS,
  "Party and setup",
  "Rules",
  "House rules",
  "Choices and tactics",
  "Tables",
  "Seat by seat",
];
const FOLDED = ["Choices and tactics", "Tables", "Seat by seat"];
const ORIGINS = {
  printed: "The rules state it",
  ruling: "The rules can be read in two ways",
  assumed: "The rules are silent",
};

/** @type {Map<string, Editor & { shape: string, group: string, words: string }>} */
let rows = new Map();
/** @type {string[]} */
let levers = [];
let layout = "";
const search = ofKind("search", HTMLInputElement);
const groups = new Map(
  GROUPS.map((name) => [name, make("details", { className: "group", open: !FOLDED.includes(name) })]),
);
byId("controls").append(...groups.values());

export function clearControls() {
  [rows, levers, search.value] = [new Map(), [], ""];
  arrange();
}

/** @param {import("./server.js").Setup} setup */
export function showControls({ controls, refused }) {
  const kept = (/** @type {Control} */ control) => {
    const { key, meaning, origin, group, input, grid } = control;
    const [shape, old] = [JSON.stringify([meaning, origin, input, grid?.columns]), rows.get(key)];
    const words = `${key} ${key.replace(/[._]/g, " ")} ${meaning} ${origin} ${group}`.toLowerCase();
    return old?.shape === shape ? old : { ...row(control), shape, group, words };
  };
  rows = new Map(controls.map((control) => [control.key, kept(control)]));
  const strays = new Set(Object.keys(refused));
  for (const control of controls) {
    const { element, show } = rows.get(control.key) ?? kept(control);
    const wrong = within(control.key).filter((key) => strays.delete(key));
    show(control);
    element.querySelector(".problem")?.replaceChildren(...wrong.flatMap((key) => prose(refused[key])));
    element.querySelector(".inputs > [type=text]")?.setAttribute("aria-invalid", String(wrong.length > 0));
  }
  const stray = (/** @type {string} */ key) =>
    make(
      "p",
      { className: "problem" },
      ...prose(refused[key]),
      link("Drop this change", `Drop the change of ${key}`, () => set(key, null)),
    );
  byId("strays").replaceChildren(...[...strays].map(stray));
  ofKind("reset-all", HTMLButtonElement).disabled = Object.keys(work().now.changes).length === 0;
  arrange();
}

/**
 * Moves these keys to the group "What matters most". It waits until the pointer and the keyboard focus are off the
 * controls, so that nothing moves while it is in use.
 * @param {string[]} keys
 */
export function showLevers(keys) {
  const [settings, those] = [byId("settings"), rows];
  const move = () => {
    if (settings.querySelector("#controls:hover, #controls :focus-visible")) return;
    settings.onpointerleave = null;
    if (keys.every((key) => those.has(key) && rows.has(key))) levers = keys;
    arrange();
  };
  settings.onpointerleave = () => requestAnimationFrame(move);
  move();
}

/** Puts each control in its group, and hides those that do not match the search. Unchanged groups are not rebuilt. */
function arrange() {
  const groupOf = (/** @type {string} */ key) => (levers.includes(key) ? LEVERS : rows.get(key)?.group);
  const keys = [...new Set([...levers, ...rows.keys()])].filter((key) => rows.has(key));
  const wanted = JSON.stringify(keys.map((key) => [key, groupOf(key), rows.get(key)?.shape]));
  const isPlaced = wanted === layout && [...rows.values()].every((it) => it.element.isConnected);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const it of rows.values()) it.element.hidden = !words.every((word) => it.words.includes(word));
  for (const [name, group] of groups) {
    const own = keys.filter((key) => groupOf(key) === name).flatMap((key) => rows.get(key)?.element ?? []);
    const isAsItWas =
      own.length === group.children.length - 1 && own.every((it, place) => it === group.children[place + 1]);
    if (!isPlaced && !isAsItWas) refill(group, [make("summary", {}, name), ...own]);
    group.hidden = own.every((element) => element.hidden);
    if (words.length > 0) group.open = true;
  }
  layout = wanted;
  byId("no-match").hidden = words.length === 0 || [...groups.values()].some((group) => !group.hidden);
}

/**
 * Creates one parameter's control: its label, its editor, and the Reset, Sweep and Tune links.
 * @param {Control} control
 * @returns {Editor}
 */
function row(control) {
  let latest = control;
  const { key, meaning, origin } = control;
  const choose = (/** @type {string} */ value) => set(key, value === latest.base ? null : value);
  const editor = control.grid ? gridEditor(key) : plainEditor(control, choose);
  const [was, reset] = [make("span", { className: "was" }), link("Reset", `Reset ${key}`, () => set(key, null))];
  const tools = make("span", { className: "tools" }, reset);
  if (!control.grid) {
    tools.append(
      link("Sweep", `Sweep ${key}`, () => offerSweep(latest)),
      link("Tune", `Tune ${key}`, () => offerTune(latest)),
    );
  }
  const title = ORIGINS[/** @type {keyof ORIGINS} */ (origin)];
  const about = make(
    "div",
    { className: "about row" },
    make("code", {}, key),
    make("span", { title }, origin),
    was,
    tools,
  );
  const label = make("label", { htmlFor: `set-${key}` }, ...prose(meaning || key));
  // All rows of a built-in table have the same description, so the label starts with the row's name.
  const rowName = key.split(".").slice(2).join(", ").replaceAll("_", " ");
  if (control.group === "Tables" && rowName) label.prepend(make("b", {}, `${rowName}: `));
  if (control.group === "Seat by seat") label.prepend(make("b", {}, `Seat ${/\d+/.exec(key)?.[0]}: `));
  const element = make("div", { className: "control", role: "group", ariaLabel: key }, label, editor.element, about);
  element.append(make("p", { className: "problem" }));
  const show = (/** @type {Control} */ control) => {
    latest = control;
    reset.hidden = within(key).length === 0;
    element.classList.toggle("changed", control.isChanged);
    const change = control.base.length <= 20 ? `was ${control.base === "[]" ? "empty" : control.base}` : "changed";
    was.textContent = control.isChanged ? change + (control.isIdle ? "; no effect here" : "") : "";
    editor.show(control);
  };
  return { element, show };
}

/**
 * The editor for a single value: a checkbox, a drop-down list, or a text box that may have a slider.
 * @param {Control} control
 * @param {(value: string) => void} choose
 * @returns {Editor}
 */
function plainEditor({ key, meaning, input }, choose) {
  const [element, id] = [make("div", { className: "inputs" }), `set-${key}`];
  if (input.form === "switch") {
    const box = make("input", { id, type: "checkbox", role: "switch", onchange: () => choose(String(box.checked)) });
    element.append(box);
    return { element, show: ({ value }) => (box.checked = value === "true") };
  }
  if (input.form === "choice") {
    const options = (input.options ?? []).map((option) => new Option(option));
    const list = make("select", { id, onchange: () => choose(list.value) }, ...options);
    element.append(list);
    return { element, show: ({ value }) => (list.value = value) };
  }
  const box = make("input", { id, type: "text", title: input.hint, spellcheck: false, autocomplete: "off" });
  const slider = make("input", {
    id: `slide-${key}`,
    type: "range",
    step: String(input.step),
    ariaLabel: meaning || key,
  });
  // A box is often empty in the middle of typing, so it resets the key only if it is left empty.
  box.oninput = () => box.value.trim() && choose(box.value.trim());
  box.onchange = () => box.value.trim() || choose((box.value = latestBase));
  slider.oninput = () => choose((box.value = slider.value));
  element.append(...(input.form === "slider" ? [slider, box] : [box]));
  suggest(box, input.options ?? []);
  let latestBase = "";
  const show = (/** @type {Control} */ { value, base }) => {
    const [typed, number] = [work().now.changes[key] ?? value, Number(value)];
    latestBase = base;
    if (box.value.trim() !== typed && (box.value || box !== document.activeElement)) box.value = typed;
    slider.disabled = Number.isNaN(number);
    if (slider.disabled) return;
    slider.min = String(Math.min(number, Number(slider.min || input.low)));
    slider.max = String(Math.max(number, Number(slider.max || input.high)));
    slider.value = value;
  };
  return { element, show };
}

search.oninput = arrange;
byId("reset-all").onclick = () => change(({ now }) => (now.changes = {}));
