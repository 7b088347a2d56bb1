// The modal dialog that runs a sweep, a tuning, a replay or a dice query, and shows the server's answer.

import { byId, make, ofKind, onSubmit, prose } from "./dom.js";
import { headline } from "./results.js";
import { Line, playing } from "./server.js";
import { change, work } from "./work.js";

/** @typedef {import("./server.js").Control} Control */

/** About how many points a sweep's curve has. */
const POINTS = 12;
const [dialog, status, apply] = [ofKind("tool", HTMLDialogElement), byId("tool-status"), byId("apply")];
const [values, target] = [ofKind("values", HTMLInputElement), ofKind("target", HTMLInputElement)];
const line = new Line();

/**
 * Opens the dialog.
 * @param {string} title
 * @param {string} [verb] The label of the form's submit button. Without one, the form is hidden.
 */
function open(title, verb) {
  [byId("tool-title").textContent, byId("go").textContent, byId("tool-form").hidden] = [title, verb ?? "", !verb];
  byId("target-label").hidden = !(target.required = verb === "Tune");
  clear("");
  dialog.showModal();
}

/** @param {string} said */
function clear(said) {
  byId("answer").replaceChildren();
  [status.textContent, apply.hidden] = [said, true];
}

/** @param {object} question */
function ask(question) {
  clear("Playing…");
  line.ask({ work: work(), ...question }, ({ progress, answer, best, isMet, error }) => {
    if (progress) status.textContent = playing(progress);
    if (error) status.replaceChildren(make("span", { className: "problem" }, ...prose(error.text)));
    if (answer !== undefined) [status.textContent, byId("answer").innerHTML] = ["", answer];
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
  [apply.textContent, apply.hidden] = [`Apply ${isMet ? "" : "the nearest: "}${setting.join(", ")}`, false];
  apply.onclick = () => {
    change(({ now }) => Object.assign(now.changes, best));
    dialog.close();
  };
}

/**
 * The default values to try for a control, in the syntax of `--vary`, such as `0..20:2` or `all`.
 * @param {Control} control
 * @param {number} most About how many values there may be.
 */
function valuesOf({ input: { form, low = 0, high = 0, step = 1, options = [] }, value }, most) {
  if (form !== "slider") return form === "text" ? [...new Set([value, ...options.slice(0, 6)])].join(",") : "all";
  const stride =
    [1, 2, 5, 10, 20, 50, 100].find((it) => (high - low) / step / it <= 1.5 * most) ?? Math.ceil((high - low) / most);
  return `${low}..${high}${stride * step === 1 ? "" : `:${Number((stride * step).toFixed(6))}`}`;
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

/** @param {string} condition */
export function replay(condition) {
  open("Replay");
  ask({ question: "replay", condition });
}

/** @param {number} trial */
export function replayTrial(trial) {
  open(`Trial ${trial}`);
  ask({ question: "trial", trial });
}

onSubmit("dice", () => {
  const expression = ofKind("expression", HTMLInputElement).value;
  open(`The odds of ${expression}`);
  ask({ question: "dice", expression });
});
dialog.onclose = () => line.hangUp();
