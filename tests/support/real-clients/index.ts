export { createMachine } from "./machine.ts";
export { call, type Script, startModel } from "./model.ts";
export { installPlugin, pluginTool, repository, use, wokenAs } from "./plugin.ts";
export { openWindow } from "./window.ts";
