const KEY = "agent-broker:theme";
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(KEY) ?? "system";

/** Switches between the system's theme and the other one. */
export function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "system" : other;
  localStorage.setItem(KEY, dataset.theme);
}
