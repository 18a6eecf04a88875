import usual from "../../playwright.config.js";

export default {
  ...usual,
  testDir: ".",
  timeout: 600_000,
  webServer: { ...usual.webServer, cwd: "../.." },
  projects: usual.projects.slice(1),
};
