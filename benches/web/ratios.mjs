// Times dist/tabletune.html beside the native program, in Chromium and in Firefox, and prints the ratios.
//
// Usage: node benches/web/ratios.mjs [PROGRAM]. It needs chromedriver or geckodriver on the PATH.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const PROGRAM = process.argv[2] ?? "target/release/tabletune";
const PAGE = new URL("../../dist/tabletune.html", import.meta.url);
const ROUNDS = 9;
/** The numbers of cores that are compared with one: two, and all that the page would use. */
const CORES = [...new Set([2, Math.min(16, availableParallelism())])];
/** Each game, its agent, and enough trials for a second or two. @type {[string, string, number][]} */
const GAMES = [
  ["bananas/adventure", "fixed", 1_000_000],
  ["dymaxion/crawl", "fixed", 250_000],
  ["library/skirmish", "fixed", 3_000_000],
  ["library/bananas/adventure", "fixed", 400_000],
  ["library/skirmish", "expert", 200_000],
];
const chromiumFlags = [
  "--headless",
  "--disable-background-networking",
  ...(process.getuid?.() ? [] : ["--no-sandbox"]),
];
const BROWSERS = {
  chromedriver: { "goog:chromeOptions": { args: chromiumFlags } },
  geckodriver: { "moz:firefoxOptions": { args: ["--headless"] } },
};
const folder = mkdtempSync(join(tmpdir(), "tabletune-"));

/** The median and the range of each round's ratio. @param {number[]} times @param {number[]} others */
function ratios(times, others) {
  const values = times.map((time, round) => time / others[round]);
  const sorted = values.toSorted((a, b) => a - b).map((it) => it.toFixed(2));
  return `${sorted[values.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`;
}

/** The milliseconds that the native program takes. @param {(typeof GAMES)[number]} row @param {number} threads */
function native([game, agent, trials], threads) {
  const flags = ["--set", `policy.name=${agent}`, "--trials", String(trials), "--no-plots", "--quiet", "--out", folder];
  const start = performance.now();
  execFileSync(PROGRAM, ["run", game, ...flags, "--threads", String(threads)], { stdio: "ignore" });
  return performance.now() - start;
}

/**
 * Runs in the page. Picks from the list of agents and of trials, and gives the milliseconds until the figures are final.
 * @param {string} agent
 * @param {number} trials
 */
async function timeInThePage(agent, trials) {
  const until = async (/** @type {() => unknown} */ holds) => {
    while (!holds()) await new Promise((resume) => setTimeout(resume, 10));
  };
  const pick = async (/** @type {string} */ id, /** @type {string} */ value) => {
    const list = /** @type {HTMLSelectElement} */ (document.getElementById(id));
    list.append(new Option(value));
    list.value = value;
    list.dispatchEvent(new Event("change"));
    // Polling would take time from the workers.
    const bench = /** @type {HTMLElement} */ (document.getElementById("bench"));
    while (bench.ariaBusy !== "false")
      await new Promise((resume) => new MutationObserver(resume).observe(bench, { attributeFilter: ["aria-busy"] }));
  };
  // The page ranks the settings of a game that has just been opened, which takes every core.
  await until(() => document.getElementById("controls")?.innerText.includes("What matters most"));
  await pick("trials", "1000");
  await pick("set-policy.name", agent);
  await until(() => agent === "fixed" || document.getElementById("guide")?.hasChildNodes());
  // The browser optimises the code that has run.
  await new Promise((resume) => setTimeout(resume, 1000));
  const start = performance.now();
  await pick("trials", String(trials));
  return performance.now() - start;
}

/** Runs in the page. Gives the milliseconds from opening the file to the first figure. */
async function timeToAFigure() {
  while (!document.querySelector("#headline strong")) await new Promise((resume) => setTimeout(resume, 10));
  return performance.now();
}

/** @param {string} address Of a WebDriver server. @param {object} capabilities */
async function measure(address, capabilities) {
  /** @param {string} path @param {object} [body] @returns {Promise<any>} */
  const call = async (path, body) => {
    const [method, headers] = [body ? "POST" : "DELETE", { "Content-Type": "application/json" }];
    const response = await fetch(address + path, { method, headers, body: JSON.stringify(body) });
    const { value } = await response.json();
    return response.ok ? value : Promise.reject(new Error(value.message));
  };
  const { sessionId } = await call("", {
    capabilities: { alwaysMatch: { ...capabilities, timeouts: { script: 3e5 } } },
  });
  /** @param {string} end Of the page's address. */
  const open = async (end) => {
    for (const url of ["about:blank", PAGE + end]) await call(`/${sessionId}/url`, { url });
  };
  /** @param {Function} script @param {unknown[]} args @returns {Promise<number>} */
  const inThePage = (script, ...args) =>
    call(`/${sessionId}/execute/sync`, { script: `return (${script})(...arguments)`, args });
  try {
    for (const game of ["bananas/adventure", "library/dymaxion"]) {
      await open(`#game=${game}`);
      console.log(`  the first figure of ${game}: ${Math.round(await inThePage(timeToAFigure))} ms`);
    }
    for (const row of GAMES) {
      const [game, agent, trials] = row;
      /** For one core and each of `CORES`: the times of each round. @type {{ page: number[], program: number[] }[]} */
      const times = [1, ...CORES].map(() => ({ page: [], program: [] }));
      // Each round opens the page afresh, unless its agent would have to learn again.
      const repeats = agent === "fixed" ? 1 : ROUNDS;
      native([game, agent, 1], Math.max(...CORES));
      const [one, ...several] = times;
      while (one.page.length < ROUNDS)
        for (const [place, cores] of [1, ...CORES].entries()) {
          await open(`?workers=${cores}#game=${game}`);
          // The page and the program take turns, as a machine's speed drifts.
          for (let repeat = 0; repeat < repeats; repeat++) {
            times[place].page.push(await inThePage(timeInThePage, agent, trials));
            times[place].program.push(native(row, cores));
          }
        }
      console.log(`  ${game}, ${agent}: costs ${ratios(one.page, one.program)} times native`);
      several.forEach(({ page, program }, place) => {
        const gains = `the page ${ratios(one.page, page)}, native ${ratios(one.program, program)}`;
        console.log(`    speed on ${CORES[place]} cores over one: ${gains}`);
      });
    }
  } finally {
    await call(`/${sessionId}`);
  }
}

for (const [name, capabilities] of Object.entries(BROWSERS)) {
  const driver = spawn(name, ["--port=0"], { stdio: ["ignore", "pipe", "ignore"] });
  const hasStarted = await once(driver, "spawn").catch(() => false);
  console.log(hasStarted ? `with ${name}` : `there is no ${name}`);
  for await (const line of hasStarted ? createInterface(driver.stdout) : []) {
    const port = /(?:successfully on port |Listening on 127\.0\.0\.1:)(\d+)/.exec(line)?.[1];
    if (port) await measure(`http://127.0.0.1:${port}/session`, capabilities).finally(() => driver.kill());
  }
}
rmSync(folder, { recursive: true });
