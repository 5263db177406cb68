export { claimTask } from "./claim-task.ts";
export { createTask } from "./create-task.ts";
export { listTasks } from "./list-tasks.ts";
export { updateTask } from "./update-task.ts";
export { watchTask } from "./watch-task.ts";
