// The designer's files, which every tab shares through IndexedDB. Their unsaved work is one of the files.
//
// The database counts its revisions. A change is stored only if no other tab has written since the files were read, and
// is otherwise worked out again (optimistic concurrency). If the database fails, the files live on in this tab alone.

import { Signal, download } from "../../page/assets/dom.js";

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {Map<string, Bytes>} Files By name, with `/` after each folder.
 * @typedef {Map<string, Bytes | null>} Changes `null` removes a file.
 */

/** This is a stored format: the database, its version, and its two object stores. */
const [NAME, VERSION, FILES, REVISION] = ["tabletune", 1, "files", "revision"];
const otherTabs = new BroadcastChannel("tabletune files");

export const stored = {
  /** As this tab last saw them. @type {Files} */
  files: new Map(),
  /** Why the database lacks the latest changes, if it does. */
  trouble: "",
  /** Emits after every update. @type {Signal} */
  updated: new Signal(),
  /** Emits when the files have changed other than by one of this tab's requests. @type {Signal} */
  changedElsewhere: new Signal(),
};
otherTabs.onmessage = () => stored.changedElsewhere.emit();

/** The revision that `stored.files` rests on, and the changes since then that the database has not taken. */
let [revision, unstored] = [-1, /** @type {Changes} */ (new Map())];
/** Updates take turns. @type {Promise<unknown>} */
let queue = Promise.resolve();

export const hasUnstoredChanges = () => unstored.size > 0;
/** Whether a file is the designer's, and not the page's. @param {string} name */
export const isADesignersFile = (name) => !name.startsWith(".");

/** @param {string} name */
export function downloadFile(name) {
  download(name.slice(name.lastIndexOf("/") + 1), stored.files.get(name) ?? "");
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Runs one transaction, and returns once it is committed.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(files: IDBObjectStore, revisions: IDBObjectStore, latest: number) => Promise<T>} act
 */
async function transact(mode, act) {
  const opening = indexedDB.open(NAME, VERSION);
  opening.onupgradeneeded = () => [FILES, REVISION].forEach((name) => opening.result.createObjectStore(name));
  const database = await resultOf(opening);
  const transaction = database.transaction([FILES, REVISION], mode);
  database.close();
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [files, revisions] = [transaction.objectStore(FILES), transaction.objectStore(REVISION)];
  const acted = resultOf(revisions.get(REVISION)).then((latest) => act(files, revisions, latest ?? 0));
  acted.catch(() => transaction.error ?? transaction.abort());
  return (await Promise.all([acted, committed]))[0];
}

/** Reads the files again, if another tab has changed them. */
function catchUp() {
  return transact("readonly", async (files, _revisions, latest) => {
    if (latest === revision) return;
    const [names, contents] = await Promise.all([resultOf(files.getAllKeys()), resultOf(files.getAll())]);
    [revision, stored.files] = [latest, new Map(names.map((name, place) => [String(name), contents[place]]))];
  });
}

/** Returns false, and writes nothing, if another tab has written first. @param {Changes} changes */
async function write(changes) {
  const isWritten = await transact("readwrite", async (files, revisions, latest) => {
    if (latest !== revision) return false;
    changes.forEach((bytes, name) => (bytes ? files.put(bytes, name) : files.delete(name)));
    revisions.put(latest + 1, REVISION);
    return true;
  });
  if (!isWritten) return false;
  [revision, unstored, stored.trouble] = [revision + 1, new Map(), ""];
  otherTabs.postMessage(null);
  return true;
}

/** @param {unknown} error */
function noteTrouble(error) {
  const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
  stored.trouble = isFull ? "This browser's storage is full." : "This browser does not let the page store anything.";
}

/**
 * Changes the files as one step. `work` is called again whenever another tab has written meanwhile.
 * @template {{ written: Changes }} T
 * @param {(files: Files) => Promise<T>} work
 */
export function update(work) {
  const done = queue.then(async () => {
    for (;;) {
      // Once this tab has changes of its own that are not stored, it no longer follows the others.
      const isApart = hasUnstoredChanges();
      if (!isApart) await catchUp().catch(noteTrouble);
      const outcome = await work(stored.files);
      const changes = new Map([...unstored, ...outcome.written]);
      const isWritten = outcome.written.size === 0 || (await write(changes).catch(noteTrouble));
      if (isWritten === false && !isApart) continue;
      if (!isWritten) unstored = changes;
      outcome.written.forEach((bytes, name) => (bytes ? stored.files.set(name, bytes) : stored.files.delete(name)));
      stored.updated.emit();
      return outcome;
    }
  });
  queue = done.catch(() => {});
  return done;
}
