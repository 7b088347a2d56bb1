// Puts each template of `parts.html` in its place in the live page.

import { byId } from "../../page/assets/dom.js";

for (const { content, dataset } of document.querySelectorAll("template")) {
  if (dataset.before) byId(dataset.before).before(content);
  if (dataset.fills) byId(dataset.fills).replaceChildren(content);
}
