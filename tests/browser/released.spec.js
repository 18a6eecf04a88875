/** What the npm package of release 0.1.0 promised. Its declarations, in tests/fixtures/npm-v1, never change. */

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, SCRIPT, settled, test } from "./support.js";

const PACKAGE = "target/npm/talweg";
const RELEASED = "tests/fixtures/npm-v1";

const FUNCTIONS = ["decodeLink", "encodeLink", "evaluate", "openCheckpoint", "planner", "rates", "run", "stepper"];
/** The element's own attributes, each with a value. Every other attribute is a key of the spec. */
const ATTRIBUTES = {
  spec: '{"steps": 7}',
  controls: "lr",
  figures: "map",
  theme: "dark",
  autoplay: "false",
  loop: "",
  bare: "",
  site: ".",
};

/** The types of values that a user passes in. The package returns values of all other types. */
const INPUT_TYPE = /(Spec|Options)$|^(Patch|ExportFormat|Goal)$/;
/** The types that hold a spec of any lab. A new lab or option widens them, so they have checks of their own. */
const CHECKED_SEPARATELY = ["Report", "ResultOf", "TalwegLab", "TalwegEvents"];

/** A check is a type alias that fails to compile. The compiler's message then names the type and the lost keys. */
const CHECK_TYPES = `
import type * as today from "talweg";
import type * as released from "./released/talweg.js";

type Leaf = string | number | boolean | null | undefined | Function | ArrayBufferView | AbortSignal;
type NamedKeys<T> = keyof { [Key in keyof T as string extends Key ? never : Key]: 0 } & keyof T & string;
type RequiredKeys<T> = { [Key in NamedKeys<T>]: {} extends Pick<T, Key> ? never : Key }[NamedKeys<T>];

/** The path of every key, at any depth, in every member of a union, whether optional or not. */
type Paths<T, Path extends string = ""> =
  unknown extends T ? never
  : T extends Leaf ? never
  : T extends readonly (infer Item)[] ? Paths<Item, \`\${Path}[]\`>
  : T extends ReadonlyMap<string, infer Item> ? Paths<Item, \`\${Path}[]\`>
  : { [Key in NamedKeys<T>]: \`\${Path}.\${Key}\` | Paths<T[Key], \`\${Path}.\${Key}\`> }[NamedKeys<T>];

type LostKeys<Released, Today> = Exclude<Paths<Released>, Paths<Today>>;
type None<Lost extends never> = Lost;
type Assignable<From extends To, To> = From;

type ElementMembers<Lab> = Omit<Lab, keyof HTMLElement>;
type EventDetails<Events> = { [Name in keyof Events]: Events[Name] extends CustomEvent<infer Detail> ? Detail : never };
`;

const keepsKeys = (released, today) => `None<LostKeys<${released}, ${today}>>`;
const inBoth = (type) => ["released", "today"].map((version) => type.replaceAll("$", version));

function inputChecks(type) {
  const [released, today] = inBoth(type);
  return [`Assignable<${released}, ${today}>`, keepsKeys(released, today)];
}

function outputChecks(type) {
  const [released, today] = inBoth(type);
  return [`Assignable<${today}, ${released}>`, keepsKeys(released, today)];
}

function typeChecks(name) {
  if (CHECKED_SEPARATELY.includes(name)) return [];
  if (INPUT_TYPE.test(name)) return inputChecks(`$.${name}`);
  return outputChecks(name === "PerSeed" ? '$.PerSeed<"key">' : `$.${name}`);
}

/** `spec` is the name of a lab's spec type. */
function reportChecks(spec) {
  const [released, today] = inBoth(`$.Report<released.${spec}>["spec"]`);
  return [
    ...outputChecks(`Omit<$.Report<released.${spec}>, "spec">`),
    ...outputChecks(`$.ResultOf<released.${spec}>`),
    keepsKeys(released, today),
    `None<Exclude<RequiredKeys<${released}>, RequiredKeys<${today}>>>`,
    `Assignable<Awaited<ReturnType<typeof today.run<released.${spec}>>>, today.Report<released.${spec}>>`,
  ];
}

function functionChecks(name) {
  const [released, today] = inBoth(`typeof $.${name}`);
  const parameters = `Assignable<Parameters<${released}>, Parameters<${today}>>`;
  if (name === "run") return [parameters];
  if (name === "decodeLink") return [parameters, `Assignable<ReturnType<${today}>, Promise<today.Spec>>`];
  return [parameters, `Assignable<ReturnType<${today}>, ReturnType<${released}>>`];
}

