// The Rules tab: the list of the game's files, an editor for each, and what the checker has to say of them.

import { go, inTheAddress, view } from "../address.js";
import { Signal, andList, byId, make, ofKind, prose, refill } from "../dom.js";
import { plainEditor } from "../editor/plain.js";
import { sheetEditor } from "../editor/sheet.js";
import { news, run, stale } from "../run.js";
import { Line } from "../server.js";
import { post } from "../transport.js";
import { asked, edit, ownFiles, saveFiles, session, textOf, unsavedFiles, updated } from "../store/store.js";
import { attempt, notify } from "./banner.js";
import { drawOverrulings } from "./overrulings.js";

/**
 * @typedef {import("../editor/versions.js").Editor} Editor
 * @typedef {import("../editor/help.js").Symbol} Symbol
 * @typedef {{ library: Record<string, string>, builtIns: Symbol[], symbols: Symbol[] | null }} Reference
 */

/** How long typing must pause before the editor's names are fetched again, in milliseconds. */
const PAUSE = 300;
const [names, asText, counting] = [
  ofKind("file-name", HTMLSelectElement),
  ofKind("as-text", HTMLInputElement),
  new Line(),
];

/** Emits when another editor is in view, or its history has changed. @type {Signal} */
export const editorChanged = new Signal();
/** Emits the line that the caret has moved to. @type {Signal<number>} */
export const caretMoved = new Signal();

/** What belongs to one visit to one game. */
const fresh = () => ({
  session,
  /** By kind and file. Each keeps its own place and history. @type {Map<string, Editor>} */
  editors: new Map(),
  /** @type {Reference} */
  reference: { library: {}, builtIns: [], symbols: null },
  /** @type {import("../editor/versions.js").Remark[]} */
  remarks: [],
  /** By file and line. @type {Record<string, Record<string, string>>} */
  counts: {},
  /** Whether the counts and the reference have been asked for since the last change. */
  isCounted: false,
  isReferenced: false,
});
let tab = fresh();
/** The editor in view, and what it has been given. @type {{ editor?: Editor, remarks?: object, counts?: object }} */
let shown = {};
/** Makes an editor for a text. It is `null` until it is known which kind there is.
 * @type {((opening: import("../editor/versions.js").Opening) => Editor) | null} */
let textEditor = null;
let timer = 0;

export const shownEditor = () => shown.editor;
/** The text of one of the library's files that the game builds on. */
export const libraryText = (/** @type {string} */ name) => tab.reference.library[name];
const allFiles = () => [...ownFiles(), ...Object.keys(tab.reference.library)];

/** The file in view: the one in the address, or else the game's rules. */
export function shownFile() {
  const [all, { file }] = [allFiles(), view()];
  return all.includes(file) ? file : (all.find((name) => /\.game$/i.test(name)) ?? all[0] ?? "");
}

/** @param {boolean} isBundled Whether the program was built with CodeMirror. */
export async function useTheFullEditor(isBundled) {
  const isWanted = isBundled && inTheAddress("editor") !== "plain";
  const full = isWanted ? await import("../editor/codemirror.js").catch(() => null) : null;
  const symbols = () => [...tab.reference.builtIns, ...(tab.reference.symbols ?? [])];
  textEditor = full ? (opening) => full.codeMirror(opening, symbols) : plainEditor;
  byId("no-editor").hidden = Boolean(full);
  draw();
}

/** Shows a line of a file. @param {string} file @param {number} line */
export function showLine(file, line) {
  const inTheLibrary = `library:/${file}`;
  go({ tab: "rules", file: ownFiles().includes(file) || !libraryText(inTheLibrary) ? file : inTheLibrary });
  draw();
  shown.editor?.reveal(line, true);
}

/** @param {string} name @param {string} text */
function editorOf(name, text) {
  const isReadOnly = name in tab.reference.library;
  const separator = isReadOnly ? /\.csv$/i.test(name) && "," : session.files[name]?.separator;
  const isASheet = Boolean(separator) && !asText.checked;
  const key = `${isASheet} ${name}`;
  if (tab.editors.has(key) || !textEditor) return tab.editors.get(key);
  const texts = [...(session.earlier[name] ?? []), session.files[name]?.text ?? text, text];
  const versions = texts.filter((it, place) => it !== texts[place + 1]);
  /** @type {import("../editor/versions.js").Opening} */
  const opening = {
    name,
    versions,
    isReadOnly,
    onEdit: (text) => edit(name, text),
    onMove: (line) => caretMoved.emit(line),
  };
  const editor = isASheet && separator ? sheetEditor(opening, separator) : textEditor(opening);
  tab.editors.set(key, editor);
  byId("editor").append(editor.element);
  return editor;
}

