// The "Save and share" dialog: saves the rules and the scenario, offers downloads, and shows the command line that
// reproduces the figures.

import { byId, make, messageOf, ofKind, onSubmit, prose } from "./dom.js";
import { saveFile, stampOf, unsavedFiles } from "./rules.js";
import { Line, playing, post } from "./server.js";
import { open, work } from "./work.js";

const [dialog, status, name] = [
  ofKind("keeping", HTMLDialogElement),
  byId("keep-status"),
  ofKind("scenario-name", HTMLInputElement),
];
const [command, copy] = [byId("command"), ofKind("copy-command", HTMLButtonElement)];
const reporting = new Line();

/** @param {string} file @param {string} text */
function download(file, text) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: file }).click();
  URL.revokeObjectURL(href);
}

/** Replaces the downloads and the command line with placeholders, while new results are computed. */
export function awaitKeepsakes() {
  byId("downloads").replaceChildren(
    make("span", { className: "aside" }, "The CSV files come when the trials are done."),
  );
  [command.textContent, copy.disabled] = ["This comes when the trials are done.", true];
  showUnsaved();
}

/**
 * Shows the download buttons and the command line, when the event that carries them arrives.
 * @param {import("./server.js").News} news
 */
export function showKeepsakes({ files, command: typed, noCommand }) {
  if (!files) return;
  const button = (/** @type {string} */ file) =>
    make("button", { type: "button", onclick: () => download(file, files[file]) }, file);
  byId("downloads").replaceChildren(...Object.keys(files).map(button));
  [command.textContent, copy.disabled] = [typed ?? noCommand ?? "", !typed];
}

function showUnsaved() {
  const files = unsavedFiles();
  [byId("unsaved-rules").hidden, byId("save-rules").textContent] = [files.length === 0, `Save ${files.join(" and ")}`];
}

/** Opens the dialog, with a suggested name for the scenario file. */
export function offerKeeping() {
  const { source } = work();
  const stem = source
    .replace(/\.game.*$/i, "")
    .replace("library/", "")
    .replace("/", "-");
  name.value = /\.toml$/i.test(source) ? source : `${stem}.toml`;
  status.textContent = "";
  showUnsaved();
  dialog.showModal();
}

/**
 * Runs an action, and shows its message or its error in the status line.
 * @param {() => Promise<string>} act
 */
function attempt(act) {
  const say = (/** @type {(Node | string)[]} */ said) => status.replaceChildren(...said);
  act().then(
    (done) => say([done]),
    (error) => say([make("span", { className: "problem" }, ...messageOf(error))]),
  );
}

async function saveRules() {
  const files = unsavedFiles();
  for (const file of files) await saveFile(file);
  return `Saved ${files.join(" and ")}.`;
}

async function saveScenario() {
  await saveRules();
  const { pins, metric, trials, source: old } = work();
  /** @type {{ source: string, variants: string[], pins: Record<string, string>[] }} */
  const saved = await post("save-scenario", { name: name.value, work: work(), as_read: stampOf(old) });
  // The pins' changes are now relative to the saved file.
  const rebased = pins.map(({ name, drafts: { [saved.source]: _own, ...drafts } }, place) => ({
    name,
    variant: saved.variants.includes(name) ? name : undefined,
    drafts,
    changes: saved.pins[place],
  }));
  await open(saved.source, { pins: rebased, metric, trials });
  const left = rebased.filter((pin) => !pin.variant).map((pin) => `“${pin.name}”`);
  const why = left.length
    ? ` It leaves out ${left.join(", ")}: a pin is saved only if it has the same rules and other settings.`
    : "";
  return `Saved ${saved.source}, which the page now shows.${why}`;
}

byId("keep").onclick = offerKeeping;
byId("save-rules").onclick = () => attempt(saveRules);
onSubmit("save-scenario", () => attempt(saveScenario));
copy.onclick = () => attempt(() => navigator.clipboard.writeText(command.textContent ?? "").then(() => "Copied."));
byId("full-report").onclick = () =>
  reporting.ask({ question: "report", work: work() }, ({ progress, files, error }) => {
    if (progress) status.textContent = `Making the report. ${playing(progress)}`;
    if (error) status.replaceChildren(...prose(error.text));
    for (const [file, text] of Object.entries(files ?? {})) {
      download(file, text);
      status.textContent = `Downloaded ${file}.`;
    }
  });
dialog.onclose = () => reporting.hangUp();
