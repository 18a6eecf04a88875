/** Checks the names that an author lists in the attributes `figures` and `controls`. */

import { type FullReport, flatten, type Prepared } from "../runtime/model.js";
import { loadNames } from "../runtime/modules.js";
import { words } from "./attributes.js";

type Attribute = "figures" | "controls";
/** By lab, every name that it can have in any experiment. A numbered figure's ends in `-N`. */
type AllNames = Record<string, Record<Attribute, string[]> | undefined>;

/** The names in a `controls` or `figures` attribute; nothing for all of them. */
export function listed(element: HTMLElement, attribute: Attribute): string[] | undefined {
  const names = words(element.getAttribute(attribute) ?? "all");
  return names.includes("all") ? undefined : names.filter((name) => name !== "none");
}

export class NameChecker {
  readonly #element: HTMLElement;
  readonly #loaded: () => void;
  #all: AllNames | undefined;
  /** What has been there once is no slip, though an edit may take it away, as it can a formula's letter. */
  readonly #seen = new Set<string>();

  constructor(element: HTMLElement, loaded: () => void) {
    this.#element = element;
    this.#loaded = loaded;
  }

  /** Some figures and controls come and go. The list of those is fetched only if a name is absent now. */
  #canExist(lab: string, attribute: Attribute, name: string): boolean {
    if (!this.#all) {
      const use = ({ names }: { names: AllNames }): void => {
        this.#all = names;
        this.#loaded();
      };
      // Without the list, nothing is said.
      this.#all = {};
      loadNames().then(use, () => undefined);
    }
    const known = this.#all[lab]?.[attribute];
    const parts = name.split(".").filter((part) => !/^\d+$/.test(part));
    return (
      !known || parts.every((part) => known.includes(attribute === "figures" ? part.replace(/-\d+$/, "-N") : part))
    );
  }

  /** A sentence for each attribute that has unknown names, or nothing that is there now. */
  slips({ lab, controls, paper }: Prepared, report: FullReport): string[] {
    if (!this.#element.matches("[figures], [controls]")) return [];
    const all = flatten(controls);
    const present = {
      figures: [...report.figures.map(({ id }) => id), ...(paper ? ["claims", "about"] : [])],
      controls: ["share", ...all.map(({ name }) => name).filter((name) => !/^\d+$/.test(name))],
    };
    return (["figures", "controls"] as const).flatMap((attribute) => {
      const asked = listed(this.#element, attribute) ?? [];
      const isPresent = (name: string): boolean =>
        present[attribute].includes(name) || (attribute === "controls" && all.some(({ path }) => path === name));
      for (const name of asked.filter(isPresent)) this.#seen.add(name);

      const isSlip = (name: string): boolean => !this.#seen.has(name) && !this.#canExist(lab.id, attribute, name);
      const slips = asked.some(isPresent) ? asked.filter(isSlip) : asked;
      const choices = [...new Set(present[attribute])].join(", ");
      return slips.length > 0 ? [`There are no ${attribute} “${slips.join(" ")}”. There are ${choices}.`] : [];
    });
  }
}
