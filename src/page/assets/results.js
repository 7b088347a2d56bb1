// The results pane: figures, charts, progress and errors. After a change, the old results are hidden as stale until new
// ones arrive.

import { byId, link, make, ofKind, prose, refill } from "./dom.js";
import { replay, replayTrial } from "./tools.js";
import { change } from "./work.js";

/** @typedef {import("./server.js").News} News */

const [bar, status] = [ofKind("bar", HTMLProgressElement), byId("status")];
let [played, learner] = ["", ""];
/** The name of the headline metric. */
export let headline = "";

/** Marks the results as stale, while new ones are computed. */
export function awaitResults() {
  document.querySelectorAll(".fresh").forEach((part) => part.classList.add("stale"));
  [played, status.textContent, bar.hidden] = ["", "", true];
  byId("bench").ariaBusy = "true";
}

/**
 * Fills an element with new markup from the server, and clears its stale mark.
 * @param {string} id
 * @param {string} markup
 */
function freshen(id, markup) {
  refill(byId(id), markup);
  byId(id).classList.remove("stale");
}

/**
 * Updates the pane from one of the server's events.
 * @param {News} news
 */
export function showResults({ setup, cautions, progress, figures, spread, charts, error, done }) {
  if (setup) learner = setup.learner ?? "";
  if (cautions) {
    byId("problem").replaceChildren();
    const placeless = cautions.filter(({ lines }) => !lines.some(([file]) => /\.(game|csv)$/i.test(file)));
    byId("cautions").replaceChildren(
      ...placeless.map(({ text }) => make("p", { className: "warning" }, ...prose(text))),
    );
  }
  if (progress) showProgress(progress);
  if (figures) {
    [played, headline] = [figures.played, figures.metric];
    freshen("headline", figures.headline);
    freshen("tables", figures.tables);
    status.textContent = `${played} so far…`;
  }
  if (spread !== undefined) freshen("spread", spread);
  if (charts !== undefined) freshen("charts", charts);
  if (error) showProblem(error);
  if (done || error) {
    [status.textContent, bar.hidden, byId("bench").ariaBusy] = [done ? played : "", true, "false"];
    byId("spoken").textContent = done ? byId("headline").innerText : "";
  }
}

/** @param {import("./server.js").Progress} progress */
function showProgress({ played: trials, planned, learnt, strength }) {
  const share = trials ? trials / planned : learnt;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
  bar.hidden = false;
  const learning = `The ${learner || "pinned"} agent is learning these rules${strength ? `, and is at ${strength}` : ""}…`;
  if (!played) status.textContent = learner || learnt ? learning : "Getting ready…";
}

/** @param {import("./server.js").Problem} problem */
function showProblem({ text, lines, trial }) {
  const place = lines.find(([file]) => /\.(game|csv|toml)$/i.test(file));
  const said = make("p", {}, place ? make("b", {}, `${place[0]}, line ${place[1]}: `) : "", ...prose(text));
  if (trial !== null)
    said.append(
      " ",
      link("See how it came to this", `Replay trial ${trial}`, () => replayTrial(trial)),
    );
  byId("problem").replaceChildren(said);
  byId("cautions").replaceChildren();
  document.querySelectorAll(".fresh").forEach((part) => part.classList.add("stale"));
}

// The table is redrawn as trials come in, and a redraw between press and release loses the click. So a press counts
// too.
byId("tables").onpointerdown = byId("tables").onclick = ({ target }) => {
  const metric = target instanceof HTMLElement && target.dataset.metric;
  if (metric) change((work) => (work.metric = metric));
};

/**
 * Replays a trial from the histogram bar that was picked.
 * @param {EventTarget | null} target
 */
function replayBar(target) {
  if (target instanceof SVGElement && target.dataset.where) replay(target.dataset.where);
}

byId("spread").addEventListener("click", ({ target }) => replayBar(target));
byId("spread").addEventListener("keydown", (event) => {
  const bar = event.target;
  if (!(bar instanceof SVGRectElement)) return;
  const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[event.key];
  if (next instanceof SVGElement) next.focus();
  else if (event.key === "Enter" || event.key === " ") replayBar(bar);
  else return;
  event.preventDefault();
});

byId("trials").onchange = () => change((work) => (work.trials = ofKind("trials", HTMLSelectElement).value || null));
