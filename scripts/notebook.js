/** Writes the files that the Python package's widget serves. They are the site's modules, built to be handed bytes. */

import { mkdir, rm } from "node:fs/promises";
import { writeModules, writeWidget } from "./bundle.js";
import { glueFolder, MODULES } from "./wasm.js";

const FOLDER = "src/python/talweg/static";

await rm(FOLDER, { recursive: true, force: true });
await mkdir(FOLDER);
await writeModules(FOLDER, MODULES, glueFolder(true), { isForNotebook: true });
await writeWidget(FOLDER);
