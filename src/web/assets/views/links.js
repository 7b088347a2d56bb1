// Makes a share link for the open game, and opens one that is in the address or is pasted.

import { inTheAddress, moved, view } from "../../../page/assets/address.js";
import { byId, ofKind, onSubmit } from "../../../page/assets/dom.js";
import { changed, work } from "../../../page/assets/store/store.js";
import { attempt, notify } from "../../../page/assets/views/banner.js";
import { decode, encode } from "../link.js";
import { post } from "../transport.js";
import { unpack } from "./opening.js";

/** Many chat and mail programs cut a link that is longer. */
const SAFE_LENGTH = 2000;
const [box, status] = [ofKind("link", HTMLInputElement), byId("link-status")];
/** The address of a file would give away the names of the sender's folders, and be of no use to the reader. */
const isHosted = location.protocol !== "file:";

function forgetTheLink() {
  [box.hidden, box.value] = [true, ""];
  status.textContent = "A link holds these rules, tables, settings and pins, as they are now. It is stored nowhere.";
}

async function makeALink() {
  const { game, mode } = view();
  const fragment = await encode(await post("pack-a-game", { game, mode: mode || null, work: work() }));
  [box.hidden, box.value] = [false, `${isHosted ? location.origin + location.pathname : "tabletune.html"}#${fragment}`];
  box.select();
  const isCopied = await navigator.clipboard?.writeText(box.value).then(
    () => true,
    () => false,
  );
  status.textContent = [
    isCopied ? "Copied." : "Copy it from the box.",
    isHosted ? "" : "This page is a file, so the reader needs it too, and pastes the link on its first screen.",
    box.value.length > SAFE_LENGTH ? "It is long, and some chat programs may cut it short." : "",
  ].join(" ");
}

/** @param {string} link */
async function open(link) {
  try {
    const folder = await unpack(await decode(link), "shared");
    notify(`This is your own copy of what was shared, in the folder “${folder}”.`);
  } catch (error) {
    notify(`that link cannot be opened: ${error instanceof Error ? error.message : error}`, true);
  }
}

/** The link leaves the address at once, so that reloading does not make another copy. */
function openTheAddress() {
  const link = location.hash;
  if (!inTheAddress("share") && link !== "#share=") return;
  history.replaceState(null, "", "#games");
  open(link);
}

byId("make-link").onclick = () => attempt(makeALink, status);
onSubmit("paste-link", () => open(ofKind("pasted-link", HTMLInputElement).value));
changed.listen(forgetTheLink);
moved.listen(forgetTheLink);
moved.listen(openTheAddress);
forgetTheLink();
openTheAddress();
