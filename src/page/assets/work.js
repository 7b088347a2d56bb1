// The page's state store: the designer's changed settings, edited files and pins. It has an undo history, and is
// autosaved to the server after every change.

import { byId, messageOf } from "./dom.js";
import { post } from "./server.js";

/**
 * @typedef {{ changes: Record<string, string>, drafts: Record<string, string> }} Settings
 * @typedef {Settings & { name: string, variant?: string }} Pin `variant` is the pin's name in the scenario's file.
 * @typedef {{ source: string, now: Settings, pins: Pin[], metric: string | null, trials: string | null,
 *   asRead: Record<string, number | null> }} Work `asRead` has each edited file's checksum from before the edits.
 * @typedef {{ work: Work, past: Work[], future: Work[] }} History
 */

const MOST_STEPS = 100;
/** The most characters of undo history that are autosaved. */
const MOST_KEPT = 1_000_000;
/** Changes to the same thing within this many milliseconds are merged into one undo step. */
const ONE_STEP = 1000;

/** @param {string} source @returns {Work} */
const blank = (source) => ({
  source,
  now: { changes: {}, drafts: {} },
  pins: [],
  metric: null,
  trials: null,
  asRead: {},
});

/** The key that the work is autosaved under: the source without its mode, so all modes of a game file share it. */
let shelved = "";
/** @type {History} */
let history = { work: blank(""), past: [], future: [] };
let last = { what: "", when: 0 };
let keeping = Promise.resolve();
let isKept = true;

/** Fires a `change` event whenever the work changes. */
export const events = new EventTarget();

export const work = () => history.work;
export const canUndo = () => history.past.length > 0;
export const canRedo = () => history.future.length > 0;

/**
 * Fetches the autosaved work of every source, after any pending autosave has finished.
 * @returns {Promise<{ last: string | null, works: Record<string, History> }>}
 */
export const recall = () => keeping.then(() => post("recall"));

/**
 * Opens a source, and restores its autosaved work. If `instead` is given, that becomes the work, as an undoable step.
 * @param {string} source
 * @param {Partial<Work>} [instead]
 */
export async function open(source, instead) {
  const name = source.replace(/(\.game)\/[^/]*$/i, "$1");
  const kept = (await recall()).works[name];
  shelved = name;
  history = kept ?? { work: blank(source), past: [], future: [] };
  if (instead)
    history = { work: { ...blank(source), ...instead }, past: kept ? [...kept.past, kept.work] : [], future: [] };
  if (source !== name) history.work.source = source;
  last = { what: "", when: 0 };
  changed();
}

/**
 * Applies `edit` to a copy of the work, and makes the copy current as an undoable step.
 * @param {(work: Work) => void} edit
 * @param {string} what Names what is changed, so that quick changes to the same thing are merged into one undo step.
 */
export function change(edit, what = "") {
  const next = structuredClone(history.work);
  edit(next);
  if (JSON.stringify(next) === JSON.stringify(history.work)) return;
  const goesOn = what && what === last.what && Date.now() - last.when < ONE_STEP;
  history = {
    work: next,
    past: goesOn ? history.past : [...history.past, history.work].slice(-MOST_STEPS),
    future: [],
  };
  last = { what, when: Date.now() };
  changed();
}

/**
 * Sets a key as `--set` would, and drops any changes to its sub-keys. `null` resets the key.
 * @param {string} key
 * @param {string | null} value
 */
export function set(key, value) {
  change(({ now }) => {
    for (const old of within(key)) delete now.changes[old];
    if (value !== null) now.changes[key] = value;
  }, key);
}

/**
 * The changed keys that are `key` or its sub-keys, such as `rules.monsters.ogre.hp` for `rules.monsters`.
 * @param {string} key
 */
export function within(key) {
  return Object.keys(history.work.now.changes).filter((it) => it === key || it.startsWith(`${key}.`));
}

/**
 * Undoes one step if `isBack`, and otherwise redoes one.
 * @param {boolean} isBack
 */
export function step(isBack) {
  const next = (isBack ? history.past : history.future).pop();
  if (!next) return;
  (isBack ? history.future : history.past).push(history.work);
  history.work = next;
  last = { what: "", when: 0 };
  changed();
}

/**
 * Records a saved file's new checksum throughout the history, so that an undo does not look like a conflict on the
 * disk.
 * @param {string} name
 * @param {number} stamp
 */
export function restamp(name, stamp) {
  for (const each of [history.work, ...history.past, ...history.future]) each.asRead[name] = stamp;
}

function changed() {
  events.dispatchEvent(new Event("change"));
  // At most one autosave is queued. It sends whatever the work is when its turn comes.
  if (!isKept) return;
  isKept = false;
  keeping = keeping.then(() => keep(false));
}

/**
 * Autosaves the work and its undo history to the server.
 * @param {boolean} isLeaving Whether the page is closing. Browsers then limit a request's size, so no history is sent.
 */
async function keep(isLeaving) {
  isKept = true;
  let room = isLeaving ? 0 : MOST_KEPT;
  const fits = (/** @type {Work} */ step) => (room -= JSON.stringify(step).length) > 0;
  const [past, future] = [history.past, history.future].map((steps) => steps.toReversed().filter(fits).toReversed());
  const alarm = byId("alarm");
  try {
    await post("remember", { source: shelved, work: { work: history.work, past, future } }, { keepalive: isLeaving });
    alarm.hidden = true;
  } catch (error) {
    alarm.replaceChildren("Your latest changes are only in this tab. ", ...messageOf(error));
    alarm.hidden = false;
  }
}

addEventListener("pagehide", () => isKept || keep(true));
addEventListener("beforeunload", (event) => byId("alarm").hidden || event.preventDefault());
