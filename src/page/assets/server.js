// The queries whose answers come as a stream of events (`News`), and the types of those events.

import { answerTo } from "./transport.js";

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

/** A channel for one streaming query at a time. A new query aborts the previous request, which stops its trials. */
export class Line {
  #call = new AbortController();

  hangUp() {
    this.#call.abort();
  }

  /**
   * Sends a query, and calls `hear` with each event of the answer. A failure of the request arrives as an `error` event.
   * No event arrives after `hangUp`.
   * @param {{ question: string } & Record<string, unknown>} question
   * @param {(news: News) => void} hear
   */
  async ask(question, hear) {
    this.hangUp();
    const { signal } = (this.#call = new AbortController());
    for await (const news of withFailureAsNews(answerTo(question, signal))) {
      if (signal.aborted) return;
      hear(news);
    }
  }
}

/**
 * @param {AsyncGenerator<News>} answer
 * @returns {AsyncGenerator<News>}
 */
async function* withFailureAsNews(answer) {
  try {
    yield* answer;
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
