// The dialog of longer studies: tier lists, levelling, tournaments and playtests.

import { byId, downloadButtons, make, ofKind, onSubmit, prose } from "../dom.js";
import { run } from "../run.js";
import { Line, playing } from "../server.js";
import { asked, change } from "../store/store.js";

const [dialog, status, apply] = [ofKind("study", HTMLDialogElement), byId("study-status"), byId("study-apply")];
const [choice, even, column] = ["tiers-choice", "even-name", "even-column"].map((id) => ofKind(id, HTMLSelectElement));
const [vary, target, sheet] = ["even-vary", "even-target", "sheet"].map((id) => ofKind(id, HTMLInputElement));
const line = new Line();

/** @param {string} said */
function clear(said) {
  line.hangUp();
  byId("study-answer").replaceChildren();
  byId("study-files").replaceChildren();
  [status.textContent, apply.hidden] = [said, true];
}

/** @param {import("../server.js").Problem} error */
function complain(error) {
  status.replaceChildren(make("span", { className: "problem" }, ...prose(error.text)));
}

/** @param {object} study */
function ask(study) {
  clear("Getting ready…");
  line.ask({ question: "study", work: asked(), study, dialect: run.dialect }, (news) => {
    const { progress, answer, files, best, isMet, error } = news;
    if (progress) status.textContent = playing(progress);
    if (error) complain(error);
    if (answer === undefined) return;
    line.hangUp();
    [status.textContent, byId("study-answer").innerHTML] = ["", answer];
    byId("study-files").replaceChildren(...downloadButtons(files ?? {}));
    [apply.hidden, apply.textContent] = [!best, isMet ? "Apply the changes" : "Apply the nearest changes"];
    apply.onclick = () => {
      change(({ changes }) => Object.assign(changes, best));
      dialog.close();
    };
    byId("study-answer").scrollIntoView({ block: "nearest" });
  });
}

/**
 * Shows a study's form, or else the reason that the game does not allow it.
 * @param {string} study
 * @param {string | null} obstacle
 */
function offer(study, obstacle) {
  byId(`${study}-form`).hidden = obstacle !== null;
  byId(`no-${study}`).replaceChildren(...(obstacle ? ["Not for this game: ", ...prose(obstacle)] : []));
}

/** @param {import("../server.js").Studies} studies */
function show({ choices, noTiers, figures, columns, noTournament }) {
  const option = (/** @type {string} */ value) => make("option", { value }, value);
  choice.replaceChildren(...choices.map(option));
  even.replaceChildren(...[...figures, ...choices].map(option));
  column.replaceChildren(
    make("option", { value: "" }, "a column…"),
    ...columns.map(({ key, values }) => make("option", { value: `${key}=${values}` }, key)),
  );
  vary.value = "";
  offer("tiers", noTiers);
  offer("even", even.length > 0 ? null : "it has no figure by group, and no choice among rows or words.");
  offer("tournament", noTournament);
  [byId("study-forms").hidden, status.textContent] = [false, ""];
}

/** The parts of a list that is joined by semicolons. @param {string} text */
const parts = (text) => text.split(";").filter((part) => part.trim());

byId("studies").onclick = () => {
  clear("Getting ready…");
  byId("study-forms").hidden = true;
  dialog.showModal();
  dialog.scrollTop = 0;
  line.ask({ question: "studies", work: asked() }, ({ studies, error }) => {
    if (studies) show(studies);
    if (error) complain(error);
  });
};
column.onchange = () => {
  vary.value = [...parts(vary.value), ...parts(column.value)].map((part) => part.trim()).join("; ");
  column.value = "";
};
onSubmit("tiers-form", () => ask({ kind: "tiers", choice: choice.value }));
onSubmit("even-form", () => ask({ kind: "even", even: even.value, vary: parts(vary.value), target: parts(target.value) }));
onSubmit("tournament-form", () => ask({ kind: "tournament" }));
onSubmit("playtests-form", async () => {
  const file = sheet.files?.[0];
  // The server refuses a sheet of this size, so there is no need to send more.
  const bytes = await file?.slice(0, 3 << 20).arrayBuffer().catch(() => null);
  if (file && bytes) ask({ kind: "playtests", name: file.name, bytes: [...new Uint8Array(bytes)] });
  else clear("That file could not be read. If it has changed since you picked it, pick it again.");
});
dialog.onclose = () => dialog.open || line.hangUp();
