// The editor for a setting that has a single value: a checkbox, a drop-down list, or a text box that may have a slider.

import { make } from "../dom.js";
import { work } from "../store/store.js";

/**
 * @typedef {import("../server.js").Control} Control
 * @typedef {{ element: HTMLElement, show: (control: Control, refused: Record<string, string>) => string[] }} Editor
 *   `show` returns the keys whose refusals it has shown itself.
 */

/** How far a finger must go sideways before it drags a slider, and is not scrolling, in pixels. */
const SIDEWAYS = 8;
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
 * Has a text box pass on each change as it is typed. A box is often empty in the middle of typing, so that counts only
 * if it is left empty.
 * @param {HTMLInputElement} box
 * @param {(typed: string) => void} onTyped
 * @param {() => void} onEmptied
 */
export function whenTyped(box, onTyped, onEmptied) {
  box.oninput = () => box.toggleAttribute("data-emptied", !box.value.trim()) || onTyped(box.value.trim());
  box.onchange = () => {
    if (!box.hasAttribute("data-emptied")) return;
    box.removeAttribute("data-emptied");
    onEmptied();
  };
}

/** Puts a value in such a box, unless that would undo what is being typed. @param {HTMLInputElement} box @param {string} value */
export function fill(box, value) {
  if (box.value.trim() !== value && !box.hasAttribute("data-emptied")) box.value = value;
}

/**
 * Has a slider pass on its moves. A finger that only scrolls past it moves nothing.
 * @param {HTMLInputElement} slider
 * @param {(value: string) => void} choose
 */
function whenSlid(slider, choose) {
  /** A touch that is a scroll, or may yet turn out to be one.
   * @type {{ x: number, y: number, value: string, isAScroll?: boolean } | null} */
  let touch = null;
  const take = () => {
    touch = null;
    choose(slider.value);
  };
  const putBack = () => {
    if (!touch) return;
    touch.isAScroll = true;
    slider.value = touch.value;
  };
  slider.onpointerdown = ({ pointerType, x, y }) =>
    (touch = pointerType === "touch" ? { x, y, value: slider.value } : null);
  slider.onpointermove = ({ x, y }) => {
    if (touch && !touch.isAScroll && Math.abs(x - touch.x) >= Math.max(SIDEWAYS, Math.abs(y - touch.y))) take();
  };
  slider.onpointerup = ({ y }) => touch && (Math.abs(y - touch.y) >= SIDEWAYS ? putBack() : take());
  slider.onpointercancel = slider.ontouchend = slider.ontouchcancel = putBack;
  slider.onkeydown = () => (touch = null);
  // After a scroll has begun, the browser may still move the slider.
  slider.oninput = () => (touch ? touch.isAScroll && putBack() : take());
}

/**
 * @param {Control} control
 * @param {(value: string | null) => void} choose `null` resets the key.
 * @returns {Editor}
 */
export function plainInput({ key, meaning, input }, choose) {
  const [element, id] = [make("div", { className: "inputs" }), `set-${key}`];
  if (input.form === "switch") {
    const box = make("input", { id, type: "checkbox", role: "switch", onchange: () => choose(String(box.checked)) });
    element.append(box);
    return { element, show: ({ value }) => ((box.checked = value === "true"), []) };
  }
  if (input.form === "choice") {
    const options = (input.options ?? []).map((option) => new Option(option));
    const list = make("select", { id, onchange: () => choose(list.value) }, ...options);
    element.append(list);
    return { element, show: ({ value }) => ((list.value = value), []) };
  }
  const box = make("input", { id, type: "text", title: input.hint ?? "", spellcheck: false, autocomplete: "off" });
  const slider = make("input", {
    id: `slide-${key}`,
    type: "range",
    step: String(input.step),
    ariaLabel: meaning || key,
  });
  let latestBase = "";
  whenTyped(box, choose, () => choose((box.value = latestBase)));
  whenSlid(slider, (value) => choose((box.value = value)));
  element.append(...(input.form === "slider" ? [slider, box] : [box]));
  suggest(box, input.options ?? []);
  /** @type {Editor["show"]} */
  const show = ({ value, base, isChanged }, refused) => {
    const number = Number(value);
    latestBase = base;
    fill(box, work().changes[key] ?? value);
    box.setAttribute("aria-invalid", String(key in refused));
    slider.disabled = Number.isNaN(number);
    if (slider.disabled) return [];
    // A value that was typed stretches the slider. It stays so while the key is changed, or it would shrink under a drag.
    slider.min = String(Math.min(number, Number((isChanged && slider.min) || input.low)));
    slider.max = String(Math.max(number, Number((isChanged && slider.max) || input.high)));
    slider.value = value;
    return [];
  };
  return { element, show };
}
