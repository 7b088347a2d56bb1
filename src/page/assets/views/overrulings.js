// The notes under the editor on what overrules the file in view: a change under Settings, or the scenario's file.

import { view } from "../address.js";
import { andList, byId } from "../dom.js";
import { run } from "../run.js";
import { change, edit, ownFiles, textOf, work } from "../store/store.js";

/** A value that a game file spells as Settings does: a number, a chance, plain dice, or true or false. */
const PLAIN = String.raw`(?:-?[\d_.]+%?|\d*d\d+(?: *[+-] *\d+)?|true|false)`;

/**
 * A game's text with another default for one parameter. It is the same text unless both values are plain.
 * @param {string} text
 * @param {string} key
 * @param {string} value
 */
function withTheDefault(text, key, value) {
  const name = key.replace(/^rules\./, "(?:rules.)?").replaceAll(".", String.raw`\.`);
  const line = String.raw`^((?:\w+ +)?param +${name} *= *)${PLAIN}(?= +in | *(?:["#]|$))`;
  const isPlain = /^[\p{L}\p{N}_.]+$/u.test(key) && new RegExp(`^${PLAIN}$`).test(value);
  return isPlain ? text.replace(new RegExp(line, "m"), (_, start) => start + value) : text;
}

/** @param {string[]} keys */
const reset = (keys) => change(({ changes }) => keys.forEach((key) => delete changes[key]));

/** @param {string} name The file in view. */
export function drawOverrulings(name) {
  const [{ changes }, text, isOwn] = [work(), textOf(name) ?? "", ownFiles().includes(name)];
  const words = new Set(text.split(/[^\p{L}\p{N}_]+/u));
  // A table's file does not have the table's name in it.
  const mayBeSetHere = (/** @type {string} */ key) =>
    /\.csv$/i.test(name) ? key.startsWith("rules.") : key !== "policy.name" && words.has(key.split(".")[1]);
  const changed = Object.keys(changes).filter(mayBeSetHere);
  byId("overruled-keys").textContent = (
    changed.length > 3 ? [...new Set(changed.map((key) => key.split(".", 2).join(".")))] : changed
  ).join(", ");
  byId("overruled").hidden = changed.length === 0 || !isOwn;
  byId("unrule").onclick = () => reset(changed);

  const inItsFile = run.setup?.setInItsFile.filter(mayBeSetHere) ?? [];
  byId("overruled-by-file").textContent = `${view().game} overrules this text: ${inItsFile.join(", ")}.`;
  byId("overruled-by-file").hidden = inItsFile.length === 0 || !isOwn || /\.toml$/i.test(name);

  const writable = changed.filter(
    (key) => !inItsFile.includes(key) && withTheDefault(text, key, changes[key]) !== text,
  );
  const written = writable.reduce((text, key) => withTheDefault(text, key, changes[key]), text);
  byId("write-in").hidden = writable.length === 0;
  byId("write-in").textContent = `Write ${andList(writable.map((key) => key.split(".")[1]))} into the text`;
  byId("write-in").onclick = () => {
    edit(name, written);
    reset(writable);
  };
}
