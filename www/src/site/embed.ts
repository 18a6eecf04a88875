/** The page inside an iframe. Its query holds the element's attributes, and its fragment a link. */

import "../talweg.js";

function show(): void {
  const lab = document.createElement("talweg-lab");
  if (location.hash) lab.setAttribute("spec", location.hash);
  // In a formula written by hand + is a plus; a program that meant spaces would have escaped its pluses.
  const keepPluses = (pair: string): string => (/%2B/i.test(pair) ? pair : pair.replaceAll("+", "%2B"));
  const query = location.search.replace(/[?&](formula|rule|spec)=[^&]*/g, keepPluses);
  for (const [name, value] of new URLSearchParams(query)) {
    // Whoever writes the address must not be able to run code, restyle the page or redirect its share links.
    if (/^(?!on|style$|site$)[a-z][a-z0-9_-]*$/.test(name)) lab.setAttribute(name, value);
  }
  document.documentElement.style.colorScheme = lab.getAttribute("theme") === "dark" ? "dark" : "light";
  document.body.replaceChildren(lab);
}

addEventListener("hashchange", show);
show();
