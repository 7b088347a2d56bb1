// Plays the work on the server whenever it changes, and passes each event of the answer to the views. If an agent must
// learn first, that runs on a line of its own, so that moving a slider does not start it again.

import { Signal } from "./dom.js";
import { Line } from "./server.js";
import { asked, session, use } from "./store/store.js";

/** @typedef {import("./server.js").News} News */

/** The least time between two runs, in milliseconds, which throttles a dragged slider. */
const BREATH = 30;
const [live, learning] = [new Line(), new Line()];
export const narrow = matchMedia("(max-width: 560px)");

/** Emits when the results in view no longer belong to the work. @type {Signal} */
export const stale = new Signal();
/** Emits each event of the run, and of any learning before it. @type {Signal<News>} */
export const news = new Signal();

/** What is known of the open game. `base` is what an agent learns for it, if any does. */
export const run = {
  /** @type {import("./server.js").Setup | null} */
  setup: null,
  /** @type {number | null} */
  base: null,
  /** What the base is called beside the current settings, and its changes. The name is empty if they are the base. */
  baseName: "",
  /** @type {Record<string, string>} */
  baseChanges: {},
  /** Whether the work can be played. `null` until the server has said. @type {boolean | null} */
  isSound: null,
  isDone: false,
  /** Of the CSV files. */
  dialect: "plain",
};
/** The base that is being learnt, and the last that was. @type {(number | null)[]} */
let [underWay, learnt] = [null, null];
let [lastPlayed, timer] = [0, 0];

/** Stops all runs, and forgets the game. */
export function stop() {
  clearTimeout(timer);
  live.hangUp();
  learning.hangUp();
  underWay = null;
  Object.assign(run, { setup: null, base: null, isSound: null, isDone: false });
  stale.emit();
}

/** Cancels the run in progress, and schedules a new one. */
export function refresh() {
  if (!session.isLoaded) return;
  clearTimeout(timer);
  live.hangUp();
  Object.assign(run, { isSound: null, isDone: false });
  stale.emit();
  timer = setTimeout(play, lastPlayed + BREATH - performance.now());
}

function play() {
  lastPlayed = performance.now();
  const question = { question: "live", work: asked(), is_narrow: narrow.matches, dialect: run.dialect, learnt };
  live.ask(question, (event) => {
    const { inUse, setup, base, error, done } = event;
    if (inUse) use(inUse);
    run.setup = setup ?? run.setup;
    if (base !== undefined) {
      Object.assign(run, {
        base: base?.id ?? null,
        baseName: base?.name ?? "",
        baseChanges: base?.changes,
        isSound: true,
      });
      learn(run.base);
    }
    if (done && run.base !== null && run.base !== question.learnt) return;
    run.isSound = error ? false : run.isSound;
    run.isDone = Boolean(done);
    news.emit(event);
  });
}

/** @param {number | null} base */
function learn(base) {
  if (base === underWay) return;
  learning.hangUp();
  underWay = base === learnt ? null : base;
  if (underWay === null) return;
  learning.ask({ question: "learn", work: asked(), is_narrow: narrow.matches }, (event) => {
    if (event.done || event.error) underWay = null;
    if (!event.done) return run.isSound && news.emit(event);
    learnt = base;
    if (run.isSound) play();
  });
}
