// What can become of unsaved edits other than saving them: they are discarded, or go on under another name.

import { go, view } from "../address.js";
import { byId, ofKind, onSubmit } from "../dom.js";
import { post } from "../transport.js";
import { blank } from "../store/outbox.js";
import { begin, change, edit, session, settle, textOf, work } from "../store/store.js";
import { attempt, notify } from "./banner.js";
import { shownFile } from "./rules.js";

/**
 * Asks for another name for the open game's file, and moves the work to a game of that name.
 * @param {string} title
 * @param {string} suggestion
 * @param {boolean} saves Whether the new file is written at once.
 * @param {() => Promise<unknown>} leave What becomes of the work under the old name.
 */
function moveTo(title, suggestion, saves, leave) {
  const [dialog, box, { game, mode }] = [
    ofKind("naming", HTMLDialogElement),
    ofKind("other-name", HTMLInputElement),
    view(),
  ];
  const move = async () => {
    const extension = game.slice(game.lastIndexOf(".")).toLowerCase();
    /** @type {string} */
    const name = await post("free-name", box.value.trim().replace(/\.(game|toml)$/i, "") + extension);
    const { [game]: _moved, ...others } = work().drafts;
    const pins = work().pins.map(({ drafts: { [game]: text, ...drafts }, ...pin }) => ({
      ...pin,
      drafts: text === undefined ? drafts : { [name]: text, ...drafts },
    }));
    const drafts = { [name]: { text: textOf(game) ?? "", base: null }, ...others };
    await begin(name, { ...work(), drafts, pins }, { saves, history: session.history });
    await leave();
    go({ game: name, mode, tab: "rules" }, !saves);
  };
  [byId("naming-title").textContent, box.value] = [title, suggestion];
  byId("naming-problem").replaceChildren();
  onSubmit("naming-form", () => attempt(move, byId("naming-problem")));
  dialog.showModal();
}

async function forget() {
  change((work) => Object.assign(work, blank()));
}

byId("rename").onclick = () => moveTo("Rename the game", view().game, false, forget);
byId("save-copy").onclick = () => {
  const { game } = view();
  const isOnTheDisk = session.clashes.every((it) => it.is_on_the_disk);
  const leave = () => settle("theirs").then(() => isOnTheDisk && edit(game, null));
  moveTo("Save my edits as a copy", game.replace(/(\.\w+)$/, "-mine$1"), true, leave);
};
byId("revert").onclick = () => {
  const name = shownFile();
  if (session.files[name]?.text !== null || session.files[name].problem) {
    edit(name, null);
    notify(`The edits to “${name}” are discarded. Undo brings them back.`);
  } else if (confirm(`${name} has never been saved. Discard the whole game?`))
    forget().then(() => go({ game: "" }, true));
};
