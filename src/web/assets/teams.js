// A pool of teams of web workers. A team does one job at a time: a request, or a query that its workers answer together.
// Workers cannot share memory without special headers, so each has its own copy of the core, and a channel to each other.

import { byId } from "../../page/assets/dom.js";

/**
 * @typedef {import("./storage.js").Files} Files
 * @typedef {{ route: string, body: string } | { query: string }} Task
 * @typedef {{ reply: string, written: Files }} Outcome
 */

/** How long a job has to stop, in milliseconds, before its workers are terminated. */
const TIME_TO_STOP = 1000;
/** WebAssembly never gives memory back, so a worker that has grown past this many bytes is replaced. */
const MOST_MEMORY = 256 << 20;
/** The bytes of learnt policies that are kept for later queries. */
const MOST_POLICY_BYTES = 64 << 20;
/** How many idle teams of each size are kept. */
const MOST_IDLE = 2;
const MOST_CORES = 16;

/** A browser that cannot suspend WebAssembly can neither stop a worker gently nor have it wait for another. */
const CAN_PAUSE = "Suspending" in WebAssembly;
const wanted = Number(new URLSearchParams(location.search).get("workers")) || navigator.hardwareConcurrency;
/** The number of workers that answer a query together. */
export const CORES = CAN_PAUSE ? Math.max(1, Math.min(MOST_CORES, Math.floor(wanted))) : 1;

const script = URL.createObjectURL(new Blob([byId("worker-script").textContent], { type: "text/javascript" }));
const core = compileTheCore();
/** What agents have learnt, from the oldest. @type {Files} */
const policies = new Map();
/** From the most recently used. @type {Team[]} */
let pool = [];

async function compileTheCore() {
  try {
    const zipped = new Blob([Uint8Array.fromBase64(byId("core").textContent)]).stream();
    const wasm = new Response(zipped.pipeThrough(new DecompressionStream("gzip")));
    return await WebAssembly.compile(await wasm.arrayBuffer());
  } catch (cause) {
    throw new Error(`this browser cannot run the page. Try an up-to-date Chrome, Edge or Firefox. (${cause})`);
  }
}

/** @param {string} key @param {import("./storage.js").Bytes} bytes */
function keepPolicy(key, bytes) {
  policies.set(key, bytes);
  let total = [...policies.values()].reduce((sum, { length }) => sum + length, 0);
  for (const [oldest, { length }] of policies) {
    if (total <= MOST_POLICY_BYTES || oldest === key) return;
    policies.delete(oldest);
    total -= length;
  }
}

/**
 * Brings `known` up to date with `latest`, and returns the changes that this took.
 * @param {Files} known
 * @param {Files} latest
 * @returns {import("./storage.js").Changes}
 */
function synchronise(known, latest) {
  const names = [...known.keys(), ...latest.keys()].filter((name) => known.get(name) !== latest.get(name));
  known.clear();
  latest.forEach((bytes, name) => known.set(name, bytes));
  return new Map(names.map((name) => [name, latest.get(name) ?? null]));
}

class Team {
  /** While the team is lent out, a promise that settles when it is returned. @type {Promise<unknown> | null} */
  loan = null;
  isStopping = false;
  isDisbanded = false;
  #jobs = 0;
  /** What the workers have been sent. @type {{ files: Files, policies: Files }} */
  #known = { files: new Map(), policies: new Map() };

  /** @param {WebAssembly.Module} module @param {number} size */
  constructor(module, size) {
    this.workers = Array.from({ length: size }, () => new Worker(script));
    /** For each worker: its end of a channel to each of the others. @type {Map<number, MessagePort>[]} */
    const ports = this.workers.map(() => new Map());
    for (let one = 0; one < size; one++)
      for (let other = 0; other < one; other++) {
        const { port1, port2 } = new MessageChannel();
        ports[one].set(other, port1);
        ports[other].set(one, port2);
      }
    this.workers.forEach((worker, rank) =>
      worker.postMessage({ start: { module, rank, ports: ports[rank] } }, [...ports[rank].values()]),
    );
  }

  disband() {
    this.isDisbanded = true;
    this.workers.forEach((worker) => worker.terminate());
  }

  /**
   * Does one job. It fails with a message for the designer if the job is refused, or if a worker crashes.
   * @param {Task} task
   * @param {Files} files
   * @param {(event: string) => void} hear Called with each event of a query's answer.
   * @param {AbortSignal} [signal]
   * @returns {Promise<Outcome>}
   */
  async run(task, files, hear = () => {}, signal) {
    signal?.throwIfAborted();
    const changes = {
      files: synchronise(this.#known.files, files),
      policies: synchronise(this.#known.policies, policies),
    };
    const job = { number: ++this.#jobs, task, ...changes };
    const listening = new AbortController();
    /** @type {Promise<never>} */
    const overdue = new Promise((_, giveUp) => {
      const stop = () => {
        this.isStopping = true;
        this.workers.forEach((worker) => worker.postMessage({ stop: true }));
        setTimeout(() => giveUp(signal?.reason), CAN_PAUSE ? TIME_TO_STOP : 0);
      };
      signal?.addEventListener("abort", stop, { signal: listening.signal });
    });
    try {
      const endings = await Promise.race([Promise.all(this.workers.map((it) => this.#runOn(it, job, hear))), overdue]);
      if (endings.some(({ memory }) => memory > MOST_MEMORY)) this.disband();
      return endings[0].refusal ? Promise.reject(new Error(endings[0].refusal)) : endings[0];
    } catch (error) {
      this.disband();
      throw error;
    } finally {
      listening.abort();
    }
  }

  /**
   * @param {Worker} worker
   * @param {import("./worker/main.js").Job} job
   * @param {(event: string) => void} hear
   * @returns {Promise<Outcome & { refusal?: string, memory: number }>}
   */
  #runOn(worker, job, hear) {
    return new Promise((resolve, reject) => {
      const crash = (/** @type {string} */ what) => reject(new Error(`${what}. Your work is safe.`));
      worker.onerror = ({ message }) => crash(`one of the page's workers failed: ${message ?? "it could not start"}`);
      worker.onmessage = ({ data }) => {
        if (this.isDisbanded) return;
        if (data.event) hear(data.event);
        else if (data.policy) keepPolicy(data.policy.key, data.policy.bytes);
        else if (data.crash) crash(data.crash);
        else resolve(data.ending);
      };
      worker.postMessage({ job });
    });
  }
}

/**
 * Lends a team of this size. One that is stopping is worth a short wait, as it has the game compiled.
 * @template T
 * @param {number} size
 * @param {(team: Team) => Promise<T>} use
 */
export async function withATeam(size, use) {
  const module = await core;
  const alike = () => pool.filter(({ workers }) => workers.length === size);
  for (let stopping; (stopping = alike().find((it) => it.isStopping));) await stopping.loan;

  const team = alike().find(({ loan }) => !loan) ?? new Team(module, size);
  pool = [team, ...pool.filter((it) => it !== team)];
  const takeBack = () => {
    [team.loan, team.isStopping] = [null, false];
    const idle = alike().filter(({ loan, isDisbanded }) => !loan && !isDisbanded);
    idle.slice(MOST_IDLE).forEach((it) => it.disband());
    pool = pool.filter(({ isDisbanded }) => !isDisbanded);
  };
  const used = use(team).finally(takeBack);
  team.loan = used.catch(() => {});
  return used;
}
