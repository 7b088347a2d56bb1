// The Rules tab: a text editor for the game's files. Its margin (gutter) marks errors, and shows how often each line
// runs in a trial.

import { byId, link, make, messageOf, ofKind, prose } from "./dom.js";
import { Line, post } from "./server.js";
import { begin } from "./start.js";
import { change, open, restamp, work } from "./work.js";

/** @typedef {import("./work.js").Work} Work */

const INDENT = "    ";
const [area, names, margin] = [
  ofKind("text", HTMLTextAreaElement),
  ofKind("file-name", HTMLSelectElement),
  byId("margin"),
];
const counting = new Line();
/** @type {import("./server.js").Text[]} */
let texts = [];
/** @type {{ file: string, line: number, said: string, isWrong: boolean }[]} */
let remarks = [];
/** @type {Record<string, Record<string, string>>} */
let counts = {};
/** @type {string[]} The keys that the scenario file sets to something other than the game's defaults. */
let setInItsFile = [];
/** True just after Escape, when Tab moves the focus out of the editor and does not indent. */
let mayLeave = false;

const onDisk = (/** @type {string} */ name) => texts.find((it) => it.name === name);
const textOf = (/** @type {string} */ name) => work().now.drafts[name] ?? onDisk(name)?.text ?? "";

export const isInUse = (/** @type {string} */ name) => onDisk(name) !== undefined;
export const stampOf = (/** @type {string} */ name) => onDisk(name)?.stamp ?? null;
export const unsavedFiles = () => Object.keys(work().now.drafts).filter((name) => onDisk(name)?.text !== textOf(name));

/**
 * The current text of each editable file, by name, including unsaved edits.
 * @returns {Record<string, string>}
 */
export function editableTexts() {
  return Object.fromEntries(texts.filter((it) => !it.isFixed).map(({ name }) => [name, textOf(name)]));
}

/**
 * Sets files to the `wanted` texts. Each becomes a draft, unless it equals the file on the disk.
 * @param {Work} work
 * @param {Record<string, string>} wanted
 */
export function restoreTexts({ now, asRead }, wanted) {
  for (const [name, text] of Object.entries(wanted)) {
    if (!(name in now.drafts)) asRead[name] = stampOf(name);
    if (text === onDisk(name)?.text) delete now.drafts[name];
    else now.drafts[name] = text;
  }
}

export function clearRules() {
  texts = [];
  names.replaceChildren();
}

/** Clears the margin's counts, while new results are computed. */
export function awaitRules() {
  counting.hangUp();
  counts = {};
  draw();
}

/**
 * Updates the editor from one of the server's events.
 * @param {import("./server.js").News} news
 */
export function showRules({ texts: read, setup, cautions, error, done }) {
  const remark = (/** @type {import("./server.js").Problem} */ { lines }) =>
    lines
      .filter(([file]) => isInUse(file))
      .map(([file, line, said]) => ({ file, line, said, isWrong: Boolean(error) }));
  if (read) {
    const shown =
      read.find((it) => it.name === names.value) ?? read.find((it) => /\.game$/i.test(it.name) && !it.isFixed);
    texts = read;
    names.replaceChildren(
      ...read.map(({ name }) => new Option(name.replace("library:/", "library/"), name, false, name === shown?.name)),
    );
  }
  if (setup) offerCopy(setup);
  setInItsFile = setup?.setInItsFile ?? setInItsFile;
  if (cautions || error) remarks = (cautions ?? (error ? [error] : [])).flatMap(remark);
  if (read || setup || cautions || error) draw();
  if (done) count();
}

/** Fetches the margin's line counts, if the editor is visible and the main run has ended. */
export function count() {
  if (!area.checkVisibility() || byId("bench").ariaBusy === "true") return;
  counting.ask({ question: "margin", work: work() }, ({ margin }) => {
    counts = margin ?? counts;
    if (margin) draw();
  });
}

/**
 * Shows the offer to edit a copy, if the game's rules are read-only.
 * @param {import("./server.js").Setup} setup
 */
function offerCopy({ copy, mode }) {
  const why = byId("fixed-why");
  byId("fixed-rules").hidden = copy === null;
  why.textContent = texts.some((it) => it.isFixed)
    ? "These rules come with tabletune."
    : "This game is built in, and its rules are also a game file.";
  const name = `my-${copy?.split(/[ /]/).pop()}`;
  byId("copy-rules").onclick = () =>
    begin(copy ?? "", name, mode, work().now.changes).catch((error) => why.replaceChildren(...messageOf(error)));
}

