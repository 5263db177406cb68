export { installClient } from "./install.ts";
export { createMachine, type Machine } from "./machine.ts";
export { call, type Model, type Script, startModel } from "./model.ts";
export { installPlugin, pluginTool, repository, use, wokenAs } from "./plugin.ts";
export { openWindow } from "./window.ts";
