/** Finds the installed browsers. `node scripts/browsers.js NAME` prints one's path, and fails if there is none. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const macApplication = (name, program = name) =>
  ["/Applications", join(homedir(), "Applications")].map((folder) =>
    join(folder, `${name}.app/Contents/MacOS`, program),
  );

/** The variable that names each program, its commands, and its places outside the PATH. */
const PROGRAMS = {
  chromium: {
    variable: "CHROMIUM",
    commands: ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"],
    places: ["/snap/bin/chromium", ...macApplication("Google Chrome"), ...macApplication("Chromium")],
  },
  chromedriver: {
    variable: "CHROMEDRIVER",
    commands: ["chromedriver", "chromium.chromedriver"],
    places: ["/snap/bin/chromium.chromedriver", "/usr/lib/chromium-browser/chromedriver"],
  },
  firefox: {
    variable: "FIREFOX",
    commands: ["firefox-esr", "firefox"],
    places: ["/snap/bin/firefox", ...macApplication("Firefox", "firefox")],
  },
};

/** The path of `chromium`, `chromedriver` or `firefox`, if it is installed. */
export function findProgram(name, environment = process.env) {
  const { variable, commands, places } = PROGRAMS[name];
  const folders = (environment.PATH ?? "").split(delimiter);
  const onPath = (command) => folders.map((folder) => join(folder, command));
  const chosen = environment[variable];
  if (!chosen) return [...commands.flatMap(onPath), ...places].find(existsSync);
  const found = [chosen, ...onPath(chosen)].find(existsSync);
  if (!found) throw new Error(`${variable} is ${chosen}, and there is no such program.`);
  return found;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const path = findProgram(process.argv[2]);
  if (path) console.log(path);
  else process.exitCode = 1;
}
