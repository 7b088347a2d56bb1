// The results pane: figures, charts, progress and errors. After a change, the old results are hidden as stale until new
// ones arrive.

import { go } from "../address.js";
import { byId, link, make, ofKind, patch, prose } from "../dom.js";
import { news, run, stale } from "../run.js";
import { change, ownFiles, updated, work } from "../store/store.js";
import { showLine } from "./rules.js";
import { replay, replayTrial, setHeadline } from "./tools.js";

const [bar, status, trials] = [ofKind("bar", HTMLProgressElement), byId("status"), ofKind("trials", HTMLSelectElement)];
/** How many trials the figures in view rest on, in words. Empty while there are none of the agent's own. */
let played = "";

const hideAll = () => document.querySelectorAll(".fresh").forEach((part) => part.classList.add("stale"));

stale.listen(() => {
  hideAll();
  [played, status.textContent, bar.hidden] = ["", "", true];
  byId("bench").setAttribute("aria-busy", "true");
  if (run.setup) return;
  for (const part of document.querySelectorAll(".fresh, #problem, #cautions")) part.replaceChildren();
  byId("lost-mode").hidden = true;
});

/**
 * Fills an element with new markup from the server, and clears its stale mark.
 * @param {string} id
 * @param {string} markup
 */
function freshen(id, markup) {
  patch(byId(id), markup);
  byId(id).classList.remove("stale");
}

news.listen(({ cautions, progress, figures, spread, charts, error, done }) => {
  if (cautions) {
    byId("problem").replaceChildren();
    const placeless = cautions.filter(({ places }) => !places.some(({ name }) => /\.(game|csv)$/i.test(name)));
    byId("cautions").replaceChildren(
      ...placeless.map(({ text }) => make("p", { className: "warning" }, ...prose(text))),
    );
  }
  if (progress) showProgress(progress);
  if (figures) {
    // The stand-in's charts must not stay beside the figures that follow them.
    if (!played && !figures.standsIn) hideAll();
    played = figures.standsIn ? "" : figures.played;
    setHeadline(figures.metric);
    freshen("headline", figures.headline);
    freshen("tables", figures.tables);
    if (played) status.textContent = `${played} so far…`;
  }
  if (spread !== undefined) freshen("spread", spread);
  if (charts !== undefined) freshen("charts", charts);
  if (error) showProblem(error);
  if (done || error) {
    [status.textContent, bar.hidden] = [done ? played : "", true];
    byId("bench").setAttribute("aria-busy", "false");
    byId("spoken").textContent = done ? byId("headline").innerText : "";
  }
});

/** @param {import("../server.js").Progress} progress */
function showProgress({ played: trials, planned, learnt, strength }) {
  const share = played ? trials / planned : learnt;
  if (share) bar.value = Math.min(1, share);
  else bar.removeAttribute("value");
  bar.hidden = false;
  const learner = run.setup?.learner;
  const learning = `The ${learner ?? "pinned"} agent is learning these rules${strength ? `, and is at ${strength}` : ""}…`;
  if (!played) status.textContent = learner || run.base !== null ? learning : "Getting ready…";
  else if (run.base !== null && trials >= planned) status.textContent = `${played}. Measuring the luck of learning…`;
}

/** @param {import("../server.js").Problem} problem */
function showProblem({ text, places, trial }) {
  const place = places.find(({ name }) => /\.(game|csv|toml)$/i.test(name));
  const said = make("p", {}, ...prose(text));
  if (place) {
    const where = `${place.name.replace("library:/", "library/")}, line ${place.line}`;
    said.prepend(
      link(where, `Go to ${where}`, () => showLine(place.name, place.line)),
      ": ",
    );
  } else if (places.length === 0 && trial === null && ownFiles().length === 0 && !run.setup)
    said.append(
      " ",
      link("Pick another game", "Pick another game", () => go({ game: "" })),
    );
  if (trial !== null)
    said.append(
      " ",
      link("See how it came to this", `Replay trial ${trial}`, () => replayTrial(trial)),
    );
  byId("problem").replaceChildren(said);
  byId("cautions").replaceChildren();
  hideAll();
}

/**
 * Replays a trial from the bar or the ending that was picked.
 * @param {EventTarget | null} target
 */
function replayFrom(target) {
  const { where, cases } = target instanceof SVGElement || target instanceof HTMLElement ? target.dataset : {};
  if (where && cases) replay(where, JSON.parse(cases));
}

byId("results").addEventListener("click", ({ target }) => {
  const metric = target instanceof HTMLElement && target.dataset.metric;
  if (metric) change((work) => (work.metric = metric));
  else replayFrom(target);
});
byId("spread").addEventListener("keydown", (event) => {
  const bar = event.target;
  if (!(bar instanceof SVGRectElement)) return;
  const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[event.key];
  if (next instanceof SVGElement) next.focus();
  else if (event.key === "Enter" || event.key === " ") replayFrom(bar);
  else return;
  event.preventDefault();
});

byId("watch").onclick = () => replayTrial(0);
trials.onchange = () => change((work) => (work.trials = trials.value || null));
updated.listen(() => (trials.value = work().trials ?? ""));
