// The page's entry point. Every change to the work starts a new simulation on the server, and each event of its answer
// is passed to the modules that draw the page. Tabs, keyboard shortcuts and reloading of changed files are here too.

import { clearControls, showControls, showLevers } from "./controls.js";
import { byId, ofKind } from "./dom.js";
import { awaitKeepsakes, offerKeeping, showKeepsakes } from "./keep.js";
import { showPins } from "./pins.js";
import { awaitResults, showResults } from "./results.js";
import { awaitRules, clearRules, count, isInUse, saveShownFile, showRules } from "./rules.js";
import { Line } from "./server.js";
import { showScreen, showStart } from "./start.js";
import { canRedo, canUndo, change, events, open, recall, step, work } from "./work.js";

/**
 * In milliseconds: the least time between two simulations, which throttles a dragged slider. It is also the wait after
 * a file changes, so that the other editor can finish saving it.
 */
const BREATH = 30;
const [live, ranking, bench, mode] = [new Line(), new Line(), byId("bench"), ofKind("mode", HTMLSelectElement)];
const narrow = matchMedia("(max-width: 560px)");
let [source, isRanked, lastPlayed, timer] = ["", false, 0, 0];

/** Cancels the runs in progress, marks the results as stale, and schedules a new simulation. */
function refresh() {
  live.hangUp();
  ranking.hangUp();
  if (work().source !== source) {
    [source, isRanked, byId("title").textContent] = [work().source, false, work().source];
    clearControls();
    clearRules();
  }
  showScreen("bench");
  for (const part of [awaitResults, awaitRules, awaitKeepsakes, showPins]) part();
  ofKind("undo", HTMLButtonElement).disabled = !canUndo();
  ofKind("redo", HTMLButtonElement).disabled = !canRedo();
  ofKind("trials", HTMLSelectElement).value = work().trials ?? "";
  clearTimeout(timer);
  timer = setTimeout(play, lastPlayed + BREATH - performance.now());
}

function play() {
  lastPlayed = performance.now();
  live.ask({ question: "live", work: work(), is_narrow: narrow.matches }, (news) => {
    if (news.setup) showSetup(news.setup);
    for (const part of [showResults, showRules, showKeepsakes]) part(news);

    if (news.done && !isRanked) rank();
  });
}

/** @param {import("./server.js").Setup} setup */
function showSetup(setup) {
  document.title = byId("title").textContent = `${setup.game}: ${setup.title}`;
  mode.replaceChildren(...setup.modes.map(([value, name]) => new Option(name, value, false, name === setup.mode)));
  mode.hidden = setup.modes.length < 2;
  showControls(setup);
  showPins(setup);
}

/** Asks which keys matter most. This is done once for each game, after its main run has ended. */
function rank() {
  ranking.ask({ question: "levers", work: work() }, ({ levers, progress }) => {
    isRanked ||= !progress;
    if (levers) showLevers(levers);
  });
}

/** @param {string} tab */
function showTab(tab) {
  bench.dataset.tab = tab;
  history.replaceState(null, "", `#${tab}`);
  for (const button of tabs) button.ariaPressed = String(button.dataset.tab === tab);
  count();
}

const tabs = byId("tabs").querySelectorAll("button");
for (const button of tabs) button.onclick = () => showTab(button.dataset.tab ?? "");
matchMedia("(max-width: 860px)").onchange = () => bench.dataset.tab === "results" && showTab("settings");
narrow.onchange = () => bench.hidden || refresh();
mode.onchange = () => change((work) => Object.assign(work, { source: mode.value, metric: null }));
byId("undo").onclick = () => step(true);
byId("redo").onclick = () => step(false);
byId("games").onclick = () => {
  clearTimeout(timer);
  live.hangUp();
  ranking.hangUp();
  showStart();
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || bench.hidden || document.querySelector("dialog[open]"))
    return;
  // Text boxes that are not part of the work keep the browser's own undo.
  const isApart = event.target instanceof Element && event.target.matches("#search, #expression, #pins input");
  if ((key === "z" || key === "y") && !isApart) step(key === "z" && !event.shiftKey);
  else if (key === "s" && bench.dataset.tab === "rules") saveShownFile();
  else if (key === "s") offerKeeping();
  else return;
  event.preventDefault();
});

/** @type {EventSource | undefined} */
let changes;
/**
 * Subscribes to file changes, as server-sent events. A browser allows few connections to one server across all its
 * tabs, so a hidden tab disconnects, and refreshes when it is shown again.
 */
function listen() {
  changes?.close();
  if (document.hidden) return;
  const isBack = changes !== undefined;
  const own = (changes = new EventSource("changes"));
  own.onerror = () => own.close();
  own.onmessage = ({ data }) => {
    const file = JSON.parse(data);
    const matters = file ? isInUse(file) || byId("problem").hasChildNodes() : isBack && !byId("file").hidden;
    if (matters && !bench.hidden) setTimeout(refresh, BREATH);
  };
}

events.addEventListener("change", refresh);
document.addEventListener("visibilitychange", listen);
listen();
if (location.hash === "#rules") showTab("rules");
const { last } = await recall();
await (last ? open(last) : showStart());
