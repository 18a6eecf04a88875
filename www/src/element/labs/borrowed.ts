/** This folder's only way to the first script's code. It is empty until that script has called `borrow`. */

import type * as shared from "../shared.js";

type Shared = typeof shared;

export let html: Shared["html"];
export let nothing: Shared["nothing"];
export let keyed: Shared["keyed"];
export let live: Shared["live"];
export let repeat: Shared["repeat"];
export let guarded: Shared["guarded"];
export let inputError: Shared["inputError"];
export let TalwegError: Shared["TalwegError"];
export let toJson: Shared["toJson"];
export let openCheckpoint: Shared["openCheckpoint"];
export let prepare: Shared["prepare"];
export let load: Shared["load"];
export let loadedModule: Shared["loadedModule"];
export let loadWorkbookReader: Shared["loadWorkbookReader"];
export let parseNumber: Shared["parseNumber"];
export let bytesOf: Shared["bytesOf"];
export let fileButton: Shared["fileButton"];
export let download: Shared["download"];
export let icon: Shared["icon"];
export let iconButton: Shared["iconButton"];
export let lineSample: Shared["lineSample"];
export let math: Shared["math"];

export function borrow(shared: Shared): void {
  ({
    html,
    nothing,
    keyed,
    live,
    repeat,
    guarded,
    inputError,
    TalwegError,
    toJson,
    openCheckpoint,
    prepare,
    load,
    loadedModule,
    loadWorkbookReader,
    parseNumber,
    bytesOf,
    fileButton,
    download,
    icon,
    iconButton,
    lineSample,
    math,
  } = shared);
}
