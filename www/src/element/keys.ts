/** Which of the reader's keys and pastes are meant for a lab. */

import type { Direction } from "./history.js";

/** The build sets it. A notebook has its own uses for the keys and pastes that come from outside a lab. */
declare const IS_IN_NOTEBOOK: boolean;

const TEXT_BOX = "textarea, input:not([type])";

/** Whether the reader is at this element, or it is in view and the page has no other lab. */
export function isAddressed(element: HTMLElement, isVisible: boolean): boolean {
  const isAlone = element.ownerDocument.querySelectorAll("talweg-lab:not([inert])").length === 1 && !element.inert;
  return element.matches(":hover, :focus-within") || (isAlone && isVisible && !IS_IN_NOTEBOOK);
}

export interface UndoKeysHost {
  isVisible(): boolean;
  /** False if there is no step in that direction. */
  travel(direction: Direction): boolean;
}

/** Listens to the document for Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y, or the same with ⌘. */
export class UndoKeys {
  readonly #element: HTMLElement;
  readonly #host: UndoKeysHost;
  /** While the reader types in a box, the browser's own undo takes back the letters. */
  #isTyping = false;

  constructor(element: HTMLElement, host: UndoKeysHost) {
    this.#element = element;
    this.#host = host;
    element.shadowRoot?.addEventListener("input", ({ target }) => {
      this.#isTyping = (target as Element).matches(TEXT_BOX);
    });
    element.shadowRoot?.addEventListener("focusout", () => {
      this.#isTyping = false;
    });
  }

  handleEvent(event: KeyboardEvent): void {
    const element = this.#element;
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
    const key = event.key.toLowerCase();
    if (key !== "z" && key !== "y") return;

    const isUnclaimed = event.target === element.ownerDocument.body && isAddressed(element, this.#host.isVisible());
    const isInside = event.composedPath().includes(element);
    if (!(isInside || isUnclaimed) || this.#isTyping || element.shadowRoot?.querySelector("dialog[open]")) return;
    if (this.#host.travel(key === "y" || event.shiftKey ? "redo" : "undo")) event.preventDefault();
  }
}
