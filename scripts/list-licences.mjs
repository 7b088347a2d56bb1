// Writes LICENSE-CRATES: the licences of the Rust libraries that go into the program, for the target that is given.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{ name: string, version: string, license: string, authors: string[], manifest_path: string }} Crate */

const target = process.argv[2];
const cargo = (/** @type {string[]} */ ...words) =>
  execFileSync("cargo", [...words, "--locked"], { encoding: "utf8", maxBuffer: Infinity });

const tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none");
/** @type {Crate[]} */
const crates = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", target)).packages;

/** Each text, with the crates that carry it. @type {Map<string, string[]>} */
const licences = new Map();
// The tree's first line is this crate, and has no line break before it.
for (const crate of crates.filter(({ name, version }) => tree.includes(`\n${name} v${version}`))) {
  const folder = dirname(crate.manifest_path);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), "utf8").replaceAll("\r", "").trim());
  const declared = [`Under ${crate.license}`, ...crate.authors.map((it) => it.replace(/ <.*/, ""))].join(", by ");
  for (const text of texts.length > 0 ? texts : [`${declared}.`])
    licences.set(text, [...(licences.get(text) ?? []), `${crate.name} ${crate.version}`]);
}
const sections = [...licences].map(([text, names]) => `${"=".repeat(80)}\n${names.join(", ")}\n\n${text}\n`);
writeFileSync("LICENSE-CRATES", sections.join("\n"));
