// Pinned settings. The first is the reference, and the others are named variants.

import { byId, link, make, ofKind, refill } from "./dom.js";
import { editableTexts, restoreTexts } from "./rules.js";
import { change, work } from "./work.js";

const MOST = 6;

/** @param {string} name @param {number} [except] */
function isTaken(name, except) {
  return name === "Now" || work().pins.some((pin, place) => pin.name === name && place !== except);
}

/** @param {import("./work.js").Pin} pin */
function describe({ changes, drafts }) {
  const now = editableTexts();
  const rules = Object.keys(drafts).some((name) => name in now && now[name] !== drafts[name]) ? ["other rules"] : [];
  const typed = Object.entries(changes).map(([key, value]) => `${key} = ${value.length > 30 ? "…" : value}`);
  return [...rules, ...typed].join(", ") || "nothing changed";
}

/** @param {import("./work.js").Pin} pin @param {number} place */
function row(pin, place) {
  const name = make("input", { id: `pin-${place}`, value: pin.name, ariaLabel: "The pin's name", maxLength: 60 });
  name.onchange = () => {
    const typed = name.value.trim();
    if (typed && !isTaken(typed, place)) change(({ pins }) => (pins[place].name = typed));
    else name.value = pin.name;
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

export function showPins() {
  refill(byId("pins"), work().pins.map(row));
  ofKind("pin", HTMLButtonElement).disabled = work().pins.length >= MOST;
}

// A pin holds the text of every file, so that it stays as it was whatever is edited or saved later.
byId("pin").onclick = () => {
  let number = 1;
  while (isTaken(`Pin ${number}`)) number += 1;
  change(({ now, pins }) =>
    pins.unshift({ name: `Pin ${number}`, changes: { ...now.changes }, drafts: editableTexts() }),
  );
};
