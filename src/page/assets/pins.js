// The list of pins, which are named snapshots of the settings and the rules. The first pin is the reference, and the
// current settings and the other pins are compared with it.

import { byId, link, make, ofKind, refill } from "./dom.js";
import { editableTexts, restoreTexts } from "./rules.js";
import { change, work } from "./work.js";

const MOST = 6;
/** @type {import("./server.js").Setup["variants"]} The variants that the scenario's file declares. */
let variants = [];

/** @param {string} name @param {number} [except] */
function isTaken(name, except) {
  return name === "Now" || work().pins.some((pin, place) => pin.name === name && place !== except);
}

/**
 * Summarises a pin: whether its rules differ from the current ones, and the keys that it changes.
 * @param {import("./work.js").Pin} pin
 */
function describe({ changes, drafts }) {
  const now = editableTexts();
  const rules = Object.keys(drafts).some((name) => name in now && now[name] !== drafts[name]) ? ["other rules"] : [];
  const typed = Object.entries(changes).map(([key, value]) => `${key} = ${value.length > 30 ? "…" : value}`);
  return [...rules, ...typed].join(", ") || "the scenario's own settings";
}

/** @param {import("./work.js").Pin} pin @param {number} place */
function row(pin, place) {
  const name = make("input", { id: `pin-${place}`, value: pin.name, ariaLabel: "The pin's name", maxLength: 60 });
  name.onchange = () => {
    const typed = name.value.trim();
    name.setCustomValidity(!typed ? "A pin needs a name." : isTaken(typed, place) ? "That name is in use." : "");
    if (name.reportValidity()) change(({ pins }) => (pins[place].name = typed));
  };
  const promote = () => change(({ pins }) => pins.unshift(...pins.splice(place, 1)));
  const restore = () =>
    change((work) => {
      work.now.changes = { ...pin.changes };
      restoreTexts(work, pin.drafts);
    });
  return make(
    "li",
    { className: "row" },
    name,
    make("span", { className: "aside" }, place === 0 ? make("b", {}, "The reference: ") : "", describe(pin)),
    place > 0 ? link("Make it the reference", `Make ${pin.name} the reference`, promote) : "",
    link("Go back to it", `Go back to ${pin.name}`, restore),
    link("Remove", `Remove ${pin.name}`, () => change(({ pins }) => pins.splice(place, 1))),
  );
}

/** @param {import("./server.js").Setup} [setup] */
export function showPins(setup) {
  const [{ pins }, button] = [work(), ofKind("pin", HTMLButtonElement)];
  refill(byId("pins"), pins.map(row));
  button.disabled = pins.length >= MOST;
  button.textContent = button.disabled ? "Remove a pin to add another" : "Pin as the reference";

  variants = setup?.variants ?? variants;
  const offer = (/** @type {(typeof variants)[number]} */ { name, changes }) =>
    link(name, `Pin the variant ${name}`, () =>
      change((work) => {
        if (work.pins.length === 0) work.pins.push(present(work));
        work.pins.push({ name, variant: name, changes: { ...work.now.changes, ...changes }, drafts: editableTexts() });
      }),
    );
  const offers = variants.filter(({ name }) => !isTaken(name)).map(offer);
  byId("variants").replaceChildren("The scenario's own variants, to pin:", ...offers);
  byId("variants").hidden = offers.length === 0 || button.disabled;
}

/**
 * Makes a pin of the current settings. It holds the text of every editable file, so later edits and saves leave it
 * unchanged.
 * @param {import("./work.js").Work} work
 */
function present({ now }) {
  let number = 1;
  while (isTaken(`Pin ${number}`) || variants.some(({ name }) => name === `Pin ${number}`)) number += 1;
  return { name: `Pin ${number}`, changes: { ...now.changes }, drafts: editableTexts() };
}

byId("pin").onclick = () => change((work) => work.pins.unshift(present(work)));
