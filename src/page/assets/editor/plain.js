// A text box as an editor, for a program that was built without CodeMirror. It indents, undoes, and has a margin with the
// line numbers, the counts and the mistakes.

import { make } from "../dom.js";
import { Versions, difference } from "./versions.js";

const INDENT = "    ";

/**
 * @param {import("./versions.js").Opening} opening
 * @returns {import("./versions.js").Editor}
 */
export function plainEditor({ name, versions: texts, isReadOnly, onEdit, onMove }) {
  const versions = new Versions(texts);
  const area = make("textarea", { value: versions.text, readOnly: isReadOnly, wrap: "off", spellcheck: false });
  for (const help of ["autocapitalize", "autocorrect", "autocomplete"]) area.setAttribute(help, "off");
  area.setAttribute("aria-label", `The text of ${name}`);
  area.setSelectionRange(0, 0);
  const margin = make("div", { className: "margin", ariaHidden: "true" });
  /** @type {{ remarks: import("./versions.js").Remark[], counts: Record<string, string> }} */
  const notes = { remarks: [], counts: {} };
  /** True just after Escape, when Tab moves the focus out of the editor and does not indent. */
  let mayLeave = false;

  const lineAt = (/** @type {number} */ at) => area.value.slice(0, at).split("\n").length;
  const startOfLine = (/** @type {number} */ at) => (at ? area.value.lastIndexOf("\n", at - 1) + 1 : 0);

  function drawMargin() {
    const line = (/** @type {number} */ number) => {
      const wrong = notes.remarks.find((it) => it.line === number && it.isWrong);
      const often = make("i", {}, notes.counts[number] ?? "");
      return make("div", { className: wrong ? "wrong" : "", title: wrong?.said ?? "" }, often, String(number));
    };
    margin.replaceChildren(...area.value.split("\n").map((_, place) => line(place + 1)));
    margin.scrollTop = area.scrollTop;
  }

  /** Puts a text in the box, and keeps the selection on the same characters. @param {string} text */
  function replaceWith(text) {
    const { from, to, insert } = difference(area.value, text);
    area.setRangeText(insert, from, to, "preserve");
  }

  /** @param {boolean} isTyping */
  function edited(isTyping) {
    versions.record(area.value, isTyping);
    onEdit(area.value);
  }

  /** Indents or unindents every line that the selection touches. @param {boolean} isMore */
  function indent(isMore) {
    const { selectionStart: start, selectionEnd: end, value } = area;
    const [from, last] = [startOfLine(start), end > start && value[end - 1] === "\n" ? end - 1 : end];
    const to = `${value}\n`.indexOf("\n", last);
    const lines = value.slice(from, to).split("\n");
    const moved = lines.map((line) => (isMore ? INDENT + line : line.replace(/^( {1,4}|\t)/, ""))).join("\n");
    area.setRangeText(moved, from, to, "select");
    const caret = Math.max(from, end + moved.length - (to - from));
    if (start === end) area.setSelectionRange(caret, caret);
    edited(false);
  }

  /** @param {number} line */
  function scrollTo(line) {
    const top = (margin.firstElementChild?.clientHeight ?? 0) * line;
    if (top < area.scrollTop + 40 || top > area.scrollTop + area.clientHeight)
      area.scrollTop = top - area.clientHeight / 3;
  }

  area.oninput = (event) => edited(event instanceof InputEvent && /^(insertText|deleteContent)/.test(event.inputType));
  area.onscroll = () => (margin.scrollTop = area.scrollTop);
  area.onkeyup = area.onclick = () => onMove(lineAt(area.selectionStart));
  area.onkeydown = (event) => {
    const isLeaving = mayLeave;
    mayLeave = event.key === "Escape" || (mayLeave && event.key === "Shift");
    if (isReadOnly || event.isComposing || event.ctrlKey || event.metaKey) return;
    const before = area.value.slice(startOfLine(area.selectionStart), area.selectionStart);
    const indentation = /^\s*/.exec(before)?.[0] + (before.trimEnd().endsWith(":") ? INDENT : "");
    if (event.key === "Tab" && !isLeaving) indent(!event.shiftKey);
    // Unlike assigning to `value`, this keeps the caret in view.
    else if (event.key === "Enter") document.execCommand("insertText", false, `\n${indentation}`);
    else return;
    event.preventDefault();
  };

  return {
    element: make("div", { className: "plain" }, margin, area),
    show(text) {
      if (text === area.value) return;
      replaceWith(text);
      versions.record(text, false);
    },
    mark(remarks) {
      notes.remarks = remarks;
      drawMargin();
    },
    count(counts) {
      notes.counts = counts;
      drawMargin();
    },
    reveal(line, takesFocus) {
      const at = area.value.split("\n", line - 1).reduce((sum, it) => sum + it.length + 1, 0);
      if (takesFocus) area.focus();
      area.setSelectionRange(at, at);
      scrollTo(line);
    },
    step(isBack) {
      const at = versions.step(isBack);
      if (at === null) return;
      replaceWith(versions.text);
      area.setSelectionRange(at, at);
      scrollTo(lineAt(at));
      onEdit(area.value);
    },
    canStep: () => versions.canStep(),
  };
}
