// Carries the page's requests to `tabletune serve`, over HTTP. The page that has no server is built with
// `src/web/assets/transport.js` in place of this file, so the two have the same exports.

import { Signal } from "./dom.js";

/** How long to wait before asking again after a server that does not answer, in milliseconds. */
const RETRY = 1000;

/** What the page calls the place where files are saved. */
export const words = {
  inTheFile: "on the disk",
  keepTheSavedText: "Keep the disk's",
  nearFiles: "In this folder",
  otherFiles: "In the folders below",
  keeper: "The server",
};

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
function shareTheAddress(folder) {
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

/**
 * Sends a query, and yields the events of its answer. They come as newline-delimited JSON, up to a `done` or an `error`.
 * @param {{ question: string }} question
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<import("./server.js").News>}
 */
export async function* answerTo(question, signal) {
  const reader = (await send("ask", question, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; (read = await reader?.read().catch(() => null)) && !read.done;) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const news = JSON.parse(line);
      yield news;
      if (news.done || news.error) return;
    }
  }
  throw new ServerGone();
}

/**
 * Subscribes to changes of the files, as server-sent events. A browser allows few connections to one server across all
 * its tabs, so a hidden tab disconnects, and catches up when it is shown again.
 * @param {number} folder
 * @param {() => void} onChange
 */
export function watchTheFiles(folder, onChange) {
  /** @type {EventSource | undefined} */
  let changes;
  let retry = 0;
  const listen = () => {
    changes?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    changes = new EventSource(`${root}changes`);
    changes.onmessage = onChange;
    changes.onerror = () => {
      changes?.close();
      retry = setTimeout(() => post("welcome").then(listen, listen), isGone ? RETRY : 0);
    };
  };
  shareTheAddress(folder);
  connection.listen(() => isGone || listen());
  document.addEventListener("visibilitychange", listen);
  listen();
}
