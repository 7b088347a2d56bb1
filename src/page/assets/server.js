// The client for the server's API: JSON requests, streamed answers, and the types of the events (`News`) in them.

/**
 * @typedef {{ form: "slider" | "switch" | "choice" | "text", low?: number, high?: number, step?: number,
 *   options?: string[], hint?: string }} Input
 * @typedef {{ columns: { name: string, options: string[] }[], rows: { key: string, cells: [string, string][] }[],
 *   fresh: string | null, mayShrink: boolean }} Grid
 * @typedef {{ key: string, meaning: string, origin: string, group: string, isIdle: boolean, isChanged: boolean,
 *   value: string, base: string, input: Input, grid: Grid | null }} Control
 * @typedef {{ game: string, title: string, noun: string, mode: string, modes: [string, string][], copy: string | null,
 *   learner: string | null, variants: { name: string, changes: Record<string, string> }[],
 *   setInItsFile: string[], controls: Control[], refused: Record<string, string> }} Setup
 * @typedef {{ name: string, text: string | null, stamp: number | null, isFixed: boolean }} Text
 * @typedef {{ text: string, lines: [string, number, string][], trial: number | null }} Problem
 * @typedef {{ played: number, planned: number, learnt: number, strength: string | null }} Progress
 * @typedef {{ texts?: Text[], setup?: Setup, cautions?: Problem[], progress?: Progress, error?: Problem,
 *   done?: boolean,
 *   figures?: { headline: string, tables: string, played: string, metric: string }, spread?: string, charts?: string,
 *   command?: string | null, noCommand?: string | null, files?: Record<string, string>, answer?: string,
 *   best?: Record<string, string> | null, isMet?: boolean, levers?: string[],
 *   margin?: Record<string, Record<string, string>> }} News
 */

const GONE = "the server is not answering. Start `tabletune serve` again, and open the new address that it prints.";

/**
 * @param {string} path
 * @param {unknown} body
 * @param {RequestInit} [more]
 */
async function send(path, body, more) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    ...more,
  };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(GONE)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Posts JSON to a route, and returns the JSON reply.
 * @param {string} path
 * @param {unknown} body
 * @param {RequestInit} [more]
 * @returns {Promise<any>}
 */
export async function post(path, body = null, more = {}) {
  return (await send(path, body, more)).json();
}

/** A channel for one streaming query at a time. A new query aborts the previous request, which stops its trials. */
export class Line {
  #call = new AbortController();

  hangUp() {
    this.#call.abort();
  }

  /**
   * Sends a query, and calls `hear` with each event of the answer, which is newline-delimited JSON. Any failure arrives
   * as an `error` event. No event arrives after `hangUp`.
   * @param {object} question
   * @param {(news: News) => void} hear
   */
  async ask(question, hear) {
    this.hangUp();
    const { signal } = (this.#call = new AbortController());
    try {
      const { body } = await send("ask", question, { signal });
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let read; (read = await reader?.read()) && !read.done;) {
        const lines = (rest + read.value).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) {
          /** @type {News} */
          const news = JSON.parse(line);
          if (signal.aborted) return;
          hear(news);
          if (news.done || news.error) return;
        }
      }
      throw new Error(GONE);
    } catch (error) {
      const text = error instanceof Error && !(error instanceof TypeError) ? error.message : GONE;
      if (!signal.aborted) hear({ error: { text, lines: [], trial: null } });
    }
  }
}

/**
 * The status text for a run in progress.
 * @param {Progress} progress
 */
export function playing({ played }) {
  const trials = played === 1 ? "1 trial" : `${played.toLocaleString("en")} trials`;
  return played ? `Playing: ${trials} so far…` : "Getting ready…";
}
