// The list of pins, which are named snapshots of the settings and the rules. The first pin is the reference, and the
// current settings and the other pins are compared with it.

import { byId, link, make, refill } from "../dom.js";
import { news, run, stale } from "../run.js";
import { change, ownFiles, session, textOf, updated, work } from "../store/store.js";
import { notify } from "./banner.js";

/** @typedef {import("../store/outbox.js").Pin} Pin */

const MOST = 6;
/** The name of the current settings, beside the pins. */
export const NOW = "Now";
/** @type {ReturnType<typeof row>[]} */
let rows = [];
let offered = "";
/** Whether Pin was pressed before the server had said that the work can be played. */
let isWaiting = false;

/** @param {string} name @param {number} [except] */
function isTaken(name, except) {
  return name === NOW || work().pins.some((pin, place) => pin.name === name && place !== except);
}

/**
 * Summarises a pin: whether its rules differ from the current ones, and the keys that it changes.
 * @param {Pin} pin
 */
function describe({ changes, drafts }) {
  const hasOtherRules = Object.entries(drafts).some(([name, text]) => (textOf(name) ?? text) !== text);
  const isInAnother = (/** @type {string} */ key) => Object.keys(changes).some((it) => key.startsWith(`${it}.`));
  const typed = Object.entries(changes)
    .filter(([key]) => !isInAnother(key))
    .map(([key, value]) => `${key} = ${value.length > 30 ? "…" : value}`);
  return [...(hasOtherRules ? ["other rules"] : []), ...typed].join(", ") || "the scenario's own settings";
}

/**
 * Takes up a pin's settings and texts. Rules that it would replace are pinned first. A file that another program has
 * changed since the pin was made becomes a clash.
 * @param {Pin} pin
 */
function goBackTo({ changes, drafts, stamps }) {
  const replaced = Object.keys(drafts).filter((name) => (textOf(name) ?? drafts[name]) !== drafts[name]);
  const arePinned = work().pins.some((pin) => replaced.every((name) => pin.drafts[name] === textOf(name)));
  if (!arePinned && work().pins.length >= MOST)
    return notify("That would replace your rules, and there is no room to pin them first. Remove a pin.", true);
  const kept = present();
  if (!arePinned) notify(`The rules that you had are kept as “${kept.name}”.`);
  change((work) => {
    if (!arePinned) work.pins.push(kept);
    work.changes = { ...changes };
    for (const [name, text] of Object.entries(drafts).filter(([name, text]) => text !== textOf(name))) {
      const file = session.files[name];
      session.ownTexts[name] = text;
      if (text === file?.text) delete work.drafts[name];
      else work.drafts[name] = { text, base: file && file.stamp === stamps[name] ? file.text : null };
    }
  });
}

/** The row for whichever pin is in this place. @param {number} place */
function row(place) {
  const name = make("input", { id: `pin-${place}`, ariaLabel: "The pin's name", maxLength: 60 });
  name.onchange = () => {
    const typed = name.value.trim();
    if (typed && !isTaken(typed, place)) return change(({ pins }) => (pins[place].name = typed));
    notify(typed ? `Another pin is called “${typed}”, so this one keeps its name.` : "A pin needs a name.");
    name.value = name.defaultValue;
  };
  const remove = () => {
    change(({ pins }) => pins.splice(place, 1));
    if (!element.isConnected) byId("pin").focus();
  };
  const links = [
    link("Make it the reference", "", () => change(({ pins }) => pins.unshift(...pins.splice(place, 1)))),
    link("Go back to it", "", () => goBackTo(work().pins[place])),
    link("Remove", "", remove),
  ];
  const about = make("span", { className: "aside" });
  const element = make("li", { className: "row" }, name, about, ...links.slice(place === 0 ? 1 : 0));
  const show = (/** @type {Pin} */ pin) => {
    if (name.defaultValue !== pin.name) name.value = name.defaultValue = pin.name;
    about.replaceChildren(place === 0 ? make("b", {}, "The reference: ") : "", describe(pin));
    const labels = [`Make ${pin.name} the reference`, `Go back to ${pin.name}`, `Remove ${pin.name}`];
    links.forEach((it, place) => it.setAttribute("aria-label", labels[place]));
  };
  return { element, show };
}

function show() {
  const { pins } = work();
  rows.splice(pins.length).forEach(({ element }) => element.remove());
  while (rows.length < pins.length) byId("pins").append(rows[rows.push(row(rows.length)) - 1].element);
  pins.forEach((pin, place) => rows[place].show(pin));

  const variants = (run.setup?.variants ?? []).filter(({ name }) => !isTaken(name));
  byId("variants").hidden = variants.length === 0 || Math.max(1, pins.length) >= MOST;
  if (offered === JSON.stringify(variants)) return;
  offered = JSON.stringify(variants);
  const offer = (/** @type {(typeof variants)[number]} */ { name, changes }) =>
    link(name, `Pin the variant ${name}`, () =>
      change((work) => {
        const pin = present();
        if (work.pins.length === 0) work.pins.push(pin);
        work.pins.push({ ...pin, name, variant: name, changes: { ...pin.changes, ...changes } });
      }),
    );
  refill(byId("variants"), ["The scenario's own variants, to pin:", ...variants.map(offer)]);
}

/**
 * A pin of the work as it is. It holds the text of every file, so later edits and saves leave it unchanged.
 * @returns {Pin}
 */
function present() {
  const isFree = (/** @type {string} */ name) => !isTaken(name) && !run.setup?.variants.some((it) => it.name === name);
  let number = 1;
  while (!isFree(`Pin ${number}`)) number += 1;
  return {
    name: `Pin ${number}`,
    changes: { ...work().changes },
    drafts: Object.fromEntries(ownFiles().map((name) => [name, textOf(name) ?? ""])),
    stamps: Object.fromEntries(ownFiles().map((name) => [name, session.files[name]?.stamp ?? null])),
  };
}

function pin() {
  isWaiting = run.isSound === null || session.inUse.some((name) => !(name in session.files));
  if (isWaiting) return;
  if (work().pins.length >= MOST) notify(`There may be ${MOST} pins at once. Remove one to add another.`);
  else if (!run.isSound) notify("These settings cannot be played, so they cannot be pinned. Mend the mistake first.");
  else change((work) => work.pins.unshift(present()));
}

byId("pin").onclick = pin;
stale.listen(() => (isWaiting = false));
for (const signal of [news, updated]) signal.listen(() => isWaiting && pin());
news.listen(({ setup }) => setup && show());
updated.listen(show);
