// Bundles the libraries of the live page's editor into one file, with each one's licence at its head.

import { readFileSync } from "node:fs";
import { build } from "esbuild";

/** @type {{ packages: Record<string, { version: string, dev?: boolean }> }} */
const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const libraries = Object.entries(packages).filter(([path, { dev }]) => path && !dev && !path.includes("esbuild"));
const licences = libraries.map(
  ([path, { version }]) =>
    `${path.replace("node_modules/", "")} ${version}\n\n${readFileSync(`${path}/LICENSE`, "utf8")}`,
);

await build({
  entryPoints: ["src/page/assets/editor/libraries.js"],
  outfile: "dist/libraries.js",
  banner: { js: `/*!\n${licences.join("\n\n")}*/` },
  bundle: true,
  format: "esm",
  minify: true,
});
