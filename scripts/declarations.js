/**
 * Writes the spec's TypeScript types from what the labs declare. With --write it also writes docs/parameters.md,
 * and with --check it fails if that is out of date.
 */

import { readFileSync, writeFileSync } from "node:fs";
import * as core from "../www/src/generated/full.js";
import * as learning from "../www/src/generated/learning.js";
import * as methods from "../www/src/generated/methods.js";

core.initSync({ module: readFileSync("www/src/generated/full_bg.wasm") });
methods.initSync({ module: readFileSync("www/src/generated/methods_bg.wasm") });
learning.initSync({ module: readFileSync("www/src/generated/learning_bg.wasm") });

const DOC = "docs/parameters.md";
const named = (controls, name) => controls.find((control) => control.name === name);

/** Specs that bring out the keys which a lab's default experiment does not declare. */
const TABLES = [
  { method: "random" },
  { preset: "table" },
  { preset: "table", outcomes: ["yield", "impurity"], goal: "min" },
];
const OWN_TABLE = `a,c,b\n${Array.from({ length: 10 }, (_, row) => `${row / 2},${row % 3},${row % 2}\n`).join("")}`;
const VARIANTS = {
  training: [{ data: OWN_TABLE }],
  uba: [{ preset: "training" }, { preset: "landscape" }, { data: OWN_TABLE }],
  "clipped-scion": [{ preset: "digits", constrained: true }, { data: OWN_TABLE }],
  rhgd: [{ preset: "race" }, { data: OWN_TABLE }],
  "hessian-tradeoff": [{ data: OWN_TABLE }],
  fsnet: [],
  "equality-constraints": [
    { preset: "prescribed" },
    { preset: "interpolation" },
    { preset: "convection" },
    { data: OWN_TABLE },
  ],
  "data-removal": [{ rows: [2] }, { data: OWN_TABLE }],
  sdpgo: [{ data: OWN_TABLE }],
  coido: [{ data: OWN_TABLE }],
  redit: [],
  repo: [],
  "robust-alignment": [],
  foarl: [],
  "tyr-pruner": [],
  "learning-to-watermark": [],
  equivariance: [],
  covering: [{ ask: "count" }, { shape: "drawn" }],
  bayes: TABLES,
  "infinity-gp": TABLES,
  "mobo-osd": [{ method: "sobol" }, { preset: "table" }],
};
const WIDE = { formula: "x + y + z" };

function withVariants(lab) {
  const variants = [...(VARIANTS[lab.id] ?? []), ...(VARIANTS[lab.id] === TABLES ? [WIDE] : [])];
  for (const variant of variants) {
    const { controls } = JSON.parse(
      (lab.home === "learning" ? learning : methods).prepare(JSON.stringify({ lab: lab.id, ...variant })),
    );
    for (const control of controls.filter(({ type }) => type !== "panel")) {
      const known = named(lab.parameters, control.name);
      if (!known) lab.parameters.push(control);
      else if (["method", "baselines"].includes(control.name))
        known.options.push(
          ...control.options.filter(({ value }) => !known.options.some((other) => other.value === value)),
        );
    }
  }
  return lab;
}

const labs = Object.entries({ core, methods, learning })
  .flatMap(([home, module]) => JSON.parse(module.catalogue()).map((lab) => ({ ...lab, home })))
  .map(withVariants);
const runControls = (run) =>
  named(JSON.parse(core.prepare(JSON.stringify({ formula: "x^2 + y^2", runs: [run] }))).controls, "runs").controls[0]
    .controls;
const scheduleControls = (kind) => named(runControls({ schedule: { kind } }), "schedule").controls;

// Clipped Scion declares one more key once it is constrained.
const runFor = (optimizer) => (optimizer === "clipped-scion" ? { optimizer, constrained: true } : { optimizer });
const optimizers = named(runControls({}), "optimizer").options.map((option) => ({
  ...option,
  controls: runControls(runFor(option.value)),
}));
const networkControls = (run) =>
  named(JSON.parse(learning.prepare(JSON.stringify({ lab: "training", runs: [run] }))).controls, "runs").controls[0]
    .controls;
const networkOptimizers = named(networkControls({}), "optimizer")
  .options.filter(({ value }) => ["scion", "clipped-scion", "muon"].includes(value))
  .map((option) => ({ ...option, controls: networkControls(runFor(option.value)) }));
const schedules = named(scheduleControls("constant"), "kind").options.map((option) => ({
  ...option,
  controls: scheduleControls(option.value),
}));

/** Keys whose values are open-ended, or have a name of their own. */
const SPECIAL_TYPES = {
  runs: "RunSpec[]",
  run: "RunSpec",
  schedule: "ScheduleSpec",
  constants: "Record<string, number>",
  param: "string",
  preset: "string",
};
const COLUMN_TYPES = {
  data: "string | (string | number | null)[][]",
  inputs: "string[]",
  outcomes: "string[]",
  log: "string[]",
  whole: "string[]",
  goal: '"min" | "max" | ("min" | "max")[]',
  across: "string",
  up: "string",
  show: "string",
};
/** The same for the labs of papers, whose keys may mean other things. */
const METHOD_TYPES = {
  ...COLUMN_TYPES,
  runs: "NetworkRunSpec[]",
  target: "string",
  landscape: "string",
  teacher: "string | number[][]",
  shape: "string | object",
  centres: "number[][]",
  sketch: "number[][][]",
  objectives: "string[]",
  labels: "string[]",
  held: "Record<string, number>",
  observations: "{ x: number[]; y?: number; crash?: boolean }[]",
};
for (const control of labs.filter(({ id }) => VARIANTS[id]).flatMap(({ parameters }) => parameters)) {
  control.typeName = METHOD_TYPES[control.name];
}

