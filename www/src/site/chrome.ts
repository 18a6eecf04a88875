/** What the site's pages share: the choice between light and dark. */

const KEY = "talweg-theme";

/** Storage throws in sandboxed frames and where the reader has blocked it. */
function withStorage<T>(act: (storage: Storage) => T): T | undefined {
  try {
    return act(localStorage);
  } catch {
    return undefined;
  }
}

export function setUpTheme(): void {
  const root = document.documentElement;
  root.style.colorScheme = withStorage((storage) => storage.getItem(KEY)) ?? "";
  document.querySelector("#theme")?.addEventListener("click", () => {
    const isDark = root.style.colorScheme
      ? root.style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(KEY, root.style.colorScheme));
  });
}
