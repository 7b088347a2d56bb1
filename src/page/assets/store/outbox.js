// One game's edits on their way to the server. They stay in the browser's storage until the server has acknowledged
// them, so whichever tab next opens the game can deliver them if this one never does.

import { post } from "../transport.js";

/**
 * @typedef {{ text: string, base: string | null }} Draft `base` is the text on the disk that it was made on.
 * @typedef {{ name: string, variant?: string | null, changes: Record<string, string>, drafts: Record<string, string>,
 *   stamps: Record<string, number | null> }} Pin `variant` is the pin's name in the scenario's file.
 * @typedef {{ changes: Record<string, string>, drafts: Record<string, Draft>, pins: Pin[], metric: string | null,
 *   trials: string | null }} Work
 * @typedef {{ text: string | null, problem: string | null, stamp: number | null, separator: string | null }} File
 * @typedef {{ subject: string, mine: string, theirs: string, is_text: boolean, is_on_the_disk: boolean }} Clash
 * @typedef {{ history: import("./steps.js").History | null, earlier: Record<string, string[]> }} Entry
 * @typedef {{ work: Work | null, clashes: Clash[], files: Record<string, File>, saved: string[],
 *   unsaved: string | null, unkept: string | null, entry: Entry | null }} Reply
 * @typedef {{ saves?: boolean, visit?: { mode: string | null }, history?: import("./steps.js").History }} Wishes
 * @typedef {{ files: string[], answer?: { side: string, clashes: Clash[] } }} Context
 */

/** @returns {Work} */
export const blank = () => ({ changes: {}, drafts: {}, pins: [], metric: null, trials: null });

/** @param {unknown} one @param {unknown} other */
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * A page from plain HTTP has no locks, so it takes every other tab for closed. At worst an edit is then delivered twice,
 * which changes nothing.
 * @type {{ request: (name: string, whileHeld: () => unknown) => Promise<unknown> }}
 */
const locks = navigator.locks ?? { request: async (_name, whileHeld) => whileHeld() };

/** What this folder's keys in the browser's storage begin with. */
let prefix = "";

/** @param {number} folder */
export function useStorageOf(folder) {
  prefix = `tabletune ${folder} `;
}

/**
 * The outboxes in the browser's storage. There are none if the browser refuses its use.
 * @returns {{ key: string, game: string, versions: Work[] }[]}
 */
export function undelivered() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key) ?? "{}") }));
  } catch {
    return [];
  }
}

export class Outbox {
  /** The last revision from the server, and then the work as it has been edited since. @type {Work[]} */
  versions = [blank()];
  /** Whether the browser's storage has all that the server has not. */
  isStored = true;
  /** How many versions after the first may have reached the server. They must be sent again as they are. */
  #sent = 0;
  #key = prefix + crypto.getRandomValues(new Uint32Array(4)).join("-");
  /** For each other outbox that has been seen: whether its tab has closed it. @type {Map<string, boolean>} */
  #others = new Map();
  /** Lets other tabs take over what is left. */
  close = () => {};

  /** @param {string} game */
  constructor(game) {
    this.game = game;
    const closed = new Promise((close) => (this.close = () => close(null)));
    locks.request(this.#key, () => closed);
  }

  get work() {
    return this.versions[this.versions.length - 1];
  }

  get isEmpty() {
    return this.versions.length === 1;
  }

  /** @param {Work} work */
  add(work) {
    this.#keep([...this.versions.slice(0, this.#sent + 1), work]);
  }

  /** Takes over edits that were made elsewhere. It must be empty. @param {Work[]} versions */
  takeOver(versions) {
    this.#sent = versions.length - 1;
    this.#keep(versions);
  }

  /**
   * Takes over what a closed tab has left of this game, if it is empty itself. Returns whether it has.
   * @param {() => void} onClosed Called when the tab of another outbox closes.
   */
  adopt(onClosed) {
    const others = undelivered().filter(({ key, game }) => game === this.game && key !== this.#key);
    for (const { key } of others.filter(({ key }) => !this.#others.has(key))) {
      this.#others.set(key, false);
      locks.request(key, () => void this.#others.set(key, true)).then(onClosed);
    }
    const left = others.find(({ key }) => this.#others.get(key));
    if (!left || !this.isEmpty) return false;
    localStorage.removeItem(left.key);
    this.takeOver(left.versions);
    return true;
  }

  /**
   * Sends each version in turn, until the server has seen the latest, and then takes up what it made of that.
   * @param {Context} context Goes with every request.
   * @param {Wishes} wishes Go with the first request that has the latest version.
   * @returns {Promise<Reply>}
   */
  async deliver(context, wishes) {
    /** @type {Reply | undefined} */
    let granted;
    for (;;) {
      const [base, mine = base] = this.versions;
      const isWishing = !granted && mine === this.work;
      this.#sent = Math.max(this.#sent, Number(mine !== base));
      /** @type {Reply} */
      const reply = await post("sync", { game: this.game, base, mine, ...context, ...(isWishing ? wishes : {}) });
      const isLatest = mine === this.work;
      granted = isWishing ? reply : granted;
      if (reply.work && !reply.unkept) {
        this.#sent = Math.max(0, this.#sent - 1);
        this.#keep(isLatest ? [reply.work] : this.versions.slice(Number(mine !== base)));
      } else {
        const work = (isLatest && reply.work) || this.work;
        this.#sent = 0;
        this.#keep(isSame(work, base) ? [work] : [base, work]);
      }
      if (granted && isLatest)
        return { ...reply, saved: granted.saved, unsaved: granted.unsaved, entry: granted.entry };
    }
  }

  /** @param {Work[]} versions */
  #keep(versions) {
    this.versions = versions;
    try {
      if (this.isEmpty) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, JSON.stringify({ game: this.game, versions }));
      this.isStored = true;
    } catch {
      this.isStored = this.isEmpty;
    }
  }
}
