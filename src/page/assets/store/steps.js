// The undo history of the settings and the pins. A step holds only the parts of the work that it changed, so undoing it
// leaves alone what another tab has done since. Typing in a file has a history of its own, in its editor.

import { isSame } from "./outbox.js";

/**
 * @typedef {import("./outbox.js").Work} Work
 * @typedef {{ before: Partial<Work>, after: Partial<Work> }} Step
 * @typedef {{ past: Step[], future: Step[] }} History
 */

const MOST_STEPS = 100;
/** The most characters of history that are autosaved. */
const MOST_KEPT = 1_000_000;

/**
 * @param {History} history
 * @param {Work} before
 * @param {Work} after
 * @param {boolean} goesOn Whether it is one step with the last, as the moves of one drag are.
 * @returns {History}
 */
export function recorded({ past }, before, after, goesOn) {
  const fields = /** @type {(keyof Work)[]} */ (Object.keys(after)).filter((it) => !isSame(before[it], after[it]));
  const [was, is] = [before, after].map((work) => Object.fromEntries(fields.map((field) => [field, work[field]])));
  const last = goesOn ? past.at(-1) : undefined;
  const step = { before: { ...was, ...last?.before }, after: { ...last?.after, ...is } };
  return { past: [...(last ? past.slice(0, -1) : past), step].slice(-MOST_STEPS), future: [] };
}

/**
 * Changes the entries in which `from` and `to` differ. The others stay as they are `now`.
 * @template T
 * @param {[string, T][][]} lists
 */
function patched(...lists) {
  const [now, from, to] = lists.map((entries) => new Map(entries));
  const next = new Map(to);
  for (const key of new Set([...now.keys(), ...from.keys()])) {
    const value = now.get(key);
    if (!isSame(from.get(key), to.get(key))) continue;
    if (value === undefined) next.delete(key);
    else next.set(key, value);
  }
  return [...next];
}

/**
 * The work after a step has been taken, in either direction.
 * @param {Work} work
 * @param {Partial<Work>} from
 * @param {Partial<Work>} to
 * @returns {Work}
 */
export function stepped(work, from, to) {
  const changes = patched(...[work, from, to].map((it) => Object.entries(it.changes ?? {})));
  const named = (/** @type {Partial<Work>} */ { pins = [] }) =>
    pins.map((pin) => /** @type {[string, typeof pin]} */ ([pin.name, pin]));
  const drafts = { ...work.drafts };
  for (const name of Object.keys({ ...from.drafts, ...to.drafts })) {
    // A file that has been edited since keeps its edits.
    if (drafts[name]?.text !== from.drafts?.[name]?.text) continue;
    if (to.drafts?.[name]) drafts[name] = to.drafts[name];
    else delete drafts[name];
  }
  return {
    changes: Object.fromEntries(changes),
    drafts,
    pins: patched(...[work, from, to].map(named)).map(([, pin]) => pin),
    metric: from.metric === to.metric ? work.metric : (to.metric ?? null),
    trials: from.trials === to.trials ? work.trials : (to.trials ?? null),
  };
}

/**
 * The same history after a save has changed the scenario's own values. A step that left a key alone now names the value
 * that the key had then.
 * @param {History} history
 * @param {Record<string, string>} was
 * @returns {History}
 */
export function rebased({ past, future }, was) {
  const side = (/** @type {Partial<Work>} */ work) => ({
    ...work,
    changes: work.changes && { ...was, ...work.changes },
    pins: work.pins?.map((pin) => ({ ...pin, changes: { ...was, ...pin.changes } })),
  });
  const step = (/** @type {Step} */ { before, after }) => ({ before: side(before), after: side(after) });
  return { past: past.map(step), future: future.map(step) };
}

/** The nearest steps, as far as there is room to autosave them. @param {History} history @returns {History} */
export function trimmed(history) {
  let room = MOST_KEPT;
  const nearest = (/** @type {Step[]} */ steps) =>
    steps.slice(steps.findLastIndex((step) => (room -= JSON.stringify(step).length) < 0) + 1);
  return { past: nearest(history.past), future: nearest(history.future) };
}
