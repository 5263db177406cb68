export { getState } from "./get-state.ts";
export { setState } from "./set-state.ts";
