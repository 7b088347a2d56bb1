// Colours and indentation for game files and scenario files, from a tokenizer that reads a line at a time.

import { HighlightStyle, StreamLanguage, indentService, syntaxHighlighting, tags } from "./libraries.js";

/** The words that begin a declaration, outside all blocks. */
export const DECLARATIONS = [
  ..."about assumed credit def ending extend extends format game hidden house let".split(" "),
  ..."metric noun param play ratio record require ruling seats table".split(" "),
];
/** The words that begin a line within a block. */
export const STATEMENTS = [
  ..."break choose continue elif else end for hidden if let match maximise".split(" "),
  ..."minimise pass private rank require return say scene take track while".split(" "),
];
/** The other words that mean something in the middle of a line. */
export const CONNECTIVES = [
  ..."against and as by default else for from if in".split(" "),
  ..."not opposed or split together when where".split(" "),
];
export const NAME = /[\p{L}_][\p{L}\p{N}_]*/u;

const TEXT = /^("(\\.|[^"\\])*"?|'(\\.|[^'\\])*'?)/;
const DICE = /^\d*[dD](\d+|F|%)(?![a-jl-qs-wyz_]{2})[\w!]*/;
const NUMBER = /^\d[\d_]*(\.\d+)?%?/;

const game = StreamLanguage.define({
  startState: () => ({ isInATable: false, before: "" }),
  languageData: { commentTokens: { line: "#" } },
  token(stream, state) {
    if (stream.sol()) {
      state.before = "";
      if (/^[^\s#]/.test(stream.string)) state.isInATable = /^((assumed|ruling|extend)\s+)?table\s/.test(stream.string);
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return "comment";
    const [isARow, before] = [state.isInATable && stream.indentation() > 0, state.before];
    state.before = "other";
    if (!isARow && stream.match(TEXT)) return "string";
    if (stream.match(DICE) || stream.match(NUMBER)) return "number";
    if (!stream.match(new RegExp(`^${NAME.source}`, "u"))) {
      state.before = stream.next() ?? "";
      return isARow && state.before === "|" ? "comment" : null;
    }
    const word = (state.before = stream.current());
    if (isARow || (before === "." && stream.string[stream.start - 2] !== "." && stream.peek() !== "(")) return null;
    const beginsALine = ["", ":", "assumed", "ruling", "house", "extend", "hidden"].includes(before);
    const keywords = stream.indentation() > 0 || before === ":" ? STATEMENTS : DECLARATIONS;
    if ((beginsALine && keywords.includes(word)) || CONNECTIVES.includes(word)) return "keyword";
    if (["true", "false", "none"].includes(word)) return "number";
    return stream.peek() === "(" || before === "play" ? "labelName" : null;
  },
});

const toml = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    if (stream.sol() && stream.match(/^\[.*\]/)) return "keyword";
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(TEXT)) return "string";
    if (stream.match(/^[\w.-]+(?=\s*=)/)) return "labelName";
    if (stream.match(NUMBER) || stream.match(/^(true|false)\b/)) return "number";
    stream.next();
    return null;
  },
});

/** A new line is indented as the last one was, and further after a colon. A blank line ends a table or a record. */
const indentation = indentService.of((context, at) => {
  const above = context.lineAt(at, -1);
  const { doc } = context.state;
  let heading = doc.lineAt(above.from);
  while (heading.number > 1 && !/^[^\s#]/.test(heading.text)) heading = doc.line(heading.number - 1);
  if (!above.text.trim() && /^(\w+\s+)?(table|record)\s/.test(heading.text)) return 0;
  const opensABlock = /:\s*(#.*)?$/.test(above.text) && !/^\s*#/.test(above.text);
  return context.lineIndent(above.from, -1) + (opensABlock ? context.unit : 0);
});

const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.keyword, color: "var(--violet)" },
    { tag: tags.string, color: "var(--green)" },
    { tag: tags.number, color: "var(--brown)" },
    { tag: tags.labelName, color: "var(--blue)" },
    { tag: tags.comment, color: "var(--pencil)", fontStyle: "italic" },
  ]),
);

/** @param {string} file */
export function languageOf(file) {
  if (/\.game$/i.test(file)) return [game, indentation, colours];
  return /\.toml$/i.test(file) ? [toml, colours] : [];
}
