/**
 * The wasm modules. `race` is the first load: it draws every figure and runs a plain race. `full` has the rest of the
 * race, the map, exports and steppers. The others have the labs of one or two crates each.
 */

import * as race from "#wasm/race";
import type * as labParts from "../element/labs/index.js";
import { guarded, toJson } from "../error.js";
import labsOfCrates from "../generated/labs.json" with { type: "json" };
import { compile, instantiate, type Loaded, once } from "./loading.js";

/** The build puts the bundled text of worker.ts here, and its hash in place of BUILD_HASH. */
declare const WORKER_SOURCE: string;

export type ModuleName = keyof typeof load;

const MODULE_OF_CRATE: Record<keyof typeof labsOfCrates, ModuleName> = {
  landscapes: "full",
  fitting: "fitting",
  covering: "covering",
  methods: "methods",
  optimizers: "learning",
  networks: "learning",
  language: "language",
};

const moduleOfLab = new Map(
  Object.entries(MODULE_OF_CRATE).flatMap(([crate, module]) =>
    labsOfCrates[crate as keyof typeof labsOfCrates].map((id) => [id, module]),
  ),
);

const loaded = new Map<string, Loaded>();

/** They come with each module of papers' labs. These are the first to arrive. */
export let loadedLabParts: typeof labParts | undefined;

interface Script<Api> {
  api: Api;
  url: URL;
  workerSource: string;
  parts?: typeof labParts;
}

function loader<S extends Script<Loaded["api"]>>(
  name: string,
  fetchScript: () => Promise<S>,
): () => Promise<S & Loaded<S["api"]>> {
  return once(async () => {
    const script = await fetchScript();
    const module = { ...script, ...(await instantiate(script.api, script.url, script.workerSource)) };
    loadedLabParts ??= script.parts;
    loaded.set(name, module);
    return module;
  });
}

/** Each downloads its module at the first call. */
export const load = {
  race: loader("race", async () => ({
    api: race,
    // Bundlers recognize this form of address, and copy the file.
    url: new URL("./talweg.BUILD_HASH.wasm", import.meta.url),
    workerSource: WORKER_SOURCE,
  })),
  full: loader("full", () => import("../modules/full.js")),
  fitting: loader("fitting", () => import("../modules/fitting.js")),
  covering: loader("covering", () => import("../modules/covering.js")),
  methods: loader("methods", () => import("../modules/methods.js")),
  learning: loader("learning", () => import("../modules/learning.js")),
  language: loader("language", () => import("../modules/language.js")),
};

export const loadEngine = once(() => import("../modules/engine.js"));
export const loadNames = once(() => import("../modules/names.js"));

/** For a module without labs. */
function toolLoader<S extends Pick<Script<Pick<Loaded["api"], "default">>, "api" | "url">>(
  fetchScript: () => Promise<S>,
): () => Promise<S> {
  return once(async () => {
    const script = await fetchScript();
    await script.api.default({ module_or_path: await compile(script.url) });
    return script;
  });
}

export const loadWorkbookReader = toolLoader(() => import("../modules/workbook.js"));
export const loadPyTorchWriter = toolLoader(() => import("../modules/pytorch.js"));

/** Thrown for work that needs a module which has yet to be loaded. */
export class Unloaded extends Error {
  readonly load: () => Promise<unknown>;

  constructor(name: ModuleName) {
    super();
    this.load = load[name];
  }
}

/** Throws `Unloaded` unless the module has been loaded. */
export function loadedModule(name: ModuleName): Loaded {
  const module = loaded.get(name);
  if (!module) throw new Unloaded(name);
  return module;
}

/** The id of the lab that a spec's `lab` names, and the module that has all of that lab. */
export function findLab(name: unknown): { id: string; module: ModuleName } {
  const id = guarded(() => race.chooseLab(toJson(name ?? "landscape"), [...moduleOfLab.keys()]));
  return { id, module: moduleOfLab.get(id) as ModuleName };
}

/** Does `act`, and again if it first needs a module. */
export async function withModules<T>(act: () => T): Promise<T> {
  await load.race();
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Unloaded)) throw error;
    await error.load();
    return withModules(act);
  }
}
