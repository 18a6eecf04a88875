/**
 * A module's script holds wasm-bindgen's glue twice: for the page's thread, and in the text of its worker. Minified
 * once, the two copies are the same characters, so gzip stores the second almost for nothing.
 */

import { readFile } from "node:fs/promises";
import { transform } from "esbuild";

const PLACEHOLDER = "MINIFIED_GLUE";

/** It replaces wasm-bindgen's own, which can also fetch and compile. Ours is always handed a compiled module. */
const LOADER = `
let instantiating;

export default function init({ module_or_path: module }) {
  instantiating ??= WebAssembly.instantiate(module, __wbg_get_imports()).then(
    (instance) => __wbg_finalize_init(instance, module),
    (error) => {
      instantiating = undefined;
      throw error;
    },
  );
  return instantiating;
}
`;

function split(text, marker) {
  const index = text.lastIndexOf(marker);
  if (index < 0) throw new Error(`The glue has no “${marker}”, so wasm-bindgen or esbuild has changed its output.`);
  return [text.slice(0, index), text.slice(index + marker.length)];
}

/**
 * `standIn` is a module with the exports of the glue at `path`, for the bundler. `insertInto` then puts the glue itself
 * into the bundle. `minifying` has esbuild's options.
 */
export async function readGlue(path, { minify, target, charset }) {
  const [bindings] = split(await readFile(path, "utf8"), "async function __wbg_load(");
  const options = { minify, target, charset, format: "esm", mangleProps: /^(__wbg_ptr|__destroy_into_raw|__wrap)$/ };
  const { code } = await transform(bindings + LOADER, options);

  // The last statement is `export{a as Labs,b as default};`.
  const [body, clause] = split(code, "export{");
  const exports = [...clause.matchAll(/([\w$]+) as (\w+)/g)].map(([, local, name]) => ({ local, name }));
  const expression = `(()=>{${body}return[${exports.map(({ local }) => local)}]})()`;
  const locals = exports.map(({ name }) => `_${name}`);
  return {
    standIn: `const [${locals}] = ${PLACEHOLDER}; export { ${exports.map(({ name }) => `_${name} as ${name}`)} };`,
    insertInto: (script) => script.replace(PLACEHOLDER, () => expression),
  };
}
