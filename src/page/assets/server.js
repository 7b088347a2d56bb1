// The client for the server's API: JSON requests, streamed answers, and the types of the events (`News`) in them.

import { Signal } from "./dom.js";

/**
 * @typedef {{ form: "slider" | "switch" | "choice" | "text", low?: number, high?: number, step?: number,
 *   options?: string[], hint?: string }} Input
 * @typedef {[string, string]} Cell As the designer would type it, and in TOML.
 * @typedef {{ columns: { name: string, options: string[] }[], rows: { key: string, cells: Cell[] }[],
 *   fresh: Cell[] | null, mayShrink: boolean }} Grid
 * @typedef {{ key: string, meaning: string, origin: string, group: string, isIdle: boolean, isChanged: boolean,
 *   value: string, base: string, input: Input, grid: Grid | null }} Control
 * @typedef {{ game: string, title: string, noun: string, mode: string, modes: string[], edition: string | null,
 *   learner: string | null, variants: { name: string, changes: Record<string, string> }[],
 *   setInItsFile: string[], controls: Control[], refused: Record<string, string> }} Setup
 * @typedef {{ name: string, line: number, from: number, to: number, said: string }} Place `name` is a file or a key.
 * @typedef {{ text: string, places: Place[], trial: number | null }} Problem
 * @typedef {{ played: number, planned: number, learnt: number, strength: string | null,
 *   activity: string | null }} Progress
 * @typedef {{ choices: string[], noTiers: string | null, figures: string[], columns: { key: string, values: string }[],
 *   noTournament: string | null }} Studies
 * @typedef {{ headline: string, tables: string, played: string, metric: string, warnings: string[],
 *   standsIn: boolean }} Figures
 * @typedef {{ inUse?: string[], setup?: Setup, cautions?: Problem[], progress?: Progress,
 *   base?: { id: number, name: string | null, changes: Record<string, string> } | null,
 *   error?: Problem, done?: boolean, figures?: Figures, spread?: string, charts?: string, curve?: string,
 *   command?: string | null, noCommand?: string | null, files?: Record<string, string>, answer?: string,
 *   best?: Record<string, string> | null, isMet?: boolean, levers?: string[], studies?: Studies,
 *   margin?: Record<string, Record<string, string>> }} News
 */

/** The server cannot be reached, or is a new one that does not know this page's address. */
export class ServerGone extends Error {
  message = "the server is not answering.";
}

/** The start of every path. It has the server's secret token. */
export let root = location.pathname;
export let isGone = false;
/** Emits when `isGone` or `root` changes. @type {Signal} */
export const connection = new Signal();

/** @param {boolean} gone */
function setGone(gone) {
  if (gone === isGone) return;
  isGone = gone;
  connection.emit();
}

/**
 * Tells this folder's other tabs the server's address, and listens for theirs. Only one server can have a port, so a tab
 * that opens later on the same one has the address of a server that has replaced ours.
 * @param {number} folder
 */
export function shareTheAddress(folder) {
  const channel = new BroadcastChannel(`tabletune ${folder}`);
  channel.postMessage(root);
  channel.onmessage = ({ data }) => {
    if (data === root || !/^\/[0-9a-f]+\/$/.test(data)) return;
    [root, isGone] = [data, false];
    connection.emit();
  };
}

/**
 * @param {string} path
 * @param {unknown} body
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
async function send(path, body, signal) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  };
  const address = root + path;
  const response = await fetch(address, request).catch(() => null);
  signal?.throwIfAborted();
  const isRefused = !response || response.status === 403;
  if (isRefused && address !== root + path) return send(path, body, signal);
  setGone(isRefused);
  if (isRefused) throw new ServerGone();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Posts JSON to a route, and returns the JSON reply.
 * @param {string} path
 * @param {unknown} body
 * @returns {Promise<any>}
 */
export async function post(path, body = null) {
  return (await send(path, body)).json().catch(() => Promise.reject(new ServerGone()));
}

/** A channel for one streaming query at a time. A new query aborts the previous request, which stops its trials. */
export class Line {
  #call = new AbortController();

  hangUp() {
    this.#call.abort();
  }

  /**
   * Sends a query, and calls `hear` with each event of the answer. A failure of the request arrives as an `error` event.
   * No event arrives after `hangUp`.
   * @param {object} question
   * @param {(news: News) => void} hear
   */
  async ask(question, hear) {
    this.hangUp();
    const { signal } = (this.#call = new AbortController());
    for await (const news of answerTo(question, signal)) {
      if (signal.aborted) return;
      hear(news);
    }
  }
}

/**
 * Reads newline-delimited JSON, up to a `done` or an `error` event.
 * @param {object} question
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<News>}
 */
async function* answerTo(question, signal) {
  try {
    const reader = (await send("ask", question, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let read; (read = await reader?.read().catch(() => null)) && !read.done;) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        /** @type {News} */
        const news = JSON.parse(line);
        yield news;
        if (news.done || news.error) return;
      }
    }
    throw new ServerGone();
  } catch (error) {
    yield { error: { text: error instanceof Error ? error.message : String(error), places: [], trial: null } };
  }
}

/**
 * The status text for a run in progress.
 * @param {Progress} progress
 */
export function playing({ played, strength, learnt, activity }) {
  if (activity) return `${activity.replaceAll("`", "")}…`;
  const trials = played === 1 ? "1 trial" : `${played.toLocaleString("en")} trials`;
  if (played) return `Playing: ${trials} so far…`;
  return learnt ? `Learning these rules${strength ? `, and at ${strength} so far` : ""}…` : "Getting ready…";
}
