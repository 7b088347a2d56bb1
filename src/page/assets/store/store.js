// The one store that owns the designer's work on the open game: the changed settings, the edited files and the pins. It
// also knows the files as they are on the disk. Every view is drawn from it, and changes the work only through it.

import { source } from "../address.js";
import { Signal } from "../dom.js";
import { ServerGone } from "../transport.js";
import { Outbox, blank, isSame } from "./outbox.js";
import { rebased, recorded, stepped, trimmed } from "./steps.js";

/**
 * @typedef {import("./outbox.js").Work} Work
 * @typedef {import("./steps.js").History} History
 */

/** Changes to the same thing within this many milliseconds are merged into one undo step. */
const ONE_STEP = 1000;

/** Emits when what is to be played has changed: the work, or a file on the disk. @type {Signal} */
export const changed = new Signal();
/** Emits when anything in the store may have changed. @type {Signal} */
export const updated = new Signal();
/** Emits the name of a file whose changes on the disk have been merged with its unsaved edits. @type {Signal<string>} */
export const merged = new Signal();

/** One visit to one game. */
class Session {
  /** By name. @type {Record<string, import("./outbox.js").File>} */
  files = {};
  /** The names of the files that the game was last read from. @type {string[]} */
  inUse = [];
  /** @type {History} */
  history = { past: [], future: [] };
  /** The history as the server has it. */
  keptHistory = this.history;
  /** By file: the texts that were saved over or discarded before this visit. @type {Record<string, string[]>} */
  earlier = {};
  /** By file: the text that this tab last gave it. @type {Record<string, string>} */
  ownTexts = {};
  /** @type {import("./outbox.js").Clash[]} */
  clashes = [];
  /** Why the server does not keep the work, if it does not. */
  unkept = "";
  isLoaded = false;
  /** The work as the views last saw it. */
  shown = blank();
  lastChange = { what: "", when: 0 };
  /** Exchanges with the server take turns. @type {Promise<unknown>} */
  queue = Promise.resolve();
  isQueued = false;

  /** @param {string} game */
  constructor(game) {
    this.outbox = new Outbox(game);
  }
}

/** Its game is empty on the start screen. */
export let session = new Session("");

export const work = () => session.outbox.work;
/** A file's text with any unsaved edits. `null` if there is no such file, or it cannot be read. */
export const textOf = (/** @type {string} */ name) => work().drafts[name]?.text ?? session.files[name]?.text ?? null;
export const unsavedFiles = () => Object.keys(work().drafts);

/** The names of the designer's own files of this game. */
export function ownFiles() {
  const isThere = (/** @type {string} */ name) => textOf(name) !== null || session.files[name]?.problem;
  return [...new Set([...session.inUse, ...unsavedFiles()])].filter(isThere);
}

/** The work as the server's questions take it. */
export function asked() {
  const { changes, drafts, ...rest } = work();
  const texts = Object.fromEntries(Object.entries(drafts).map(([name, { text }]) => [name, text]));
  return { source: source(), now: { changes, drafts: texts }, ...rest };
}

/**
 * Leaves the open game, and opens another with its stored work. What the last one has not delivered stays in the browser.
 * @param {string} game
 * @param {Work[]} [carried] The versions of an outbox from another server's page.
 */
export function open(game, carried) {
  session.queue.then(session.outbox.close);
  session = new Session(game);
  if (carried) session.outbox.takeOver(carried);
  updated.emit();
}

/** Notes the mode that the game is shown in. The first visit loads the game's work. @param {string} mode */
export const visit = (mode) => exchange(session, { visit: { mode: mode || null } });

/** Delivers any edits, and fetches what has changed elsewhere. A failure is left for the next time to mend. */
export function sync() {
  const own = session;
  if (own.isQueued || !own.outbox.game) return;
  own.isQueued = true;
  own.queue.then(() => (own.isQueued = false));
  exchange(own, {}).catch(() => {});
}

/**
 * @param {Session} own
 * @param {import("./outbox.js").Wishes} wishes
 * @param {string} [side] The designer's answer to the clashes that are shown now.
 */
function exchange(own, wishes, side) {
  const answer = side ? { side, clashes: own.clashes } : undefined;
  const done = own.queue.then(async () => {
    const [{ outbox, history }, files] = [own, own.inUse];
    try {
      const unkeptHistory = history === own.keptHistory ? undefined : trimmed(history);
      const reply = await outbox.deliver({ files, answer }, { history: unkeptHistory, ...wishes });
      own.keptHistory = history;
      if (own === session) receive(reply, Boolean(answer));
      return reply;
    } catch (error) {
      if (!(error instanceof ServerGone)) own.unkept = error instanceof Error ? error.message : String(error);
      if (own === session) updated.emit();
      throw error;
    }
  });
  own.queue = done.catch(() => {});
  return done;
}

/** @param {import("./outbox.js").Reply} reply @param {boolean} isAnAnswer */
function receive({ files, clashes, unkept, entry, saved }, isAnAnswer) {
  const { shown, files: known, isLoaded } = session;
  Object.assign(session, { files: { ...known, ...files }, clashes, unkept: unkept ?? "" });
  if (entry && !isLoaded) {
    session.keptHistory = session.history = entry.history ?? session.history;
    Object.assign(session, { earlier: entry.earlier, isLoaded: true });
  }
  if (!session.isLoaded) return;
  if (session.outbox.adopt(sync)) sync();
  for (const [name, draft] of Object.entries(shown.drafts)) {
    const now = work().drafts[name];
    if (isAnAnswer) session.ownTexts[name] = textOf(name) ?? "";
    else if (now && now.base !== draft.base && now.text !== draft.text && !saved.includes(name)) merged.emit(name);
  }
  const hasChanged = Object.keys(files).some((name) => name in known && known[name].stamp !== files[name].stamp);
  announce(!isLoaded || hasChanged || !isAlike(shown, work()));
}

