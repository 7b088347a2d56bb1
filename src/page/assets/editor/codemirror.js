// A file in CodeMirror. It sits in a shadow root, where its styles need no exception to the content security policy.

import { make } from "../dom.js";
import { help } from "./help.js";
import { languageOf } from "./language.js";
import * as cm from "./libraries.js";
import { difference } from "./versions.js";

/** Marks a change that comes from the store, and so must not go back to it. */
const fromTheStore = cm.Annotation.define();
/** @type {import("@codemirror/state").StateEffectType<Record<string, string>>} */
const setCounts = cm.StateEffect.define();
const counts = cm.StateField.define({
  create: () => /** @type {Record<string, string>} */ ({}),
  update: (old, { effects }) => effects.findLast((it) => it.is(setCounts))?.value ?? old,
});

class Count extends cm.GutterMarker {
  /** @param {string} text */
  constructor(text) {
    super();
    this.text = text;
  }

  /** @param {Count} other */
  eq(other) {
    return other.text === this.text;
  }

  toDOM() {
    return document.createTextNode(this.text);
  }
}

const countGutter = cm.gutter({
  class: "counts",
  initialSpacer: () => new Count("0.0000"),
  lineMarkerChange: ({ state, startState }) => state.field(counts) !== startState.field(counts),
  lineMarker({ state }, { from }) {
    const count = state.field(counts)[state.doc.lineAt(from).number];
    return count ? new Count(count) : null;
  },
});

/** A long line wraps further in than it began, so that the blocks can still be seen. A table's row does not wrap. */
const hangingIndents = cm.EditorView.decorations.compute(["doc"], ({ doc }) => {
  const styled = Array.from({ length: doc.lines }, (_, place) => {
    const { from, text } = doc.line(place + 1);
    const hang = text.search(/\S|$/) + 6;
    const style = text.includes("|")
      ? "white-space: pre"
      : `padding-left: calc(6px + ${hang}ch); text-indent: -${hang}ch`;
    return cm.Decoration.line({ attributes: { style } }).range(from);
  });
  return cm.Decoration.set(styled);
});

/** Tab takes the completion that is selected, or else the first. @param {import("@codemirror/view").EditorView} view */
function takeACompletion(view) {
  if (cm.completionStatus(view.state) !== "active") return false;
  if (!cm.selectedCompletion(view.state)) cm.moveCompletionSelection(true)(view);
  return cm.acceptCompletion(view);
}

const theme = cm.EditorView.theme({
  "&": { height: "100%", color: "var(--ink)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit" },
  ".cm-cursor": { borderColor: "var(--ink)" },
  ".cm-activeLine": { background: "#8881" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "var(--marked)",
  },
  ".cm-selectionMatch, .cm-searchMatch": { background: "#e69f0033" },
  ".cm-searchMatch-selected": { background: "#e69f0088" },
  ".cm-gutters": { border: "none", background: "var(--wash)", color: "var(--pencil)", fontSize: "11px" },
  ".counts .cm-gutterElement": { padding: "0 6px 0 4px", color: "var(--blue)", textAlign: "right" },
  ".cm-panels, .cm-tooltip": {
    borderColor: "var(--edge)",
    background: "var(--wash)",
    color: "var(--ink)",
    font: "13px/1.4 system-ui, sans-serif",
  },
  ".cm-panel.cm-search": {
    "& .cm-textfield, & .cm-button, & label": { fontSize: "13px" },
    "& [name=close]": { color: "inherit" },
  },
  ".cm-textfield, .cm-button": {
    border: "1px solid var(--edge)",
    borderRadius: "4px",
    background: "var(--paper)",
    color: "inherit",
  },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--blue)", color: "var(--on-blue)" },
  ".help, .cm-diagnostic": { maxWidth: "min(420px, 80vw)", padding: "4px 8px" },
  ".help i, .cm-completionDetail": { opacity: "0.75" },
});

/**
 * @param {import("./versions.js").Opening} opening
 * @param {() => import("./help.js").Symbol[]} symbols
 * @returns {import("./versions.js").Editor}
 */
export function codeMirror({ name, versions: [oldest, ...later], isReadOnly, onEdit, onMove }, symbols) {
  const extensions = [
    [counts, countGutter, cm.lineNumbers(), cm.lintGutter(), theme, languageOf(name), cm.indentUnit.of("    ")],
    [cm.history({ minDepth: 500 }), cm.drawSelection(), cm.highlightActiveLine(), cm.bracketMatching()],
    [cm.EditorView.lineWrapping, hangingIndents],
    [cm.search({ top: true }), cm.highlightSelectionMatches(), /\.game$/i.test(name) ? help(symbols) : []],
    cm.keymap.of([{ key: "Tab", run: takeACompletion }, cm.indentWithTab]),
    cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
    cm.EditorState.readOnly.of(isReadOnly),
    cm.EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
    cm.EditorView.updateListener.of(({ state, transactions, selectionSet }) => {
      if (transactions.some((it) => it.docChanged && !it.annotation(fromTheStore))) onEdit(state.doc.toString());
      if (selectionSet) onMove(state.doc.lineAt(state.selection.main.head).number);
    }),
  ];
  /** Undo skips what is not the designer's own, as in any shared editor.
   * @param {import("@codemirror/state").EditorState} state @param {string} text @param {boolean} isOwn */
  const changedTo = (state, text, isOwn) =>
    state.update({
      changes: difference(state.doc.toString(), text),
      annotations: [
        fromTheStore.of(true),
        isOwn ? cm.isolateHistory.of("full") : cm.Transaction.addToHistory.of(false),
      ],
    });
  const first = cm.EditorState.create({ doc: oldest, extensions });
  const state = later.reduce((state, text) => changedTo(state, text, true).state, first);
  const element = make("div", { className: "codemirror" });
  const root = element.attachShadow({ mode: "open" });
  const view = new cm.EditorView({ state, root, parent: root });

  /** @param {number} number */
  const lineOf = (number) => view.state.doc.line(Math.min(number, view.state.doc.lines));

  return {
    element,
    show(text, isOwn) {
      if (text !== view.state.doc.toString()) view.dispatch(changedTo(view.state, text, isOwn));
    },
    mark(remarks) {
      const diagnostic = (/** @type {import("./versions.js").Remark} */ { line, from, to, said, isWrong }) => {
        const { from: start, length } = lineOf(line);
        const severity = /** @type {"error" | "warning"} */ (isWrong ? "error" : "warning");
        return { from: start + Math.min(from, length), to: start + Math.min(to, length), severity, message: said };
      };
      view.dispatch(cm.setDiagnostics(view.state, remarks.map(diagnostic)));
    },
    count: (byLine) => view.dispatch({ effects: setCounts.of(byLine) }),
    reveal(line, takesFocus) {
      const { from } = lineOf(line);
      view.dispatch({ selection: { anchor: from }, effects: cm.EditorView.scrollIntoView(from, { y: "center" }) });
      if (takesFocus) view.focus();
    },
    step: (isBack) => (isBack ? cm.undo : cm.redo)(view),
    canStep: () => [cm.undoDepth(view.state) > 0, cm.redoDepth(view.state) > 0],
  };
}
