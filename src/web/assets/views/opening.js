// Takes in files that are picked or dropped, and opens the game among them. No file is replaced without asking.

import { go, view } from "../../../page/assets/address.js";
import { andList, byId, ofKind } from "../../../page/assets/dom.js";
import { attempt, notify } from "../../../page/assets/views/banner.js";
import { showStart } from "../../../page/assets/views/start.js";
import { stored, update } from "../storage.js";
import { post } from "../transport.js";

/** @typedef {import("../storage.js").Files} Files @typedef {[name: string, file: File]} Named */

/** The limits on one opening: its files, the entries of the folders that are searched, and the megabytes of a file. */
const [MOST_FILES, MOST_ENTRIES, MOST_MEGABYTES, MOST_BACKUP_MEGABYTES] = [500, 20_000, 4, 64];

const isUsable = (/** @type {string} */ name) => /\.(game|toml|csv)$/i.test(name) && !/(^|\/)\./.test(name);
const quoted = (/** @type {string[]} */ names) =>
  andList([...names.slice(0, 4).map((it) => `“${it}”`), ...(names.length > 4 ? [`${names.length - 4} more`] : [])]);

/**
 * Unpacks an archive into a new folder, opens its game, and returns the folder's name.
 * @param {unknown} archive
 * @param {string} stem
 */
export async function unpack(archive, stem) {
  /** @type {{ folder: string, first: { game: string, mode: string | null } | null }} */
  const { folder, first } = await post("unpack", { archive, stem });
  if (first) go({ game: first.game, mode: first.mode ?? "" });
  else showStart();
  return folder;
}

/** @param {File} backup */
async function restore(backup) {
  try {
    if (backup.size > MOST_BACKUP_MEGABYTES << 20) throw new Error(`it is larger than ${MOST_BACKUP_MEGABYTES} MB.`);
    const archive = await new Response(backup).json().catch(() => Promise.reject(new Error("it is not whole JSON.")));
    notify(`Your work from “${backup.name}” is now in the folder “${await unpack(archive, "restored")}”.`);
  } catch (error) {
    notify(`“${backup.name}” cannot be opened: ${error instanceof Error ? error.message : error}`, true);
  }
}

/**
 * Asks what to do about files whose names are taken.
 * @param {string[]} names
 * @returns {Promise<string>} "both", "replace", or nothing.
 */
function askAbout(names) {
  const dialog = ofKind("replacing", HTMLDialogElement);
  byId("replacing-text").textContent =
    `This browser already has ${quoted(names)}, with other text. Keeping both puts what you opened in a new folder.`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** The names of those of these files that differ from a stored file of the same name. @param {Files} opened */
function clashesOf(opened) {
  const differs = (/** @type {string} */ name) =>
    stored.files.has(name) && stored.files.get(name)?.join() !== opened.get(name)?.join();
  return [...opened.keys()].filter(differs);
}

/** @param {string} folder @param {Files} files @returns {Files} */
const inFolder = (folder, files) => new Map([...files].map(([name, bytes]) => [folder + name, bytes]));

function freeFolder() {
  const names = [...stored.files.keys()];
  for (let number = 1; ; number++)
    if (!names.some((name) => name.startsWith(`opened-${number}/`))) return `opened-${number}/`;
}

/** @param {Named[]} given */
async function open(given) {
  if (given.length === 1 && /\.json$/i.test(given[0][0])) return restore(given[0][1]);
  const usable = given.filter(([name]) => isUsable(name));
  const large = usable.filter(([, file]) => file.size > MOST_MEGABYTES << 20).map(([name]) => name);
  if (usable.length === 0) throw new Error("nothing was opened: the page takes `.game`, `.toml` and `.csv` files.");
  if (usable.length > MOST_FILES) throw new Error(`nothing was opened: that is more than ${MOST_FILES} files.`);
  if (large.length > 0)
    throw new Error(`nothing was opened, as the limit is ${MOST_MEGABYTES} MB for ${quoted(large)}.`);

  /** @type {Files} */
  let files = new Map();
  for (const [name, file] of usable) files.set(name, new Uint8Array(await file.arrayBuffer()));
  // Tables that come alone are for the game that is open.
  const [areTables, { game }] = [usable.every(([name]) => /\.csv$/i.test(name)), view()];
  if (areTables && stored.files.has(game)) files = inFolder(game.slice(0, game.lastIndexOf("/") + 1), files);

  const { written } = await update(async () => {
    const clashes = clashesOf(files);
    const answer = clashes.length > 0 ? await askAbout(clashes) : "replace";
    return { written: answer === "replace" ? files : answer ? inFolder(freeFolder(), files) : new Map() };
  });
  if (written.size === 0) return;
  stored.changedElsewhere.emit();

  const names = [...written.keys()];
  const [scenarios, games] = [/\.toml$/i, /\.game$/i].map((kind) => names.filter((name) => kind.test(name)));
  const playable = scenarios.length === 1 && games.length <= 1 ? scenarios : [...scenarios, ...games];
  const leftOut = given.map(([name]) => name).filter((name) => !isUsable(name) && !name.includes("/"));
  const why = ` It left out ${quoted(leftOut)}, as it takes only \`.game\`, \`.toml\` and \`.csv\` files.`;
  notify(`The page now has its own copy of ${quoted(names)}.${leftOut.length > 0 ? why : ""}`, leftOut.length > 0);
  if (playable.length === 1) go({ game: playable[0] });
  else if (playable.length > 1) go({ game: "" });
  if (!view().game) showStart();
}

/**
 * The files among what was dropped, and in its folders.
 * @param {FileSystemEntry[]} entries
 */
async function filesIn(entries) {
  /** @type {Named[]} */
  const found = [];
  for (const entry of entries) {
    if (entries.length > MOST_ENTRIES) throw new Error("nothing was opened: that folder is too large to search.");
    if (entry.isFile) {
      const file = await new Promise((...callbacks) => /** @type {FileSystemFileEntry} */ (entry).file(...callbacks));
      found.push([entry.fullPath.slice(1), file]);
    } else if (!entry.name.startsWith(".")) {
      const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
      /** @type {() => Promise<FileSystemEntry[]>} */
      const next = () => new Promise((...callbacks) => reader.readEntries(...callbacks));
      for (let more; (more = await next()).length > 0;) entries.push(...more);
    }
  }
  return found;
}

/** @param {FileList | null} list @returns {Named[]} */
const named = (list) => [...(list ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);

for (const [button, id] of [
  ["open-files", "file-picker"],
  ["open-folder", "folder-picker"],
]) {
  const picker = ofKind(id, HTMLInputElement);
  byId(button).onclick = () => picker.click();
  picker.onchange = () => attempt(() => open(named(picker.files)).finally(() => (picker.value = "")));
}

/** A file picker takes its own drops. @param {DragEvent} event */
function isForThePage({ dataTransfer, target }) {
  return dataTransfer?.types.includes("Files") && !(target instanceof HTMLInputElement && target.type === "file");
}

addEventListener("dragover", (event) => isForThePage(event) && event.preventDefault());
// This comes before the editor's own handler, which would paste a file's text into the rules.
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer || !isForThePage(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    const files = named(event.dataTransfer.files);
    attempt(async () => open(entries.some((it) => it.isDirectory) ? await filesIn(entries) : files));
  },
  true,
);