function typeOf(control) {
  const union = () => control.options.map(({ value }) => JSON.stringify(value)).join(" | ");
  const types = {
    choice: () => (typeof control.default === "number" ? "number" : union()),
    choices: () => `(${union()})[]`,
    group: () => `{\n${fields(control.controls)}}`,
  };
  const plain = {
    number: "number",
    seed: "number",
    flag: "boolean",
    action: "boolean",
    numbers: "number[]",
    bounds: "number[][]",
  };
  return control.typeName ?? SPECIAL_TYPES[control.name] ?? types[control.type]?.() ?? plain[control.type] ?? "string";
}

function fields(controls) {
  const distinct = controls.filter((control) => named(controls, control.name) === control);
  return distinct.map((control) => `  /** ${control.help} */\n  ${control.name}?: ${typeOf(control)};\n`).join("");
}

function types() {
  const open = "  /** The hyperparameters of a typed rule or formula. */\n  [name: string]: unknown;\n";
  const merged = (variants) => fields(variants.flatMap(({ controls }) => controls)) + open;
  const lab = ({ id, parameters }, index) => {
    const name = id.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase());
    return `export interface ${name}Spec {\n  lab${index === 0 ? "?" : ""}: "${id}";\n${fields(parameters.filter(({ name }) => name !== "lab"))}}\n`;
  };
  return [
    `export interface ScheduleSpec {\n${merged(schedules)}}\n`,
    `export interface RunSpec {\n${merged(optimizers)}}\n`,
    `export interface NetworkRunSpec {\n${merged([...networkOptimizers, ...optimizers])}}\n`,
    ...labs.map(lab),
  ].join("\n");
}

function allowed(control) {
  if (control.type !== "number")
    return control.options && typeof control.default !== "number" && control.typeName !== "string"
      ? control.options.map(({ value }) => value).join(", ")
      : "";
  const { min, max, excludes_min, excludes_max, whole } = control;
  const bound = (value, excluded, sign, orEqual) =>
    value === null || value >= 1e9 ? [] : [`${excluded ? sign : orEqual} ${value}`];
  return [
    ...(whole ? ["whole"] : []),
    ...bound(min, excludes_min, ">", "≥"),
    ...bound(max, excludes_max, "<", "≤"),
  ].join(", ");
}

const code = (value) =>
  `\`${JSON.stringify(value)
    .replaceAll("|", "\\|")
    .replace(/^(.{120}).{20,}$/, "$1…")}\``;
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function labTable(parameters) {
  const leaves = parameters.flatMap((control) =>
    control.type === "group" && !SPECIAL_TYPES[control.name] ? control.controls : [control],
  );
  return table(
    ["Key", "Default", "Values", "Meaning"],
    leaves.map((control) => [`\`${control.path}\``, code(control.default), allowed(control), control.help]),
  );
}

function variantTable(title, variants, common) {
  const describe = (control) => `\`${control.name}\` = ${code(control.default)}: ${control.help}`;
  const keys = (controls) =>
    controls
      .filter(({ name }) => !common.includes(name))
      .map(describe)
      .join("<br>");
  return table(
    [title, "Name", "Keys and defaults"],
    variants.map(({ value, label, controls }) => [`\`${value}\``, label, keys(controls)]),
  );
}

const doc = `# Parameters

\`make format\` generates this page from the labs' declarations. Every key is optional. Many defaults come from the
preset; those below are the default preset's. Some keys exist only beside others: \`radius\` when the number of balls is
asked for, and \`inputs\` and those after it with \`data\`, which replaces the keys of a formula. Where a lab's presets are
different experiments, each takes only its own keys, and an unknown key's error lists them.

${labs.map(({ id, summary, parameters }) => `## \`${id}\`\n\n${summary}\n\n${labTable(parameters)}`).join("\n\n")}

## Optimizers

A run has \`optimizer\`, an optional \`label\`, and the keys below. All but \`hessian-tradeoff\`, \`nelder-mead\` and
\`cma-es\` also have \`lr\` and a \`schedule\`.

${variantTable("`optimizer`", optimizers, ["optimizer", "lr", "schedule", "label"])}

On a network, Scion has a norm for each layer, and there is Muon:

${variantTable("`optimizer`", networkOptimizers, ["optimizer", "lr", "schedule", "label"])}

## Schedules

Defaults that count steps are for a budget of 200.

${variantTable("`kind`", schedules, ["kind"])}
`;

writeFileSync("www/src/generated/specs.ts", types());
if (process.argv.includes("--write")) {
  writeFileSync(DOC, doc);
} else if (process.argv.includes("--check") && readFileSync(DOC, "utf8") !== doc) {
  console.error(`${DOC} is out of date. Run make format.`);
  process.exit(1);
}
