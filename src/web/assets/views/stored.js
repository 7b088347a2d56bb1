// What the browser keeps: the list of files, the backup of all work, and the warning when it cannot be kept.

import { view } from "../../../page/assets/address.js";
import { byId, download, link, make, refill } from "../../../page/assets/dom.js";
import { session } from "../../../page/assets/store/store.js";
import { attempt } from "../../../page/assets/views/banner.js";
import { showStart } from "../../../page/assets/views/start.js";
import { downloadFile, hasUnstoredChanges, isADesignersFile, stored, update } from "../storage.js";
import { post } from "../transport.js";

let listed = "";

async function backUp() {
  await session.queue;
  download("tabletune-work.json", JSON.stringify(await post("pack-everything"), null, 1));
}

/** @param {string} name */
async function remove(name) {
  if (!confirm(`Remove ${name} from this browser? That cannot be undone.`)) return;
  await update(async () => ({ written: new Map([[name, null]]) }));
  stored.changedElsewhere.emit();
}

/** @param {string} name */
function row(name) {
  const actions = [
    link("Download", `Download ${name}`, () => downloadFile(name)),
    link("Remove", `Remove ${name}`, () => attempt(() => remove(name))),
  ];
  return make("tr", {}, make("td", {}, name), make("td", {}, ...actions));
}

stored.updated.listen(() => {
  [byId("unstored").hidden, byId("unstored-why").textContent] = [!stored.trouble, stored.trouble];
  const names = [...stored.files.keys()].filter(isADesignersFile).sort();
  if (JSON.stringify(names) === listed) return;
  listed = JSON.stringify(names);
  refill(byId("stored-files"), names.map(row));
});
stored.changedElsewhere.listen(() => view().game || showStart());

for (const id of ["back-up", "rescue"]) byId(id).onclick = () => attempt(backUp);
addEventListener("beforeunload", (event) => hasUnstoredChanges() && event.preventDefault());
