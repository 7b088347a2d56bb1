// "Change a rule": shows the rules of a built-in or a library game, and copies the chosen one into a file that extends
// them. That is the designer's own house rule file if one is open, and otherwise a new one.

import { go } from "../address.js";
import { byId, ofKind } from "../dom.js";
import { news, run, stale } from "../run.js";
import { asked, edit, ownFiles, session, textOf } from "../store/store.js";
import { attempt } from "./banner.js";
import { caretMoved, editorChanged, libraryText, showLine, shownEditor, shownFile } from "./rules.js";
import { beginGame } from "./start.js";

/** A function or a mode: any comment above it, its heading, and the lines that are indented under that. */
const RULE = /^((?:#.*\n)*)((?:def|play)\b[^:"\n]*).*\n(?:\n*[ \t)\]].*\n)*/gm;
const list = ofKind("rule", HTMLSelectElement);
/** @type {{ heading: string, text: string, line: number }[]} */
let rules = [];
let [listed, wantsTheFocus] = ["", false];

/** @param {string} text */
function rulesIn(text) {
  return [...`${text}\n`.matchAll(RULE)].map((found) => ({
    heading: found[2].trim(),
    text: found[0],
    line: text.slice(0, found.index + found[1].length).split("\n").length,
  }));
}

/** What two versions of one rule have in common. @param {string} heading */
const identity = (heading) => heading.split("(")[0];

editorChanged.listen(() => {
  const text = (/\.game$/i.test(shownFile()) && libraryText(shownFile())) || "";
  byId("house-rule").hidden = !text;
  byId("copy-rules").hidden = !run.setup?.edition;
  if (text !== listed) {
    [listed, rules] = [text, rulesIn(text)];
    list.replaceChildren(...rules.map(({ heading }, place) => new Option(heading.replace(/^def /, ""), String(place))));
    list.value = String(
      Math.max(
        0,
        rules.findIndex(({ heading }) => heading.startsWith("def ")),
      ),
    );
  }
  if (text && wantsTheFocus) list.focus();
  wantsTheFocus &&= !text;
});

function changeTheRule() {
  const [rule, edition] = [rules[Number(list.value)], run.setup?.edition];
  if (edition) return attempt(() => beginGame({ template: `extend ${edition}`, rule: rule.text, from: asked() }));
  const own = ownFiles().find((name) => /\.game$/i.test(name) && !session.files[name]?.problem) ?? "";
  const find = () => rulesIn(textOf(own) ?? "").find(({ heading }) => identity(heading) === identity(rule.heading));
  if (!find()) edit(own, `${textOf(own)?.trimEnd()}\n\n${rule.text}`);
  showLine(own, find()?.line ?? 1);
}

caretMoved.listen((line) => {
  const within = rules.findLastIndex((it) => it.line <= line);
  if (within >= 0) list.value = String(within);
});
list.onchange = () => shownEditor()?.reveal(rules[Number(list.value)].line, false);
byId("change-this-rule").onclick = changeTheRule;
byId("copy-rules").onclick = () => attempt(() => beginGame({ template: `copy ${run.setup?.edition}`, from: asked() }));
byId("change-a-rule").onclick = () => {
  wantsTheFocus = true;
  go({ tab: "rules", file: "" });
};
for (const signal of [news, stale]) signal.listen(() => (byId("change-a-rule").hidden = !run.setup?.edition));