function draw() {
  if (tab.session !== session) {
    tab.editors.forEach(({ element }) => element.remove());
    [tab, shown] = [fresh(), {}];
  }
  if (view().tab !== "rules") return;
  fetchNotes();
  const name = shownFile();
  const text = libraryText(name) ?? textOf(name);
  // A table cannot be shown until the server has said what parts its cells.
  const editor = text !== null && (name in session.files || libraryText(name)) ? editorOf(name, text) : undefined;
  for (const it of tab.editors.values()) it.element.classList.toggle("shown", it === editor);
  if (editor !== shown.editor) shown = { editor };
  editor?.show(text ?? "", text === session.ownTexts[name]);
  if (shown.remarks !== tab.remarks) editor?.mark(tab.remarks.filter((it) => isOf(it.name, name)));
  if (shown.counts !== tab.counts) editor?.count(tab.counts[name.replace(/.*\//, "")] ?? {});
  if (shown.remarks !== tab.remarks)
    refill(
      byId("mistakes"),
      tab.remarks.map((it) => make("li", {}, pointer(it, name))),
    );
  Object.assign(shown, { remarks: tab.remarks, counts: tab.counts });
  drawTheBar(name);
  drawOverrulings(name);
  byId("margin-agent").hidden = run.base === null;
  editorChanged.emit();
}

/** Whether a name in a message means this file. @param {string} named @param {string} file */
const isOf = (named, file) => named === file || (file === `library:/${named}` && !ownFiles().includes(named));

/** @param {string} name */
function drawTheBar(name) {
  const [unsaved, file, isReadOnly] = [unsavedFiles(), session.files[name], Boolean(libraryText(name))];
  const label = (/** @type {string} */ it) => it.replace("library:/", "library/") + (unsaved.includes(it) ? " •" : "");
  const labels = allFiles().map(label);
  if (String(labels) !== String([...names.options].map((it) => it.text)))
    names.replaceChildren(...allFiles().map((it, place) => new Option(labels[place], it)));
  names.value = name;
  const [isUnsaved, isNew] = [unsaved.includes(name), file?.text === null && !file.problem];
  byId("file-state").textContent = isReadOnly
    ? "Read only"
    : isUnsaved
      ? "Unsaved"
      : file?.problem || !name
        ? ""
        : "Saved";
  byId("as-text-label").hidden = !/\.csv$/i.test(name);
  byId("save-file").hidden = ownFiles().length === 0;
  byId("save-file").setAttribute("aria-disabled", String(unsaved.length === 0));
  byId("revert").hidden = !isUnsaved || (isNew && name !== view().game);
  byId("revert").textContent = isNew ? "Discard" : "Discard edits";
  byId("rename").hidden = !isUnsaved || !isNew || name !== view().game;
  byId("unreadable").hidden = !file?.problem || isUnsaved;
  byId("unreadable").replaceChildren(
    `${name} cannot be shown, and the page will not write over it. `,
    ...prose(file?.problem ?? ""),
  );
}

/**
 * A button that shows an error or a warning, and goes to its line.
 * @param {import("../editor/versions.js").Remark} remark
 * @param {string} file The file in view.
 */
function pointer({ name, line, said, isWrong }, file) {
  const place = make(
    "b",
    {},
    `${isOf(name, file) ? "Line" : `${name.replace("library:/", "library/")}, line`} ${line}: `,
  );
  return make(
    "button",
    { type: "button", className: isWrong ? "" : "doubt", onclick: () => showLine(name, line) },
    place,
    ...prose(said),
  );
}

/** Fetches the editor's names and the margin's counts, once for each change, when the server has time for them. */
function fetchNotes() {
  const own = tab;
  if (!own.isReferenced && session.isLoaded && run.isSound !== null) {
    own.isReferenced = true;
    const fetch = async () => {
      /** @type {Reference | null} */
      const reference = await post("reference", asked()).catch(() => null);
      if (reference) own.reference = { ...reference, symbols: reference.symbols ?? own.reference.symbols };
      draw();
    };
    timer = setTimeout(fetch, own.reference.builtIns.length > 0 ? PAUSE : 0);
  }
  if (!own.isCounted && run.isDone) {
    own.isCounted = true;
    counting.ask({ question: "margin", work: asked() }, ({ margin }) => {
      own.counts = margin ?? own.counts;
      if (margin) draw();
    });
  }
}

stale.listen(() => {
  counting.hangUp();
  clearTimeout(timer);
  Object.assign(tab, { counts: {}, isCounted: false, isReferenced: false });
});

news.listen(({ setup, cautions, error, done }) => {
  const places = (cautions ?? (error && [error]))?.flatMap((it) => it.places);
  const inFiles = places?.filter(({ name }) => /\.(game|csv|toml)$/i.test(name));
  tab.remarks = inFiles?.map((it) => ({ ...it, isWrong: Boolean(error) })) ?? tab.remarks;
  if (setup || inFiles || done) draw();
});

export function saveEdits() {
  attempt(async () => {
    const saved = await saveFiles();
    if (saved.length > 0) notify(`Saved ${andList(saved)}.`);
  });
}

byId("save-file").onclick = saveEdits;
names.onchange = () => go({ file: names.value });
asText.onchange = draw;
// An editor may not be changed in the middle of its own change, so it is drawn just after.
updated.listen(() => queueMicrotask(draw));
