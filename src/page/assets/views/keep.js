// The "Save and share" dialog: saves the rules and the scenario, offers downloads, and shows the command line that
// reproduces the figures.

import { go, view } from "../address.js";
import { andList, byId, download, downloadButtons, make, messageOf, ofKind, onSubmit, prose } from "../dom.js";
import { news, refresh, run, stale } from "../run.js";
import { Line, playing } from "../server.js";
import { post } from "../transport.js";
import { rebased } from "../store/steps.js";
import { afterSaving, asked, begin, saveFiles, session, unsavedFiles, updated, work } from "../store/store.js";

const [dialog, status] = [ofKind("keeping", HTMLDialogElement), byId("keep-status")];
const [name, dialect] = [ofKind("scenario-name", HTMLInputElement), ofKind("dialect", HTMLSelectElement)];
const [command, copy] = [byId("command"), ofKind("copy-command", HTMLButtonElement)];
const reporting = new Line();

stale.listen(() => {
  byId("downloads").replaceChildren(
    make("span", { className: "aside" }, "The CSV files come when the trials are done."),
  );
  [command.textContent, copy.disabled] = ["This comes when the trials are done.", true];
});

news.listen(({ files, command: typed, noCommand }) => {
  if (!files) return;
  byId("downloads").replaceChildren(...downloadButtons(files));
  command.textContent = typed ?? noCommand ?? "";
  copy.disabled = !typed;
});

updated.listen(() => {
  const files = unsavedFiles();
  [byId("unsaved-rules").hidden, byId("save-rules").textContent] = [files.length === 0, `Save ${andList(files)}`];
});

/** Opens the dialog, with a suggested name for the scenario file. */
export function offerKeeping() {
  const { game } = view();
  const stem = /\.game$/i.test(game) ? game.slice(0, -".game".length) : game.replace("library/", "").replace("/", "-");
  name.value = /\.toml$/i.test(game) ? game : `${stem}.toml`;
  status.textContent = "";
  dialog.showModal();
}

/**
 * Runs an action, and shows its message or its error in the status line.
 * @param {() => Promise<string>} act
 */
function report(act) {
  act().then(
    (done) => (status.textContent = done),
    (error) => status.replaceChildren(make("span", { className: "problem" }, ...messageOf(error))),
  );
}

async function saveScenario() {
  await saveFiles();
  const { pins, ...rest } = work();
  /** @type {{ source: string, variants: string[], pins: Record<string, string>[], was: Record<string, string> }} */
  const saved = await post("save-scenario", { name: name.value, work: asked() });
  // The pins' changes are now relative to the saved file.
  const rebasedPins = pins.map(({ name, stamps, drafts: { [saved.source]: _own, ...drafts } }, place) => ({
    name,
    variant: saved.variants.includes(name) ? name : null,
    changes: saved.pins[place],
    drafts,
    stamps,
  }));
  const next = { ...rest, changes: {}, pins: rebasedPins };
  if (saved.source === view().game) afterSaving(next, saved.was);
  else {
    await begin(saved.source, next, { history: rebased(session.history, saved.was) });
    go({ game: saved.source, tab: view().tab });
    offerKeeping();
  }
  const left = rebasedPins.filter((pin) => !pin.variant).map((pin) => `“${pin.name}”`);
  const why = ` It leaves out ${andList(left)}: a pin is saved only if it has the same rules and other settings.`;
  return `Saved ${saved.source}, which the page now shows.${left.length > 0 ? why : ""}`;
}

byId("keep").onclick = offerKeeping;
byId("save-rules").onclick = () => report(async () => `Saved ${andList(await saveFiles())}.`);
onSubmit("save-scenario", () => report(saveScenario));
copy.onclick = () => report(() => navigator.clipboard.writeText(command.textContent ?? "").then(() => "Copied."));
dialect.onchange = () => {
  run.dialect = dialect.value;
  refresh();
};
byId("full-report").onclick = () =>
  reporting.ask({ question: "report", work: asked() }, ({ progress, files, error }) => {
    if (progress) status.textContent = `Making the report. ${playing(progress)}`;
    if (error) status.replaceChildren(...prose(error.text));
    for (const [file, text] of Object.entries(files ?? {})) {
      reporting.hangUp();
      download(file, text);
      status.textContent = `Downloaded ${file}.`;
    }
  });
dialog.onclose = () => reporting.hangUp();
