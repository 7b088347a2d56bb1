// Carries the page's requests to web workers, and keeps what they write in the browser's storage. The page that has no
// server is built with this file in place of `src/page/assets/transport.js`, so the two have the same exports.

import { Signal } from "../../page/assets/dom.js";
import { downloadFile, isADesignersFile, stored, update } from "./storage.js";
import { CORES, withATeam } from "./teams.js";

/** The queries that one worker answers as quickly as several would. */
const LIGHT_QUESTIONS = ["margin", "dice", "studies", "replay", "trial"];
/** The routes by which the designer saves a file. */
const SAVING_ROUTES = ["sync", "save-scenario"];

/** @type {typeof import("../../page/assets/transport.js").words} */
export const words = {
  inTheFile: "in the saved file",
  keepTheSavedText: "Keep the saved file's",
  nearFiles: "Your games",
  otherFiles: "Your games in folders",
  keeper: "This page",
};

// There is no server to lose.
export class ServerGone extends Error {}
export const [root, isGone, connection] = [location.pathname + location.search, false, new Signal()];

/**
 * Posts JSON to a route, and returns the JSON reply.
 * @param {string} route
 * @param {unknown} body
 * @returns {Promise<any>}
 */
export async function post(route, body = null) {
  const request = { route, body: JSON.stringify(body) };
  const { reply, written } = await update((files) => withATeam(1, (team) => team.run(request, files)));
  if (SAVING_ROUTES.includes(route)) [...written.keys()].filter(isADesignersFile).forEach(downloadFile);
  return JSON.parse(reply);
}

/**
 * Sends a query, and yields the events of its answer.
 * @param {{ question: string }} question
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<import("../../page/assets/server.js").News>}
 */
export async function* answerTo(question, signal) {
  const [size, query] = [LIGHT_QUESTIONS.includes(question.question) ? 1 : CORES, JSON.stringify(question)];
  const files = new Map([...stored.files].filter(([name]) => isADesignersFile(name)));
  const events = new ReadableStream({
    start(stream) {
      const hear = (/** @type {string} */ event) => stream.enqueue(JSON.parse(event));
      // An error comes as the last event, since a stream that fails drops the events that are not read yet.
      withATeam(size, (team) => team.run({ query }, files, hear, signal))
        .catch(({ message }) => stream.enqueue({ error: { text: message, places: [], trial: null } }))
        .then(() => stream.close());
    },
  }).getReader();
  for (let read; !(read = await events.read()).done;) yield read.value;
}

/**
 * @param {number} _folder
 * @param {() => void} onChange Called when a file is opened or removed, and when another tab has written.
 */
export function watchTheFiles(_folder, onChange) {
  stored.changedElsewhere.listen(onChange);
}