function draw() {
  const [name, file] = [names.value, onDisk(names.value)];
  byId("file").hidden = !file;
  if (!file) return;
  const [text, isUnsaved] = [textOf(name), unsavedFiles().includes(name)];
  if (area.value !== text) area.value = text;
  area.readOnly = file.isFixed;
  byId("file-state").textContent = file.isFixed ? "Read only" : isUnsaved ? "Unsaved" : "Saved";
  byId("save-file").hidden = file.isFixed;
  ofKind("save-file", HTMLButtonElement).disabled = !isUnsaved;
  byId("revert").hidden = !isUnsaved || file.text === null;
  byId("conflict").hidden = !isUnsaved || file.stamp === null || file.stamp === work().asRead[name];

  const changed = Object.keys(work().now.changes).filter((key) => key !== "policy.name");
  const reset = link("Reset them", "Reset those settings", () =>
    change(({ now }) => changed.forEach((key) => delete now.changes[key])),
  );
  byId("overruled").replaceChildren(`Your changes under Settings overrule this text: ${changed.join(", ")}.`, reset);
  byId("overruled").hidden = changed.length === 0 || file.isFixed;

  byId("overruled-by-file").textContent = `${work().source} overrules this text: ${setInItsFile.join(", ")}.`;
  byId("overruled-by-file").hidden = setInItsFile.length === 0 || file.isFixed || /\.toml$/i.test(name);

  const own = remarks.filter((it) => it.file === name);
  const line = (/** @type {number} */ number) => {
    const wrong = own.find((it) => it.line === number && it.isWrong);
    const often = make("i", {}, counts[name]?.[number] ?? "");
    return make("div", { className: wrong ? "wrong" : "", title: wrong?.said ?? "" }, often, String(number));
  };
  margin.replaceChildren(...text.split("\n").map((_, place) => line(place + 1)));
  margin.scrollTop = area.scrollTop;
  byId("mistakes").replaceChildren(...remarks.map((it) => make("li", {}, pointer(it))));
}

/**
 * A button that shows an error or a warning, and selects its line when clicked.
 * @param {(typeof remarks)[number]} remark
 */
function pointer({ file, line, said, isWrong }) {
  const onclick = () => {
    names.value = file;
    draw();
    const lines = area.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, it) => sum + it.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    area.scrollTop = (margin.firstElementChild?.clientHeight ?? 0) * line - area.clientHeight / 2;
  };
  const place = make("b", {}, `${file === names.value ? "Line" : `${file}, line`} ${line}: `);
  return make("button", { type: "button", className: isWrong ? "" : "doubt", onclick }, place, ...prose(said));
}

/** @param {string} name */
export async function saveFile(name) {
  const text = textOf(name);
  const stamp = await post("save-file", { name, text, as_read: work().asRead[name] ?? null });
  restamp(name, stamp);
  Object.assign(onDisk(name) ?? {}, { text, stamp });
  // Keep the draft if more was typed while the file was being saved.
  change(({ now }) => now.drafts[name] === text && delete now.drafts[name]);
}

/**
 * Shows the error if a save fails.
 * @param {Promise<unknown>} saving
 */
function report(saving) {
  saving.catch((error) => byId("mistakes").replaceChildren(make("li", { className: "problem" }, ...messageOf(error))));
}

export const saveShownFile = () => unsavedFiles().includes(names.value) && report(saveFile(names.value));

area.oninput = () => change((work) => restoreTexts(work, { [names.value]: area.value }), names.value);
area.onscroll = () => (margin.scrollTop = area.scrollTop);
area.addEventListener("keydown", (event) => {
  const before = area.value.slice(0, area.selectionStart).split("\n").pop() ?? "";
  const typed = {
    Tab: event.shiftKey || mayLeave ? "" : INDENT,
    Enter: `\n${/^\s*/.exec(before)?.[0]}${before.trimEnd().endsWith(":") ? INDENT : ""}`,
  }[event.key];
  mayLeave = event.key === "Escape";
  if (!typed || area.readOnly || event.isComposing) return;
  event.preventDefault();
  // Unlike assigning to `value`, this keeps the caret in view.
  document.execCommand("insertText", false, typed);
});
names.onchange = draw;
byId("save-file").onclick = saveShownFile;
byId("revert").onclick = () => change(({ now }) => delete now.drafts[names.value]);
byId("save-copy").onclick = () => report(saveCopy(names.value));

/** @param {string} name */
async function saveCopy(name) {
  const copy = prompt("Save your edits as:", name.replace(/(\.\w+)$/, "-mine$1"));
  if (!copy) return;
  await post("save-file", { name: copy, text: textOf(name) });
  change(({ now }) => delete now.drafts[name]);
  if (work().source.startsWith(name)) await open(work().source.replace(name, copy));
}
