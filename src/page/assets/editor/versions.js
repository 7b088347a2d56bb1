// What every editor of a file offers, and an undo history of whole texts for those that have none of their own.

/**
 * @typedef {import("../server.js").Place & { isWrong: boolean }} Remark An error or a warning.
 *
 * @typedef {object} Editor
 * @property {HTMLElement} element
 * @property {(text: string, isOwn: boolean) => void} show `isOwn` is false for a change by another tab or program.
 * @property {(remarks: Remark[]) => void} mark
 * @property {(counts: Record<string, string>) => void} count By line, how often it is played.
 * @property {(line: number, takesFocus: boolean) => void} reveal
 * @property {(isBack: boolean) => void} step Undoes, or redoes.
 * @property {() => [boolean, boolean]} canStep Back, and forwards.
 *
 * @typedef {object} Opening What an editor is made from.
 * @property {string} name
 * @property {string[]} versions The file's texts, from the oldest that undo can go back to. The last is shown.
 * @property {boolean} isReadOnly
 * @property {(text: string) => void} onEdit
 * @property {(line: number) => void} onMove
 */

/** A pause of this many milliseconds in typing ends an undo step. */
const PAUSE = 500;

/**
 * The one replacement that turns a text into another.
 * @param {string} old
 * @param {string} text
 */
export function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let [from, end] = [0, 0];
  while (from < most && old[from] === text[from]) from += 1;
  while (end < most - from && old.at(-1 - end) === text.at(-1 - end)) end += 1;
  return { from, to: old.length - end, insert: text.slice(from, text.length - end) };
}

export class Versions {
  /** @type {string[]} */
  #texts = [];
  #at = 0;
  /** When the last letter was typed, and where it ended. */
  #typed = { when: 0, at: -1 };

  /** @param {string[]} texts */
  constructor(texts) {
    [this.#texts, this.#at] = [[...texts], texts.length - 1];
  }

  get text() {
    return this.#texts[this.#at];
  }

  /** @param {string} text @param {boolean} isTyping */
  record(text, isTyping) {
    const { from, to, insert } = difference(this.text, text);
    const goesOn = isTyping && Date.now() - this.#typed.when < PAUSE && Math.abs(to - this.#typed.at) <= 1;
    this.#at += goesOn && !insert.includes("\n") ? 0 : 1;
    this.#texts.splice(this.#at, Infinity, text);
    this.#typed = { when: isTyping ? Date.now() : 0, at: from + insert.length };
  }

  /** @returns {[boolean, boolean]} */
  canStep() {
    return [this.#at > 0, this.#at < this.#texts.length - 1];
  }

  /** Returns where the text has changed, or `null` if there is no such step. @param {boolean} isBack */
  step(isBack) {
    if (!this.canStep()[isBack ? 0 : 1]) return null;
    const old = this.text;
    [this.#at, this.#typed.when] = [this.#at + (isBack ? -1 : 1), 0];
    const { from, insert } = difference(old, this.text);
    return from + insert.length;
  }
}
