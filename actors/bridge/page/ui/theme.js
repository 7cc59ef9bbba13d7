// Light or dark: the system's choice until the user makes one.

const system = matchMedia("(prefers-color-scheme: dark)");

export const themeChanges = new EventTarget();
export const theme = () => localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");

export function toggleTheme() {
  const wanted = theme() === "dark" ? "light" : "dark";
  if ((wanted === "dark") === system.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", wanted);
  apply();
}

function apply() {
  document.documentElement.dataset.theme = theme();
  themeChanges.dispatchEvent(new Event("change"));
}

system.addEventListener("change", apply);
addEventListener("storage", (event) => event.key === "theme" && apply());
apply();
