// What the page has to say about the work itself: brief notices, a clash between two versions of it, and a server that
// does not keep it.

import { fragmentOf, view } from "../address.js";
import { andList, byId, make, messageOf, ofKind, onSubmit, prose, refill } from "../dom.js";
import { connection, isGone, words } from "../transport.js";
import { isSame } from "../store/outbox.js";
import { merged, session, settle, updated } from "../store/store.js";

/** How long a notice of something that went well is shown, in milliseconds. */
const NOTICE_TIME = 6000;
let [timer, isMoving] = [0, false];
/** @type {typeof session.clashes} */
let shown = [];

/**
 * @param {string} sentence
 * @param {boolean} stays Whether it is shown until it is closed.
 */
export function notify(sentence, stays = false) {
  byId("notice-text").replaceChildren(...prose(sentence));
  byId("notice").hidden = false;
  byId("notice").classList.toggle("stays", stays);
  clearTimeout(timer);
  if (!stays) timer = setTimeout(() => (byId("notice").hidden = true), NOTICE_TIME);
}

/**
 * Runs an action, and shows its error if it fails.
 * @param {() => Promise<unknown>} act
 * @param {HTMLElement} [beside] Where to show the error, in place of a notice.
 */
export function attempt(act, beside) {
  beside?.replaceChildren();
  act().catch((error) => (beside ? beside.replaceChildren(...messageOf(error)) : notify(error.message, true)));
}

function showTrouble() {
  const { outbox, unkept } = session;
  const where = outbox.isStored
    ? "What you change is kept in this browser."
    : "The browser has no room for your latest changes, so they are only in this tab.";
  byId("gone").hidden = !isGone;
  byId("gone-kept").textContent = where;
  byId("elsewhere").hidden = outbox.isEmpty;
  byId("unkept").hidden = isGone || !unkept;
  byId("unkept").replaceChildren(`${words.keeper} cannot keep your unsaved work. `, ...prose(unkept), ` ${where}`);
}

function showClashes() {
  const { clashes, outbox } = session;
  byId("clash").hidden = clashes.length === 0;
  if (isSame(clashes, shown)) return;
  shown = clashes;
  const isOnTheDisk = clashes.every((it) => it.is_on_the_disk);
  const subjects = [...new Set(clashes.map((it) => it.subject))];
  const where = isOnTheDisk ? words.inTheFile : "in another tab";
  const theirs = isOnTheDisk ? where[0].toUpperCase() + where.slice(1) : "In the other tab";
  byId("clash-text").textContent =
    `${andList(subjects)} ${subjects.length > 1 ? "have" : "has"} also changed ${where}. Which should stay?`;
  const side = (/** @type {string} */ title, /** @type {string} */ text) =>
    make("div", {}, make("b", {}, title), make("pre", {}, text.trimEnd() || "(nothing)"));
  const pairs = clashes.map((it) =>
    make("div", { className: "pair" }, side("Yours", it.mine), side(theirs, it.theirs)),
  );
  refill(byId("clash-versions"), pairs);
  byId("keep-theirs").textContent = isOnTheDisk ? words.keepTheSavedText : "Keep the other tab's";
  byId("keep-both").hidden = !clashes.every((it) => it.is_text && it.mine && it.theirs);
  byId("save-copy").hidden = !subjects.includes(outbox.game);
}

for (const side of /** @type {const} */ (["mine", "theirs", "both"]))
  byId(`keep-${side}`).onclick = () => attempt(() => settle(side));

// A server on another port cannot see this one's storage, so the edits travel in its address, which no server is sent.
onSubmit("move", () => {
  const address = ofKind("new-address", HTMLInputElement).value.trim().split("#")[0];
  isMoving = true;
  location.assign(address + fragmentOf({ ...view(), carry: JSON.stringify(session.outbox.versions) }));
});

addEventListener("beforeunload", (event) => {
  const { outbox } = session;
  if (!outbox.isEmpty && (isGone || !outbox.isStored) && !isMoving) event.preventDefault();
});
byId("notice-close").onclick = () => (byId("notice").hidden = true);
merged.listen((name) => notify(`“${name}” has changed ${words.inTheFile}. That change is now merged with your edits.`));
connection.listen(showTrouble);
updated.listen(showTrouble);
updated.listen(showClashes);
