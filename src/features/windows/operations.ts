export { checkEdit } from "./check-edit.ts";
export { closeWindow } from "./close-window.ts";
export { getWindow } from "./get-window.ts";
export { listWindows } from "./list-windows.ts";
export { openWindow } from "./open-window.ts";
export { reportWindow } from "./report-window.ts";
export { waitForWake } from "./wait-for-wake.ts";
