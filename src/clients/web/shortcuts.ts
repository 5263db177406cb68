/** A key presses or focuses whatever on screen declares it in `aria-keyshortcuts`. */
export function onShortcut(event: KeyboardEvent) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const typing = target instanceof Element && target.matches("input, textarea, select");
  if (typing || ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return;
  const element = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!element) return;
  event.preventDefault();
  element.focus();
  element.click();
}
