// Joins the compiled core, the scripts, the styles and the markup into dist/tabletune.html. `build-page` runs it.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const [OUTPUT, MOST_BYTES] = ["dist/tabletune.html", 8_000_000];
/** The modules that the page takes from elsewhere, by how an import of them ends. */
const REPLACED = {
  "/transport.js": "src/web/assets/transport.js",
  "/libraries.js": "dist/libraries.js",
  "#core": "target/page/tabletune.js",
  "#host": "src/web/assets/worker/host.js",
};

const read = (/** @type {string} */ path) => readFileSync(path, "utf8");
const hashOf = (/** @type {string} */ text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** @param {string} entry @param {import("esbuild").Format} format */
async function bundle(entry, format) {
  /** @param {import("esbuild").PluginBuild} plugin */
  const setup = (plugin) => {
    for (const [end, path] of Object.entries(REPLACED))
      plugin.onResolve({ filter: new RegExp(`${end}$`) }, () => ({ path: resolve(path) }));
  };
  const options = { bundle: true, minify: true, format, plugins: [{ name: "replacements", setup }] };
  // wasm-bindgen lists the host's module once for each function that the core imports from it directly.
  const logOverride = /** @type {const} */ ({ "duplicate-object-key": "silent" });
  return (await build({ entryPoints: [entry], write: false, logOverride, ...options })).outputFiles[0].text;
}

const script = await bundle("src/web/assets/main.js", "esm");
// A page that is a file may start only classic workers, and no modules.
const worker = await bundle("src/web/assets/worker/main.js", "iife");
const style = ["src/render/report.css", "src/page/assets/page.css", "src/web/assets/parts.css"].map(read).join("");
const core = gzipSync(readFileSync("target/page/tabletune_bg.wasm"), { level: 9 }).toString("base64");
// The browser itself then refuses any request to the network, and any script but ours.
const policy = `default-src 'none'; script-src ${hashOf(script)} 'wasm-unsafe-eval'; worker-src blob:; \
style-src ${hashOf(style)}; img-src data:; base-uri 'none'; form-action 'none'`;

const head = `<meta http-equiv="Content-Security-Policy" content="${policy}">\n<style>${style}</style>\n`;
const tail = `${read("src/web/assets/parts.html")}
<script type="text/plain" id="licences">${["LICENSE", "LICENSE-FONT", "LICENSE-CRATES"].map(read).join("\n")}</script>
<script type="text/plain" id="worker-script">${worker}</script>
<script type="text/plain" id="core">${core}</script>
<script type="module">${script}</script>
`;
const page = read("src/page/assets/index.html")
  .replace(/<link rel="stylesheet".*<\/script>\n/s, () => head)
  .replace("</body>", (end) => tail + end);

const bytes = Buffer.byteLength(page);
if (bytes > MOST_BYTES) throw new Error(`${OUTPUT} would have ${bytes} bytes, and may have ${MOST_BYTES}`);
writeFileSync(OUTPUT, page);
console.log(`${OUTPUT}: ${(bytes / 1e6).toFixed(1)} MB`);
