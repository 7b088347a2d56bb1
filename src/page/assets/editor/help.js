// Completion and hover help, from the names that the server's checker found when the rules last had no mistake.

import { make, prose } from "../dom.js";
import { CONNECTIVES, DECLARATIONS, NAME, STATEMENTS } from "./language.js";
import { autocompletion, hoverTooltip, syntaxTree } from "./libraries.js";

/**
 * @typedef {{ name: string, kind: string, detail: string, help: string, within: string | null,
 *   member_of: string | null, has_members_of: string | null }} Symbol
 * @typedef {import("@codemirror/state").EditorState} State
 */

/** A name and any positions after it, just before a dot: the `party[1]` of `party[1].hp`. */
const OWNER = new RegExp(`(?:(${NAME.source})(?:\\[[^\\]]*\\])*|\\))\\.$`, "u");
const WORD_SO_FAR = new RegExp(`(?<![\\p{L}\\p{N}_])${NAME.source}$`, "u");

/** The name of the function or the mode that a position is in. @param {State} state @param {number} at */
function routineAt({ doc }, at) {
  for (let number = doc.lineAt(at).number; number > 0; number -= 1) {
    const { text } = doc.line(number);
    if (/^[^\s#]/.test(text))
      return /^(?:def|play)\s+([^\s(:"]+)/.exec(text)?.[1] ?? (text.startsWith("play") ? "play" : "");
  }
  return "";
}

/**
 * The names that can stand at a position.
 * @param {Symbol[]} symbols
 * @param {State} state
 * @param {number} at The start of a name.
 */
function knownAt(symbols, state, at) {
  const routine = routineAt(state, at);
  const inSight = symbols.filter((it) => !it.member_of && it.kind !== "method" && (it.within ?? routine) === routine);
  const owner = OWNER.exec(state.sliceDoc(state.doc.lineAt(at).from, at));
  if (!owner) return { isAMember: false, known: inSight };
  const members = symbols.filter((it) => it.member_of);
  const type = [...members, ...inSight].findLast((it) => it.name === owner[1] && it.has_members_of)?.has_members_of;
  const methods = symbols.filter((it) => it.kind === "method");
  return { isAMember: true, known: [...members.filter((it) => !type || it.member_of === type), ...methods] };
}

/** @param {State} state @param {number} at */
const isProse = (state, at) => ["comment", "string"].includes(syntaxTree(state).resolveInner(at, -1).name);

/** @param {Symbol} symbol */
function card({ name, kind, detail, help }) {
  const title = detail.includes("(") ? [make("b", {}, detail)] : [make("b", {}, name), detail && `: ${detail}`];
  return make("div", { className: "help" }, make("div", {}, ...title, make("i", {}, ` ${kind}`)), ...prose(help));
}

/** @param {() => Symbol[]} symbols */
export function help(symbols) {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  function complete({ state, pos, explicit }) {
    const line = state.doc.lineAt(pos);
    const from = pos - (WORD_SO_FAR.exec(state.sliceDoc(line.from, pos))?.[0].length ?? 0);
    const [before, { isAMember, known }] = [state.sliceDoc(line.from, from), knownAt(symbols(), state, from)];
    const namesSomethingNew = /\b(let|def|param|metric|ending|ratio|record|table|play|choose|for|track)\s+$/.test(
      before,
    );
    if (isProse(state, pos) || namesSomethingNew || (from === pos && !explicit && !isAMember)) return null;
    const isAnEnding = /\bend\s+$/.test(before);
    const named = before ? known.filter((it) => !isAnEnding || it.kind === "ending") : [];
    const later = /(^|:)\s*$/.test(before) ? STATEMENTS : [...CONNECTIVES, "true", "false", "none"];
    const keywords = isAMember || isAnEnding ? [] : before ? later : DECLARATIONS;
    const option = (/** @type {Symbol} */ it) => ({
      label: it.name,
      detail: it.kind,
      info: () => card(it),
      boost: it.within || it.member_of ? 1 : 0,
    });
    const once = [...new Map(named.map((it) => [it.name, it])).values()];
    return { from, options: [...once.map(option), ...keywords.map((label) => ({ label, boost: -1 }))] };
  }

  const hover = hoverTooltip(({ state }, at) => {
    const word = state.wordAt(at);
    if (!word || isProse(state, word.to)) return null;
    const [name, isCalled] = [state.sliceDoc(word.from, word.to), state.sliceDoc(word.to, word.to + 1) === "("];
    const namesakes = knownAt(symbols(), state, word.from).known.filter((it) => it.name === name);
    const symbol = namesakes.findLast((it) => it.detail.includes("(") === isCalled) ?? namesakes[0];
    return symbol ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: card(symbol) }) } : null;
  });

  // Nothing is selected at first, so that Enter after a whole word still begins a new line.
  return [autocompletion({ override: [complete], selectOnOpen: false, interactionDelay: 0, icons: false }), hover];
}