/** Whether two works are the same, however the server has ordered and filled in their fields. @param {Work[]} works */
function isAlike(...works) {
  const [one, other] = works.map(({ changes, drafts, pins, metric, trials }) => [
    changes,
    Object.keys(drafts)
      .sort()
      .map((name) => [name, drafts[name].text]),
    pins.map((pin) => [pin.name, pin.changes, pin.drafts]),
    [metric, trials],
  ]);
  return isSame(one, other);
}

/** @param {boolean} hasChanged */
function announce(hasChanged) {
  session.shown = work();
  if (hasChanged) changed.emit();
  updated.emit();
}

/** @param {Work} next */
function commit(next) {
  session.outbox.add(next);
  announce(true);
  sync();
}

/**
 * Has the store follow these files on the disk.
 * @param {string[]} names
 */
export function use(names) {
  if (isSame(names, session.inUse)) return;
  session.inUse = names;
  if (names.some((name) => !(name in session.files))) sync();
  updated.emit();
}

/**
 * Applies `edit` to a copy of the work, and makes the copy current, as a step that can be undone.
 * @param {(work: Work) => void} edit
 * @param {string} what Names what is changed, so that quick changes to the same thing are merged into one undo step.
 */
export function change(edit, what = "") {
  const [next, last] = [structuredClone(work()), session.lastChange];
  edit(next);
  if (isSame(next, work())) return;
  const goesOn = Boolean(what) && what === last.what && Date.now() - last.when < ONE_STEP;
  session.history = recorded(session.history, work(), next, goesOn);
  session.lastChange = { what, when: Date.now() };
  commit(next);
}

/**
 * Sets a key as `--set` would, and drops any changes to its sub-keys. `null` resets the key.
 * @param {string} key
 * @param {string | null} value
 */
export function set(key, value) {
  change(({ changes }) => {
    for (const old of within(key)) delete changes[old];
    if (value !== null) changes[key] = value;
  }, key);
}

/**
 * The changed keys that are `key` or its sub-keys, such as `rules.monsters.ogre.hp` for `rules.monsters`.
 * @param {string} key
 */
export function within(key) {
  return Object.keys(work().changes).filter((it) => it === key || it.startsWith(`${key}.`));
}

/**
 * Gives a file this text, as an unsaved edit. `null` discards its edits.
 * @param {string} name
 * @param {string | null} text
 */
export function edit(name, text) {
  const { [name]: draft, ...others } = work().drafts;
  const onDisk = session.files[name]?.text ?? null;
  const base = draft ? draft.base : onDisk;
  session.ownTexts[name] = text ?? onDisk ?? "";
  const hasNoEdits = text === null || (text === base && base === onDisk);
  commit({ ...work(), drafts: hasNoEdits ? others : { ...work().drafts, [name]: { text, base } } });
}

/**
 * Undoes one step of the settings and the pins if `isBack`, and otherwise redoes one. Returns the keys that it changed.
 * @param {boolean} isBack
 */
export function step(isBack) {
  const [{ past, future }, before] = [session.history, work().changes];
  const taken = (isBack ? past : future).at(-1);
  if (!taken) return [];
  session.history = isBack
    ? { past: past.slice(0, -1), future: [...future, taken] }
    : { past: [...past, taken], future: future.slice(0, -1) };
  session.lastChange = { what: "", when: 0 };
  commit(isBack ? stepped(work(), taken.after, taken.before) : stepped(work(), taken.before, taken.after));
  return Object.keys({ ...before, ...work().changes }).filter((key) => before[key] !== work().changes[key]);
}

/** Settles the clashes that are shown. @param {"mine" | "theirs" | "both"} side */
export const settle = (side) => exchange(session, {}, side);

/** Writes every edited file to the disk, and returns their names. It fails unless all were written. */
export async function saveFiles() {
  const [own, { files }, { drafts }] = [session, session, work()];
  const { saved, unsaved, clashes } = await exchange(own, { saves: true });
  // A pin knows the disk as it was. What this page has written there is no change from outside.
  const pins = structuredClone(work().pins);
  for (const name of saved.filter((name) => own.files[name]?.text === drafts[name]?.text))
    for (const { stamps } of pins)
      if ((stamps[name] ?? null) === (files[name]?.stamp ?? null)) stamps[name] = own.files[name].stamp;
  if (own === session && !isSame(pins, work().pins)) {
    own.outbox.add({ ...work(), pins });
    sync();
  }
  if (clashes.length > 0) throw new Error("nothing was saved: first choose between the two versions.");
  if (unsaved) throw new Error(unsaved);
  return saved;
}

/**
 * Takes up the work as it stands after the settings have been saved in the open scenario's own file.
 * @param {Work} next
 * @param {Record<string, string>} was What the saved keys were before.
 */
export function afterSaving(next, was) {
  session.history = rebased(session.history, was);
  session.lastChange = { what: "", when: 0 };
  commit(next);
}

/**
 * Gives another game its work, in place of any that it had. It does not open the game.
 * @param {string} game
 * @param {Work} next
 * @param {import("./outbox.js").Wishes} wishes
 */
export async function begin(game, next, wishes = {}) {
  const outbox = new Outbox(game);
  try {
    await outbox.deliver({ files: [] }, {});
    outbox.add(next);
    const { unsaved } = await outbox.deliver({ files: [] }, { history: { past: [], future: [] }, ...wishes });
    if (unsaved) throw new Error(unsaved);
  } finally {
    outbox.close();
  }
}
