// The Settings tab: a searchable, grouped list with a control for each parameter. A control's elements are created
// once, and then updated with the values that the server sends.

import { byId, link, make, ofKind, prose, refill } from "../dom.js";
import { news, run, stale } from "../run.js";
import { Line } from "../server.js";
import { asked, change, set, within, work } from "../store/store.js";
import { gridEditor } from "./grid.js";
import { plainInput } from "./inputs.js";
import { offerSweep, offerTune } from "./tools.js";

/** @typedef {import("../server.js").Control} Control */

const LEVERS = "What matters most";
const GROUPS = [
  "Who plays",
  LEVERS,
  "Party and setup",
  "Rules",
  "House rules",
  "Choices and tactics",
  "Tables",
  "Seat by seat",
];
const FOLDED = ["Choices and tactics", "Tables", "Seat by seat"];
const ORIGINS = {
  printed: "The rules state it",
  ruling: "The rules can be read in two ways",
  assumed: "The rules are silent",
};
/** Words in a search that say nothing of which setting is meant. */
const FILLERS = "a amount an at for how in many much number of per the to".split(" ");

/** @type {Map<string, ReturnType<typeof row> & { shape: string, group: string, words: string }>} */
let rows = new Map();
/** The keys that matter most: those that have been found, and those that have been moved to the top. @type {string[][]} */
let [found, levers] = [[], []];
let [isRanked, isInUse] = [false, false];
const [search, ranking] = [ofKind("search", HTMLInputElement), new Line()];
const groups = new Map(
  GROUPS.map((name) => [name, make("details", { className: "group", open: !FOLDED.includes(name) })]),
);
byId("controls").append(...groups.values());

stale.listen(() => {
  ranking.hangUp();
  if (run.setup) return;
  [rows, found, levers, isRanked, isInUse, search.value] = [new Map(), [], [], false, false, ""];
  byId("strays").replaceChildren();
  arrange();
});

news.listen(({ setup, cautions, figures, error, done }) => {
  if (setup) showControls(setup);
  if (setup || error) byId("unread").hidden = Boolean(run.setup);
  if (cautions) showNotes("cautions", cautions.map(withItsKeys), "warning");
  if (figures)
    showNotes(
      "warnings",
      figures.warnings.map((text) => ({ text, keys: [] })),
      "warning",
    );
  if (error && Object.keys(run.setup?.refused ?? {}).length === 0)
    showNotes("cautions", [withItsKeys(error)], "problem");
  if (done && !isRanked) rank();
});

/** @param {import("../server.js").Problem} problem */
const withItsKeys = ({ text, places }) => ({ text, keys: places.map(({ name }) => name) });

/**
 * Repeats each message under the controls that it is about: those that it points at, or names.
 * @param {"cautions" | "warnings"} slot
 * @param {{ text: string, keys: string[] }[]} messages
 * @param {string} className
 */
function showNotes(slot, messages, className) {
  for (const [key, { notes, isATable }] of rows) {
    const names = isATable ? [key, key.slice(key.indexOf(".") + 1)] : [key];
    const isAbout = (/** @type {(typeof messages)[number]} */ { text, keys }) =>
      keys.some((it) => `${it}.`.startsWith(`${key}.`)) || names.some((name) => text.includes(`\`${name}\``));
    notes[slot].replaceChildren(
      ...messages.filter(isAbout).map(({ text }) => make("p", { className }, ...prose(text))),
    );
  }
}

/** @param {import("../server.js").Setup} setup */
function showControls({ controls, refused }) {
  const kept = (/** @type {Control} */ control) => {
    const { key, meaning, origin, group, input, grid } = control;
    const [shape, old] = [JSON.stringify([meaning, origin, input, grid?.columns]), rows.get(key)];
    const words = `${key} ${key.replace(/[._]/g, " ")} ${meaning} ${origin} ${group}`.toLowerCase();
    return old?.shape === shape ? old : { ...row(control), shape, group, words };
  };
  rows = new Map(controls.map((control) => [control.key, kept(control)]));
  for (const control of controls) rows.get(control.key)?.show(control, refused);
  const strays = Object.keys(refused).filter((key) => !controls.some((it) => within(it.key).includes(key)));
  const stray = (/** @type {string} */ key) => {
    const drop = link("Drop this change", `Drop the change of ${key}`, () => set(key, null));
    return make("p", { className: "problem" }, ...prose(refused[key]), drop);
  };
  byId("strays").replaceChildren(...strays.map(stray));
  byId("reset-all").setAttribute("aria-disabled", String(Object.keys(work().changes).length === 0));
  arrange();
}

/**
 * Asks which keys matter most, once for each game. They move to the top by themselves only if nobody can be about to use
 * a control, which a touch screen cannot tell.
 */
function rank() {
  ranking.ask({ question: "levers", work: asked() }, ({ levers: keys, progress }) => {
    isRanked ||= !progress;
    if (!keys) return;
    found = keys;
    if (!isInUse && !matchMedia("(any-pointer: coarse)").matches && !byId("controls").matches(":hover")) levers = found;
    arrange();
  });
}

