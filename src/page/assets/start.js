// The start screen: lists the games and files that can be opened, and has the form that creates a new game.

import { byId, make, messageOf, ofKind, onSubmit } from "./dom.js";
import { post } from "./server.js";
import { open, recall } from "./work.js";

/** @typedef {{ source: string, title: string, about: string }} Entry */

export async function showStart() {
  /** @type {{ groups: { title: string, entries: Entry[] }[], templates: [string, string][], files: string[] }} */
  const { groups, templates, files } = await post("games");
  const { works } = await recall();
  const unsaved = Object.keys(works).filter((name) => name in works[name].work.now.drafts);
  const own = [...new Set([...unsaved, ...files])].map((source) => ({
    source,
    title: source,
    about: unsaved.includes(source) ? "Has unsaved edits" : /\.game$/i.test(source) ? "Rules" : "A scenario",
  }));
  const shown = [{ title: "In this folder", entries: own }, ...groups].filter((group) => group.entries.length > 0);
  const cards = (/** @type {Entry[]} */ entries) => make("div", { className: "cards" }, ...entries.map(card));
  byId("game-list").replaceChildren(...shown.flatMap(({ title, entries }) => [make("h3", {}, title), cards(entries)]));
  byId("template").replaceChildren(...templates.map(([value, title]) => new Option(title, value)));
  showScreen("start");
}

/**
 * Shows either the start screen or the "bench", which is the main screen with the settings and the results.
 * @param {"start" | "bench"} screen
 */
export function showScreen(screen) {
  byId("start").hidden = screen !== "start";
  for (const id of ["bench", "actions", "games"]) byId(id).hidden = screen === "start";
  if (screen === "start") document.title = byId("title").textContent = "tabletune";
}

/** @param {Entry} entry */
function card({ source, title, about }) {
  const parts = [make("b", {}, title), make("span", { className: "aside" }, about.replaceAll("`", ""))];
  if (title !== source) parts.push(make("code", {}, source));
  return make("button", { type: "button", value: source, onclick: () => open(source) }, ...parts);
}

/**
 * Creates a new game from a template, and opens its files as unsaved drafts.
 * @param {string} template
 * @param {string} name
 * @param {string} [mode]
 * @param {Record<string, string>} [changes]
 */
export async function begin(template, name, mode, changes = {}) {
  /** @type {[string, string][]} */
  const files = await post("template", { template, name });
  const [own] = files[0];
  if ((await recall()).works[own]?.work.now.drafts[own]) throw new Error(`${own} is already begun, and not yet saved.`);
  const asRead = Object.fromEntries(files.map(([file]) => [file, null]));
  const hasTheMode = files[0][1].split("\n").some((line) => line.split(/[ :]/, 2).join(" ") === `play ${mode}`);
  await open(hasTheMode ? `${own}/${mode}` : own, { now: { changes, drafts: Object.fromEntries(files) }, asRead });
  document.querySelector("#tabs [data-tab=rules]")?.dispatchEvent(new Event("click"));
}

onSubmit("new-game", () => {
  byId("new-problem").replaceChildren();
  begin(ofKind("template", HTMLSelectElement).value, ofKind("new-name", HTMLInputElement).value).catch((error) =>
    byId("new-problem").replaceChildren(...messageOf(error)),
  );
});