const ELEMENT_CHECKS = [
  keepsKeys(...inBoth("ElementMembers<$.TalwegLab>")),
  keepsKeys(...inBoth('Omit<EventDetails<$.TalwegEvents>, "talweg-error">')),
  ...outputChecks('Omit<ElementMembers<$.TalwegLab>, "spec" | "report" | "settled">'),
  ...outputChecks('Pick<EventDetails<$.TalwegEvents>, "talweg-step" | "talweg-error">'),
  'Assignable<released.TalwegLab["spec"], today.TalwegLab["spec"]>',
  'Assignable<ReturnType<today.TalwegLab["settled"]>, Promise<today.Report>>',
  'Assignable<HTMLElementTagNameMap["talweg-lab"], today.TalwegLab>',
  "Assignable<HTMLElementEventMap, today.TalwegEvents>",
];

/** Calls `use` with a function that runs a command in a new project, which has the built package installed. */
function inProject(use) {
  const folder = mkdtempSync(join(tmpdir(), "talweg-"));
  const execute = (command, ...args) => spawnSync(command, args, { cwd: folder, encoding: "utf8", timeout: 60_000 });
  try {
    writeFileSync(join(folder, "package.json"), '{"type": "module"}');
    cpSync(PACKAGE, join(folder, "node_modules/talweg"), { recursive: true });
    use(execute, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Copies the released declarations into `folder`, and returns their text. */
function copyReleased(folder) {
  cpSync(RELEASED, folder, { recursive: true });
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
  const texts = files.map((name) => {
    // Two versions of the package cannot both declare the element's tag.
    const text = readFileSync(join(folder, name), "utf8").replace(/^declare global \{.*?^\}/ms, "");
    writeFileSync(join(folder, name), text);
    return text;
  });
  return texts.join("\n");
}

test("the package has every released export @once", () =>
  inProject((execute) => {
    const program = `console.log(JSON.stringify(Object.keys(await import("talweg"))))`;
    const { stdout, stderr } = execute("node", "--input-type=module", "--eval", program);
    expect(stdout, stderr).not.toBe("");
    expect(JSON.parse(stdout)).toEqual(expect.arrayContaining([...FUNCTIONS, "TalwegError"]));
  }));

test("the package's types are compatible with the released ones, and have lost no key @once", () =>
  inProject((execute, folder) => {
    const declarations = copyReleased(join(folder, "released"));
    const namesMatching = (pattern) => [...declarations.matchAll(pattern)].map(([, name]) => name);
    const types = namesMatching(/^export (?:interface|type) (\w+)/gm);
    const labSpecs = namesMatching(/^export interface (\w+Spec) \{\s+lab\??:/gm);
    expect([types.length, labSpecs.length]).toEqual([82, 23]);

    const checks = [
      ...types.flatMap(typeChecks),
      ...labSpecs.flatMap(reportChecks),
      ...FUNCTIONS.flatMap(functionChecks),
      ...outputChecks("$.TalwegError"),
      ...ELEMENT_CHECKS,
    ];
    const program = CHECK_TYPES + checks.map((check, index) => `type Check${index} = ${check};\n`).join("");
    writeFileSync(join(folder, "main.ts"), program);

    const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "--pretty", "false"];
    const { status, stdout, stderr } = execute(resolve("node_modules/.bin/tsc"), ...options, "main.ts");
    const lines = program.split("\n");
    const errors = stdout.replace(/^main\.ts\((\d+),\d+\):/gm, (_, line) => `${lines[line - 1]}\n `);
    expect(status, errors + stderr).toBe(0);
  }));

test("the element takes none of its released attributes for a key of the spec @once", async ({ page, article }) => {
  const warnings = [];
  page.on("console", (message) => warnings.push(message.text()));
  const attributes = Object.entries(ATTRIBUTES).map(([name, value]) => `${name}='${value}'`);
  const lab = await article(`${SCRIPT}<talweg-lab ${attributes.join(" ")}></talweg-lab>`);
  await settled(lab);
  expect(await lab.evaluate((element) => element.spec.steps)).toBe(7);
  expect(warnings.filter((warning) => warning.includes("has no parameter"))).toEqual([]);
});
