// The designer's work: what is changed, edited and pinned. It can be undone, and is kept by the server.

import { byId, messageOf } from "./dom.js";
import { post } from "./server.js";

/**
 * @typedef {{ changes: Record<string, string>, drafts: Record<string, string> }} Settings
 * @typedef {Settings & { name: string, variant?: string }} Pin `variant` is the name that it has in the scenario's file.
 * @typedef {{ source: string, now: Settings, pins: Pin[], metric: string | null, trials: string | null,
 *   asRead: Record<string, number | null> }} Work `asRead` has each draft's file's stamp from before it was edited.
 * @typedef {{ work: Work, past: Work[], future: Work[] }} History
 */

const MOST_STEPS = 100;
/** Of the steps that are kept between visits, in characters. */
const MOST_KEPT = 1_000_000;
/** Changes of one thing within so many milliseconds are one step. */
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

/** The name that it is kept under, which is the same for every mode of a game file. */
let shelved = "";
/** @type {History} */
let history = { work: blank(""), past: [], future: [] };
let last = { what: "", when: 0 };
let keeping = Promise.resolve();
let isKept = true;

/** It has a `change` event. */
export const events = new EventTarget();

export const work = () => history.work;
export const canUndo = () => history.past.length > 0;
export const canRedo = () => history.future.length > 0;

/** @returns {Promise<{ last: string | null, works: Record<string, History> }>} */
export const recall = () => keeping.then(() => post("recall"));

/**
 * Takes up a source where it was left.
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
 * @param {(work: Work) => void} edit
 * @param {string} what A name for what is changed, if a run of such changes is one step.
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
 * Sets a key as `--set` would, in place of any changes within it. `null` resets it.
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
 * The changed keys that are this one, or reach into it.
 * @param {string} key
 */
export function within(key) {
  return Object.keys(history.work.now.changes).filter((it) => it === key || it.startsWith(`${key}.`));
}

/** @param {boolean} isBack */
export function step(isBack) {
  const next = (isBack ? history.past : history.future).pop();
  if (!next) return;
  (isBack ? history.future : history.past).push(history.work);
  history.work = next;
  last = { what: "", when: 0 };
  changed();
}

/**
 * After a file is saved, undoing its edits must not look like a clash with the disk.
 * @param {string} name
 * @param {number} stamp
 */
export function restamp(name, stamp) {
  for (const each of [history.work, ...history.past, ...history.future]) each.asRead[name] = stamp;
}

function changed() {
  events.dispatchEvent(new Event("change"));
  // While one copy is on its way, only the latest waits behind it.
  if (!isKept) return;
  isKept = false;
  keeping = keeping.then(() => keep(false));
}

/** @param {boolean} isLeaving A browser sends only a little on behalf of a page that is closing. */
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
