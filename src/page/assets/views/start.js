// The start screen: lists the games and files that can be opened, and has the form that begins a new game.

import { go } from "../address.js";
import { andList, byId, make, ofKind, onSubmit } from "../dom.js";
import { post, words } from "../transport.js";
import { undelivered } from "../store/outbox.js";
import { begin } from "../store/store.js";
import { attempt, notify } from "./banner.js";

/**
 * @typedef {{ source: string, title: string, about: string }} Entry
 * @typedef {Record<string, { mode: string | null, unsaved: string[] }>} Kept What is autosaved, by game.
 */

/** Whether the last click was on a card, so that a second one would land on the game's controls. */
let wasOnACard = false;

export function showStart() {
  attempt(async () => {
    /** @type {{ groups: { title: string, entries: Entry[] }[], templates: [string, string][], files: string[],
     *   isCut: boolean, kept: Kept }} */
    const { groups, templates, files, isCut, kept } = await post("games");
    for (const { game, versions } of undelivered())
      kept[game] = { mode: kept[game]?.mode ?? null, unsaved: Object.keys(versions[versions.length - 1].drafts) };
    const unsaved = Object.keys(kept).filter((game) => kept[game].unsaved.length > 0);
    const own = [...new Set([...unsaved, ...files])].map((source) => ({
      source,
      title: source,
      about: /\.game$/i.test(source) ? "Rules" : "A scenario",
    }));
    const isNear = (/** @type {Entry} */ { source }) => !source.includes("/") || source in kept;
    const all = [
      { title: words.nearFiles, entries: own.filter(isNear) },
      ...groups,
      { title: words.otherFiles, entries: own.filter((it) => !isNear(it)) },
    ];
    const group = (/** @type {(typeof all)[number]} */ { title, entries }) => [
      make("h3", {}, title),
      make("div", { className: "cards" }, ...entries.map((entry) => card(entry, kept))),
    ];
    byId("game-list").replaceChildren(...all.filter(({ entries }) => entries.length > 0).flatMap(group));
    byId("list-cut").hidden = !isCut;
    if (!byId("template").hasChildNodes())
      byId("template").append(...templates.map(([value, title]) => new Option(title, value)));
  }, byId("new-problem"));
}

/** @param {Entry} entry @param {Kept} kept */
function card({ source, title, about }, kept) {
  const { mode = null, unsaved = [] } = kept[source] ?? {};
  const parts = [make("b", {}, title), make("span", { className: "aside" }, about.replaceAll("`", ""))];
  if (title !== source) parts.push(make("code", {}, source));
  if (unsaved.length > 0) parts.push(make("span", { className: "unsaved" }, `Unsaved: ${unsaved.join(", ")}`));
  const onclick = () => {
    wasOnACard = true;
    go({ game: source, mode: mode ?? "" });
  };
  return make("button", { type: "button", value: source, onclick }, ...parts);
}

/**
 * Begins a game from a template, and opens its files as unsaved drafts.
 * @param {{ template: string, name?: string, rule?: string, from?: object }} request
 */
export async function beginGame(request) {
  /** @type {{ game: string, mode: string | null, work: import("../store/store.js").Work, leftOut: string[] }} */
  const { game, mode, work, leftOut } = await post("template", request);
  await begin(game, work);
  go({ game, mode: mode ?? "", tab: "rules" });
  if (leftOut.length > 0) notify(`The editable rules do not have ${andList(leftOut)} as you had it set.`, true);
}

onSubmit("new-game", () => {
  const [template, name] = [ofKind("template", HTMLSelectElement).value, ofKind("new-name", HTMLInputElement).value];
  attempt(() => beginGame({ template, name }), byId("new-problem"));
});

/** @param {MouseEvent} event */
function ignoreTheSecondClick(event) {
  if (event.type === "mousedown" && event.detail < 2) wasOnACard = false;
  if (!wasOnACard || event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("mousedown", ignoreTheSecondClick, true);
addEventListener("click", ignoreTheSecondClick, true);
