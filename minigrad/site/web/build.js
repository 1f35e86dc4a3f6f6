// node build.js FOLDER WHEEL: bundle the page's scripts and fonts, and put Pyodide beside them.
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const [outdir, wheel] = process.argv.slice(2);
const shared = { outdir, bundle: true, minify: true, metafile: true, target: "es2022" };

// A classic script, because a page opened from a file may not load modules.
const page = await build({
  ...shared,
  entryPoints: ["src/main.ts", "src/prose.ts", "src/markdown.ts", "src/fonts.css"],
  format: "iife",
  loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
});

const pyodide = "../node_modules/pyodide";
const fetched = ["pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"];
for (const name of ["pyodide.mjs", "pyodide.asm.mjs", ...fetched]) {
  copyFileSync(join(pyodide, name), join(outdir, name));
}
const sizes = [...fetched, wheel, "minigrad.zip"].map((name) => statSync(join(outdir, name)).size);
await build({
  ...shared,
  entryPoints: ["src/python/worker.ts"],
  format: "esm",
  define: { NUMPY_WHEEL: JSON.stringify(wheel), BYTES: `${sizes.reduce((a, b) => a + b)}` },
});

// The site hands out copies of these packages, so it hands out their licences too.
const folders = Object.keys(page.metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set([pyodide, ...folders])].map((folder) => {
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const { name, version, license, homepage = "" } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  return [`${name} ${version} (${license}) ${homepage}`, ...texts.map(read)].join("\n\n");
});
notices.push(`NumPy's licences are inside ${wheel}.`);
writeFileSync(join(outdir, "licences.txt"), notices.join(`\n\n${"-".repeat(80)}\n\n`));
