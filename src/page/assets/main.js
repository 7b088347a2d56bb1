// The page's entry point. It follows the address to a game and a tab, keeps the store in step with the server, and has
// the keyboard's shortcuts. Each of the views listens to the store and to the run by itself.

import { go, inTheAddress, moved, view } from "./address.js";
import { byId, ofKind } from "./dom.js";
import { narrow, news, refresh, run, stop } from "./run.js";
import { connection, isGone, post, watchTheFiles } from "./transport.js";
import { useStorageOf } from "./store/outbox.js";
import { changed, open, session, step, sync, unsavedFiles, updated, visit, work } from "./store/store.js";
import { attempt, notify } from "./views/banner.js";
import { reveal } from "./views/controls.js";
import "./views/files.js";
import "./views/guide.js";
import "./views/house-rule.js";
import { offerKeeping } from "./views/keep.js";
import "./views/pins.js";
import "./views/results.js";
import { editorChanged, saveEdits, shownEditor, useTheFullEditor } from "./views/rules.js";
import { showStart } from "./views/start.js";
import "./views/studies.js";

const [bench, modes, tabs] = [
  byId("bench"),
  ofKind("mode", HTMLSelectElement),
  [...byId("tabs").querySelectorAll("button")].filter((it) => it.dataset.tab),
];
const oneColumn = matchMedia("(max-width: 860px)");
/** The mode that is being played. @type {string | null} */
let shownMode = null;

/** Shows what the address names. */
function follow() {
  const { game, mode, tab } = view();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (game !== session.outbox.game) {
    const carried = inTheAddress("carry");
    [shownMode, modes.hidden] = [null, true];
    stop();
    open(game, carried ? JSON.parse(carried) : undefined);
    document.title = byId("title").textContent = game || "tabletune";
    if (carried) return go({}, true);
  }
  for (const id of ["bench", "actions", "games"]) byId(id).hidden = !game;
  byId("start").hidden = Boolean(game);
  if (!game) return showStart();
  bench.dataset.tab = tab === "results" && !oneColumn.matches ? "settings" : tab;
  for (const button of tabs) button.setAttribute("aria-pressed", String(button.dataset.tab === bench.dataset.tab));
  if (mode !== shownMode) {
    shownMode = mode;
    refresh();
    visit(mode).catch(() => (shownMode = null));
  }
  updated.emit();
}

news.listen(({ setup }) => {
  if (!setup) return;
  const { game, mode } = view();
  document.title = byId("title").textContent = `${setup.game}: ${/\.game$/i.test(game) ? game : setup.title}`;
  modes.replaceChildren(...setup.modes.map((name) => new Option(name, name, false, name === setup.mode)));
  modes.hidden = setup.modes.length < 2;
  byId("lost-mode").textContent = `These rules have no mode “${mode}”, so “${setup.mode}” is played.`;
  byId("lost-mode").hidden = !mode || mode.toLowerCase() === setup.mode;
});

/** Undoes or redoes what is in view: the edits to the file, or else the settings and the pins. @param {boolean} isBack */
function undo(isBack) {
  if (view().tab === "rules") shownEditor()?.step(isBack);
  else step(isBack).slice(0, 1).forEach(reveal);
}

function showActions() {
  const [isInRules, { past, future }, unsaved] = [view().tab === "rules", session.history, unsavedFiles()];
  const [canUndo, canRedo] = isInRules ? (shownEditor()?.canStep() ?? []) : [past.length > 0, future.length > 0];
  // A button that is disabled in the usual way would drop the focus.
  byId("undo").setAttribute("aria-disabled", String(!canUndo));
  byId("redo").setAttribute("aria-disabled", String(!canRedo));
  if (Object.keys(work().changes).length > 0) unsaved.push("settings");
  byId("unsaved").textContent = unsaved.length > 0 ? `Unsaved: ${unsaved.join(", ")}` : "";
}

addEventListener("keydown", (event) => {
  const [key, { target }] = [event.key.toLowerCase(), event];
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
  if (bench.hidden || document.querySelector("dialog[open]")) return;
  // Text that is not part of the work keeps the browser's own undo. So does a box that has been emptied.
  const typedIn = event.composedPath()[0];
  const isApart = target instanceof Element && target.matches("#search, #expression, #pins input, #trouble *");
  const isEmptied = typedIn instanceof HTMLInputElement && typedIn.matches("[data-emptied], .cm-textfield");
  if ((key === "z" || key === "y") && !isApart && !isEmptied) undo(key === "z" && !event.shiftKey);
  else if (key === "s" && view().tab === "rules") saveEdits();
  else if (key === "s") offerKeeping();
  else return;
  event.preventDefault();
});

connection.listen(() => {
  if (isGone) return;
  follow();
  sync();
  if (!run.isDone) refresh();
});

for (const button of tabs) button.onclick = () => go({ tab: button.dataset.tab });
modes.onchange = () => go({ mode: modes.value });
byId("games").onclick = () => go({ game: "" });
byId("undo").onclick = () => undo(true);
byId("redo").onclick = () => undo(false);
oneColumn.onchange = follow;
narrow.onchange = refresh;
moved.listen(follow);
changed.listen(refresh);
updated.listen(showActions);
editorChanged.listen(showActions);
addEventListener("focus", sync);

/** @param {unknown} error */
const reportBug = (error) => notify(`the page met a bug of its own: ${error}. Your work is kept, so reload it.`, true);
addEventListener("error", ({ error }) => error && reportBug(error));
addEventListener("unhandledrejection", ({ reason }) => reportBug(reason));

attempt(async () => {
  /** @type {{ folder: number, first: { game: string, mode: string | null } | null, hasEditor: boolean }} */
  const { folder, first, hasEditor } = await post("welcome");
  useStorageOf(folder);
  if (location.hash) follow();
  else go({ game: first?.game ?? "", mode: first?.mode ?? "" }, true);
  watchTheFiles(folder, sync);
  useTheFullEditor(hasEditor);
});
