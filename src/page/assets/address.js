// The page's address holds the view: the game, its mode, the tab and the file. So reloading, Back and a second tab all
// work as they do on any site.

import { Signal } from "./dom.js";
import { connection, root } from "./transport.js";

/** @typedef {{ game: string, mode: string, tab: string, file: string }} View `game` is empty on the start screen. */

const TABS = ["settings", "rules", "results"];
/** @type {Signal} */
export const moved = new Signal();

/** @param {string} name */
export const inTheAddress = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @returns {View} */
export function view() {
  const [game, mode, tab, file] = ["game", "mode", "tab", "file"].map(inTheAddress);
  return { game, mode, tab: TABS.includes(tab) ? tab : TABS[0], file };
}

/** The part of an address that holds a view. @param {Record<string, string>} wanted */
export function fragmentOf(wanted) {
  const given = Object.entries(wanted).filter(([name, value]) => value && !(name === "tab" && value === TABS[0]));
  return `#${wanted.game ? String(new URLSearchParams(given)).replaceAll("%2F", "/") : "games"}`;
}

/**
 * Goes to another view. Another game starts from a blank one.
 * @param {Partial<View>} changes
 * @param {boolean} isReplacing Whether Back should skip the view that is left.
 */
export function go(changes, isReplacing = false) {
  const fragment = fragmentOf({ ...("game" in changes ? {} : view()), ...changes });
  if (fragment === location.hash) return;
  history[isReplacing ? "replaceState" : "pushState"](null, "", root + fragment);
  moved.emit();
}

/** The game in view as the command line would name it, with its mode. */
export function source() {
  const { game, mode } = view();
  return mode ? `${/^(.*\.game|library\/[^/]+|[^/]+)/i.exec(game)?.[0]}/${mode}` : game;
}

// After a new server has taken over, the entries in the browser's history still have the old one's token.
const renew = () => history.replaceState(null, "", root + location.hash);
connection.listen(renew);
addEventListener("popstate", () => {
  renew();
  moved.emit();
});