/** The keys that match the search: those with all its words or, if there are none, with as many as any has. */
function matches() {
  const typed = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const words = typed.some((it) => !FILLERS.includes(it)) ? typed.filter((it) => !FILLERS.includes(it)) : typed;
  const stems = words.map((word) => word.replace(/(?<=...)(ing|ed|es|s)$/, ""));
  const scores = [...rows].map(([key, it]) => ({ key, score: stems.filter((stem) => it.words.includes(stem)).length }));
  const best = Math.max(Math.min(1, stems.length), ...scores.map(({ score }) => score));
  return new Set(scores.filter(({ score }) => score === best).map(({ key }) => key));
}

/** Puts each control in its group, and hides those that do not match the search. Unchanged groups are not rebuilt. */
function arrange() {
  const groupOf = (/** @type {string} */ key) => (levers.includes(key) ? LEVERS : rows.get(key)?.group);
  const [keys, matching, isSearching] = [
    [...new Set([...levers, ...rows.keys()])],
    matches(),
    search.value.trim() !== "",
  ];
  for (const [key, { element }] of rows) element.hidden = !matching.has(key);
  for (const [name, group] of groups) {
    const own = keys.filter((key) => groupOf(key) === name).flatMap((key) => rows.get(key)?.element ?? []);
    const isAsItWas =
      own.length === group.children.length - 1 && own.every((it, place) => it === group.children[place + 1]);
    if (!isAsItWas) refill(group, [make("summary", {}, name), ...own]);
    group.hidden = own.every((element) => element.hidden);
    group.open ||= isSearching;
  }
  byId("no-match").hidden = !isSearching || matching.size > 0;
  byId("no-settings").hidden =
    !run.setup || [...rows.values()].some(({ group }) => !["Who plays", "Choices and tactics"].includes(group));
  byId("levers").classList.toggle("absent", found.length === 0 || levers === found);
}

/** Brings the control of a key, or of one of its cells, into view. @param {string} key */
export function reveal(key) {
  const element = [...rows].find(([whole]) => `${key}.`.startsWith(`${whole}.`))?.[1].element;
  if (!element || element.contains(document.activeElement)) return;
  if (element.hidden) search.value = "";
  arrange();
  element.closest("details")?.setAttribute("open", "");
  element.scrollIntoView({ block: "nearest" });
}

/**
 * Creates one parameter's control: its label, its editor, and the Reset, Sweep and Tune links.
 * @param {Control} control
 */
function row(control) {
  let latest = control;
  const { key, meaning, origin } = control;
  const editor = control.grid
    ? gridEditor(key)
    : plainInput(control, (value) => set(key, value === latest.base ? null : value));
  const reset = link("Reset", `Reset ${key}`, () => {
    // This link is about to go, and would take the focus with it.
    element.focus({ preventScroll: true });
    set(key, null);
  });
  const [was, tools] = [make("span", { className: "was" }), make("span", { className: "tools" }, reset)];
  if (!control.grid)
    tools.append(
      link("Sweep", `Sweep ${key}`, () => offerSweep(latest)),
      link("Tune", `Tune ${key}`, () => offerTune(latest)),
    );
  const title = ORIGINS[/** @type {keyof ORIGINS} */ (origin)];
  const about = make(
    "div",
    { className: "about row" },
    make("code", {}, key),
    make("span", { title }, origin),
    was,
    tools,
  );
  const label = make("label", { htmlFor: `set-${key}` }, ...prose(meaning || key));
  // All rows of a built-in table have the same description, so the label starts with the row's name.
  const rowName = key.split(".").slice(2).join(", ").replaceAll("_", " ");
  if (control.group === "Tables" && rowName) label.prepend(make("b", {}, `${rowName}: `));
  if (control.group === "Seat by seat") label.prepend(make("b", {}, `Seat ${/\d+/.exec(key)?.[0]}: `));
  const [problem, notes] = [make("p", { className: "problem" }), { cautions: make("div"), warnings: make("div") }];
  const element = make("div", { className: "control", role: "group", ariaLabel: key, tabIndex: -1 });
  element.append(label, editor.element, about, problem, notes.cautions, notes.warnings);

  /** @param {Control} control @param {Record<string, string>} refused */
  function show(control, refused) {
    latest = control;
    reset.hidden = within(key).length === 0;
    element.classList.toggle("changed", control.isChanged);
    const change = control.base.length <= 20 ? `was ${control.base === "[]" ? "empty" : control.base}` : "changed";
    was.textContent = control.isChanged ? change + (control.isIdle ? "; no effect here" : "") : "";
    const inCells = editor.show(control, refused);
    const wrong = within(key).filter((it) => it in refused && !inCells.includes(it));
    problem.replaceChildren(...wrong.flatMap((it) => prose(refused[it])));
    if (within(key).some((it) => it in refused)) notes.cautions.replaceChildren();
  }
  return { element, show, notes, isATable: Boolean(control.grid) };
}

search.oninput = arrange;
byId("reset-all").onclick = () => change((work) => (work.changes = {}));
byId("levers").onclick = () => {
  levers = found;
  arrange();
  groups.get(LEVERS)?.querySelector("summary")?.focus();
};
for (const type of ["pointerdown", "focusin", "wheel"])
  byId("settings").addEventListener(type, () => (isInUse = true), { passive: true });
