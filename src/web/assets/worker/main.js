// A web worker's entry point. It starts its copy of the core, and runs the jobs that the page sends.

import { CAN_PAUSE } from "./suspending.js";
import { answer, initSync, reply } from "#core";
import { beginAJob, state, stop } from "./host.js";

/**
 * @typedef {import("../storage.js").Changes} Changes
 * @typedef {{ number: number, task: import("../teams.js").Task, files: Changes, policies: Changes }} Job
 */

/** @param {Job} job */
async function run(job) {
  const [{ task }, ending] = [job, { reply: "", refusal: "" }];
  try {
    beginAJob(job);
    if ("route" in task) ending.reply = reply(task.route, task.body);
    else await answer(task.query, state.rank, state.ports.size + 1, CAN_PAUSE);
  } catch (thrown) {
    // The core refuses with a sentence. Anything else that is thrown leaves it unusable.
    if (typeof thrown !== "string") return postMessage({ crash: describe(thrown) });
    ending.refusal = thrown;
  }
  postMessage({ ending: { ...ending, written: state.written, memory: state.memory.buffer.byteLength } });
}

/** Rust gives up without a panic only when it is refused memory. @param {unknown} thrown */
function describe(thrown) {
  const isOutOfMemory =
    !state.panic && thrown instanceof WebAssembly.RuntimeError && /unreachable/.test(thrown.message);
  return isOutOfMemory || thrown instanceof RangeError
    ? "this needs more memory than the browser gives a page, so it was stopped. The installed program may have room for it"
    : `tabletune met a bug of its own: ${state.panic || thrown}`;
}

onmessage = ({ data }) => {
  if (data.start) {
    const { module, rank, ports } = data.start;
    Object.assign(state, { rank, ports, memory: initSync({ module }).memory });
  } else if (data.job) run(data.job);
  else stop();
};
