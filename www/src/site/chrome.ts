/** What the site's pages share: the choice between light and dark. */

const KEY = "talweg-theme";
const PREFERS_DARK = "(prefers-color-scheme: dark)";

/** Storage throws in sandboxed frames and where the reader has blocked it. */
function withStorage<T>(act: (storage: Storage) => T): T | undefined {
  try {
    return act(localStorage);
  } catch {
    return undefined;
  }
}

function isDark(): boolean {
  const chosen = document.documentElement.style.colorScheme;
  return chosen ? chosen === "dark" : matchMedia(PREFERS_DARK).matches;
}

function applyTheme(theme: string): void {
  document.documentElement.style.colorScheme = theme;
  // A media query sees only the system's preference, so the dark pictures are switched on or off here.
  for (const source of document.querySelectorAll<HTMLSourceElement>("source[data-dark]")) {
    source.media = theme === "dark" ? "all" : "not all";
  }
}

export function setUpTheme(): void {
  const stored = withStorage((storage) => storage.getItem(KEY));
  if (stored) applyTheme(stored);

  document.querySelector("#theme")?.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    applyTheme(theme);
    withStorage((storage) => storage.setItem(KEY, theme));
  });
}
