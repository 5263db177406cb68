import * as admin from "./admin/operations.ts";
import * as channels from "./channels/operations.ts";
import * as dashboard from "./dashboard/operations.ts";
import * as messages from "./messages/operations.ts";
import type { Operation } from "./operation.ts";
import * as oversight from "./oversight/operations.ts";
import * as presence from "./presence/operations.ts";
import * as reservations from "./reservations/operations.ts";
import * as runs from "./runs/operations.ts";
import * as state from "./state/operations.ts";
import * as tasks from "./tasks/operations.ts";
import { rolePrompts } from "./tasks/roles.ts";
import * as windows from "./windows/operations.ts";

const declared = {
  ...presence,
  ...messages,
  ...channels,
  ...tasks,
  ...state,
  ...reservations,
  ...runs,
  ...admin,
  ...oversight,
  ...windows,
  ...dashboard,
};

/** Any operation, with its exact types. */
export type Declared = (typeof declared)[keyof typeof declared];

export const operations = Object.values(declared) as Operation[];

export const operationNamed = new Map(operations.map((operation) => [operation.name, operation]));

export interface Prompt {
  name: string;
  description: string;
  text: string;
}

export const prompts: Prompt[] = rolePrompts;
