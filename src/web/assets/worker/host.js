// What a worker does for its copy of the core. `src/web/worker.rs` declares these functions.

/** @typedef {import("../storage.js").Files} Files @typedef {import("../storage.js").Bytes} Bytes */

export const state = {
  rank: 0,
  /** A channel to each other worker of the team, by its rank. @type {Map<number, MessagePort>} */
  ports: new Map(),
  /** The core's. */
  memory: new WebAssembly.Memory({ initial: 0 }),
  /** The files that the current job has written. The page decides whether they are kept. @type {Files} */
  written: new Map(),
  panic: "",
};
/** Copies of the page's. @type {Files[]} */
const [files, policies] = [new Map(), new Map()];
/** The messages from other workers that are not taken yet. @type {{ rank: number, job: number, bytes: Bytes }[]} */
let inbox = [];
let [job, isStopped, wake] = [0, false, () => {}];

/** @param {import("./main.js").Job} next */
export function beginAJob(next) {
  next.files.forEach((bytes, name) => (bytes ? files.set(name, bytes) : files.delete(name)));
  next.policies.forEach((bytes, key) => (bytes ? policies.set(key, bytes) : policies.delete(key)));
  [job, isStopped, state.written] = [next.number, false, new Map()];
  // A stopped job may have left messages behind, and a quicker worker may have begun this one.
  inbox = inbox.filter((it) => it.job >= job);
  for (const [rank, port] of state.ports)
    port.onmessage ??= ({ data }) => {
      if (data.job >= job) inbox.push({ rank, ...data });
      wake();
    };
}

export function stop() {
  isStopped = true;
  wake();
}

/** In milliseconds. */
export const now = () => performance.now();
/** Sends an event of the answer to the page. @param {string} event */
export const send = (event) => postMessage({ event });
/** @param {string} message */
export const noteAPanic = (message) => (state.panic = message);

export const fileNames = () => [...new Set([...files.keys(), ...state.written.keys()])];
/** @param {string} name */
export const readFile = (name) => state.written.get(name) ?? files.get(name);
/** @param {string} name @param {Bytes} bytes A view of the core's memory. */
export const writeFile = (name, bytes) => state.written.set(name, bytes.slice());

/** @param {string} key */
export const loadPolicy = (key) => policies.get(key);

/** Hands a learnt policy to the page, for every team's later jobs. @param {string} key @param {Bytes} bytes */
export function storePolicy(key, bytes) {
  if (state.rank === 0) postMessage({ policy: { key, bytes: bytes.slice() } });
}

/** A message to itself is the quickest way for a worker to let others through. */
const loopback = new MessageChannel();

/** Lets any waiting messages arrive. Returns whether the job is stopped. */
export async function pause() {
  await new Promise((resume) => {
    loopback.port1.onmessage = resume;
    loopback.port2.postMessage(null);
  });
  return isStopped;
}

/**
 * Sends a message to the other workers, and waits until each has sent one. Returns false if the job is stopped first.
 * @param {Bytes} message
 */
export async function broadcast(message) {
  const bytes = message.slice();
  state.ports.forEach((port) => port.postMessage({ job, bytes }));
  const isAwaited = (/** @type {number} */ rank) => !inbox.some((it) => it.rank === rank);
  while (!isStopped && [...state.ports.keys()].some(isAwaited)) await new Promise((resume) => (wake = () => resume(0)));
  return !isStopped;
}

export const hasAMessage = () => inbox.length > 0;

/** The oldest message from a worker. @param {number} rank */
export function takeMessage(rank) {
  const place = inbox.findIndex((it) => it.rank === rank);
  return inbox.splice(place, 1)[0].bytes;
}

/** JavaScript runs on the main stack, and so does what it calls. @param {() => void} work */
export const callBack = (work) => work();

/** @param {Bytes} wasm */
export const compileAGame = (wasm) => new WebAssembly.Module(wasm);

/** A WebAssembly memory, as bytes and as 32-bit and 64-bit words. The views become empty if it grows. */
class Views {
  /** @param {WebAssembly.Memory} memory */
  constructor({ buffer }) {
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.longWords = new BigInt64Array(buffer);
  }

  /**
   * Most copies are short, and for those a loop is quicker than making a view.
   * @param {number} from @param {Views} target @param {number} to @param {number} length All are in bytes.
   */
  copy(from, target, to, length) {
    if (length > 512 || (from | to | length) & 7) return target.bytes.set(this.bytes.subarray(from, from + length), to);
    const source = this.longWords;
    const sink = target.longWords;
    for (let at = from >>> 3, into = to >>> 3, end = at + (length >>> 3); at < end;) sink[into++] = source[at++];
  }
}

let coreViews = new Views(state.memory);
const core = () => (coreViews.bytes.length > 0 ? coreViews : (coreViews = new Views(state.memory)));

/** A compiled game. Its memory is its own, and never grows. */
export class GameInstance {
  #memory;
  #entry;

  /** @param {WebAssembly.Module} module @param {string} memory @param {string} entry The names of its exports. */
  constructor(module, memory, entry) {
    const { exports } = new WebAssembly.Instance(module);
    this.#memory = new Views(/** @type {WebAssembly.Memory} */ (exports[memory]));
    this.#entry = /** @type {(argument: number) => void} */ (exports[entry]);
  }

  /** Copies from the game's memory to the core's. @param {number} from @param {number} to @param {number} length */
  read(from, to, length) {
    this.#memory.copy(from, core(), to, length);
  }

  /** Copies from the core's memory to the game's. @param {number} to @param {number} from @param {number} length */
  write(to, from, length) {
    core().copy(from, this.#memory, to, length);
  }

  /**
   * Calls the game, and then reads two areas, even if it has trapped. Returns false if it has.
   * @param {number} argument
   * @param {number} copies The address of six words in the core's memory: the arguments of each `read`.
   */
  call(argument, copies) {
    let hasReturned = true;
    try {
      this.#entry(argument);
    } catch {
      hasReturned = false;
    }
    const views = core();
    const { words } = views;
    const at = copies >>> 2;
    this.#memory.copy(words[at], views, words[at + 1] >>> 0, words[at + 2]);
    this.#memory.copy(words[at + 3], views, words[at + 4] >>> 0, words[at + 5]);
    return hasReturned;
  }
}
