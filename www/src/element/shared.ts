/**
 * What the first script lends to the code in `labs/`, which comes with a later one. A second copy would have neither
 * the loaded modules nor the same class of errors, and lit's would ask for its Trusted Types policy twice.
 */

export { html, nothing } from "lit-html";
export { keyed } from "lit-html/directives/keyed.js";
export { live } from "lit-html/directives/live.js";
export { repeat } from "lit-html/directives/repeat.js";
export { guarded, inputError, TalwegError, toJson } from "../error.js";
export { openCheckpoint } from "../opening.js";
export { prepare } from "../runtime/model.js";
export { load, loadedModule, loadWorkbookReader } from "../runtime/modules.js";
export { parseNumber } from "./attributes.js";
export { bytesOf, fileButton } from "./files.js";
export { icon, iconButton, lineSample, math } from "./parts.js";
export { download } from "./sharing.js";
