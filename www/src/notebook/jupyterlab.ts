/** What a lab needs to fit into JupyterLab. In other notebooks it does nothing. */

import type { TalwegLab } from "../types.js";
import type { Model } from "./model.js";

/** In milliseconds. JupyterLab hides its page for a moment while the theme changes, and the lab would miss that. */
const THEME_DELAY = 200;

export function followTheme(lab: TalwegLab, model: Model, signal: AbortSignal): void {
  function follow(): void {
    const { jpThemeLight } = document.body.dataset;
    const ofNotebook = jpThemeLight && (jpThemeLight === "true" ? "light" : "dark");
    const theme = model.get("theme") ?? ofNotebook;
    if (theme) lab.setAttribute("theme", theme);
    else lab.removeAttribute("theme");
    const background = getComputedStyle(document.body).getPropertyValue("--jp-layout-color0");
    lab.style.setProperty("--talweg-background", theme === ofNotebook ? background : "");
  }

  const observer = new MutationObserver(() => setTimeout(follow, THEME_DELAY));
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  signal.addEventListener("abort", () => observer.disconnect());
  model.on("change:theme", follow);
  follow();
}

/** JupyterLab would take the keys that are typed into the lab for its own commands, and cancel each Enter. */
export function keepKeys(lab: TalwegLab, signal: AbortSignal): void {
  function leaveOnlySaving({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    const isSaving = (ctrlKey || metaKey) && key === "s";
    lab.toggleAttribute("data-lm-suppress-shortcuts", !isSaving);
  }
  addEventListener("keydown", leaveOnlySaving, { capture: true, signal });
  lab.shadowRoot?.addEventListener("beforeinput", (event) => event.stopPropagation());
}
