/** Lets the tutorial's prose drive its figures, through the element's public methods only. */

import "../talweg.js";
import { setUpTheme } from "./chrome.js";

for (const button of document.querySelectorAll<HTMLButtonElement>("button[data-patch]")) {
  button.addEventListener("click", async () => {
    const lab = button.closest("section")?.querySelector("talweg-lab");
    await customElements.whenDefined("talweg-lab");
    lab?.scrollIntoView({ block: "nearest" });
    await lab?.patch(JSON.parse(button.dataset.patch ?? "{}"));
    if (button.hasAttribute("data-play")) {
      lab?.seek(0);
      lab?.play();
    }
  });
}
setUpTheme();
