// The modal dialog that runs a sweep, a tuning, a replay or a dice query, and shows the server's answer.

import { byId, make, ofKind, onSubmit, prose } from "../dom.js";
import { run } from "../run.js";
import { Line, playing } from "../server.js";
import { asked, change } from "../store/store.js";
import { NOW } from "./pins.js";

/** @typedef {import("../server.js").Control} Control */

/** About how many points a sweep's curve has. */
const POINTS = 12;
const [dialog, status, apply] = [ofKind("tool", HTMLDialogElement), byId("tool-status"), byId("apply")];
const [values, target] = [ofKind("values", HTMLInputElement), ofKind("target", HTMLInputElement)];
const line = new Line();
let headline = "";

/** @param {string} metric */
export function setHeadline(metric) {
  headline = metric;
}

/**
 * Opens the dialog.
 * @param {string} title
 * @param {string} [verb] The label of the form's submit button. Without one, the form is hidden.
 */
function open(title, verb) {
  [byId("tool-title").textContent, byId("go").textContent, byId("tool-form").hidden] = [title, verb ?? "", !verb];
  byId("target-label").hidden = !(target.required = verb === "Tune");
  byId("cases").replaceChildren();
  clear("");
  dialog.showModal();
}

/** @param {string} said */
function clear(said) {
  byId("answer").replaceChildren();
  [status.textContent, byId("applying").hidden] = [said, true];
}

/** @param {{ question: string } & Record<string, unknown>} question */
function ask(question) {
  clear("Playing…");
  line.ask({ work: asked(), ...question }, ({ progress, answer, best, isMet, error }) => {
    if (progress) status.textContent = playing(progress);
    if (error) status.replaceChildren(make("span", { className: "problem" }, ...prose(error.text)));
    if (answer === undefined) return;
    line.hangUp();
    [status.textContent, byId("answer").innerHTML] = ["", answer];
    if (best) offer(best, Boolean(isMet));
  });
}

/**
 * Shows the button that applies the best settings that tuning found.
 * @param {Record<string, string>} best
 * @param {boolean} isMet
 */
function offer(best, isMet) {
  const setting = Object.entries(best).map((pair) => pair.join(" = "));
  apply.textContent = `Apply ${isMet ? "" : "the nearest: "}${setting.join(", ")}`;
  byId("applying").hidden = false;
  apply.onclick = () => {
    change(({ changes }) => Object.assign(changes, best));
    dialog.close();
  };
}

/**
 * The default values to try for a control, in the syntax of `--vary`, such as `0..20:2` or `all`. Its present value
 * is among them.
 * @param {Control} control
 * @param {number} most About how many values there may be.
 */
function valuesOf({ input: { form, low = 0, high = 0, step = 1, options = [] }, value }, most) {
  if (form !== "slider") return form === "text" ? [...new Set([value, ...options.slice(0, 6)])].join(",") : "all";
  const present = Number.isNaN(Number(value)) ? low : Number(value);
  const [least, greatest] = [Math.min(low, present), Math.max(high, present)];
  const notches = (greatest - least) / step;
  const stride =
    step * ([1, 2, 5, 10, 20, 50, 100].find((it) => notches / it <= 1.5 * most) ?? Math.ceil(notches / most));
  const strides = (/** @type {number} */ end) => Math.trunc(Number(((end - present) / stride).toFixed(6)));
  const [first, last, by] = [present + strides(least) * stride, present + strides(greatest) * stride, stride].map(
    (it) => Number(it.toFixed(9)),
  );
  return `${first}..${last}${by === 1 ? "" : `:${by}`}`;
}

/** @param {Control} control */
export function offerSweep(control) {
  const go = () => ask({ question: "sweep", vary: `${control.key}=${values.value}` });
  values.value = valuesOf(control, POINTS);
  open(`Sweep ${control.key}`, "Sweep");
  onSubmit("tool-form", go);
  go();
}

/** @param {Control} control */
export function offerTune(control) {
  const go = () => {
    const wanted = target.value.includes("=") ? target.value : `${headline}=${target.value}`;
    ask({ question: "tune", vary: `${control.key}=${values.value}`, target: wanted });
  };
  values.value = valuesOf(control, 100);
  open(`Tune ${control.key}`, "Tune");
  status.replaceChildren(
    ...prose(
      `Type what \`${headline}\` should be: a value such as \`60%\`, or a band such as \`55%..65%\` or \`20..25\`.`,
    ),
  );
  onSubmit("tool-form", go);
  target.focus();
}

/**
 * Replays a trial that meets a condition. Beside a reference, the designer picks whose trial it is.
 * @param {string} condition
 * @param {string[]} cases The names of the cases that have such a trial.
 */
export function replay(condition, cases) {
  const work = asked();
  const reference = work.pins[0] ?? { ...work.now, changes: run.baseChanges };
  const show = (/** @type {string} */ name) => {
    for (const it of buttons) it.setAttribute("aria-pressed", String(it.value === name));
    const isTheReference = isCompared && name !== NOW;
    ask({ question: "replay", condition, work: { ...work, now: isTheReference ? reference : work.now } });
  };
  const isCompared = work.pins.length > 0 || Boolean(run.baseName);
  const buttons = cases.map((value) => make("button", { type: "button", value, onclick: () => show(value) }, value));
  open("Replay");
  if (isCompared) byId("cases").append("Played under:", ...buttons);
  show(cases[0]);
}

/** @param {number} trial */
export function replayTrial(trial) {
  open("Replay");
  ask({ question: "trial", trial });
}

onSubmit("dice", () => {
  const expression = ofKind("expression", HTMLInputElement).value;
  open(`The odds of ${expression}`);
  ask({ question: "dice", expression });
});
dialog.onclose = () => dialog.open || line.hangUp();
