import { z } from "zod";
import { SECOND } from "../../core/clock.ts";
import { BrokerError } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { limits } from "../../core/limits.ts";
import { once } from "../agents/idempotency.ts";
import { isStrict } from "../agents/role-rules.ts";
import { defineOperation } from "../operation.ts";
import { act } from "./act.ts";
import { assignee, findTarget } from "./assignee.ts";
import { log } from "./board.ts";
import { meantFor, requirePlanning } from "./moves/assign.ts";
import { dependingOn, selectDependencies } from "./moves/depend.ts";
import { priority, shownTask, showTask, type Task, title } from "./task.ts";

export const createTask = defineOperation({
  name: "create_task",
  description:
    "Put a task on the board. Teammates cannot see your disk or context: give the text itself, or a pushed branch and commit. You are told when it ends.",
  tool: {},
  access: { scope: "agent", agent: "required", pinned: true },
  input: z.object({
    title,
    description: field.longText.optional(),
    assignee: assignee.optional().describe("A name or role:ROLE; else anyone"),
    priority: priority.default("normal"),
    depends_on: field.ids.optional().describe("Blocked until these complete"),
    metadata: field.metadata.optional(),
    retries: z.int().min(0).max(limits.taskRetries).default(0),
    timeout_seconds: field.seconds.optional().describe("From the claim"),
    idempotency_key: field.idempotencyKey,
  }),
  output: z.object({ task: shownTask, duplicate: z.boolean().optional() }),
  async handler(call, args) {
    const { workspaceId } = call.agent;
    const target = args.assignee ? await findTarget(call, args.assignee) : {};

    return act(
      call,
      (sql) => [
        // Only read here, so that a repeated call uses up no id. Saving a new task moves the counter.
        sql<{ value: number }[]>`select value from counters where workspace_id = ${workspaceId} and name = 'task'`,
        args.depends_on && selectDependencies(sql, workspaceId, args.depends_on),
      ],
      (board, [[last], wanted = []]) => {
        const { tx, actor, now } = board;
        return once(tx, { agentId: actor.id, operation: "create_task", args, at: now }, async () => {
          if (isStrict(actor, "developer")) {
            throw new BrokerError("role_rule", "A developer creates no task. Tell the product-manager what is needed.");
          }
          const id = (last?.value ?? 0) + 1;
          const dependencies = dependingOn(wanted);
          const { title, description, priority, metadata, retries, timeout_seconds } = args;
          const task: Task = {
            ...{ workspaceId, id, title, description, priority, metadata, retries, ...dependencies },
            ...{ creatorId: actor.id, creator: actor.name, creatorUserId: actor.userId },
            ...{ forRole: null, ...meantFor(board, target) },
            ...{ attempt: 0, failures: 0, losses: 0, finishes: {}, deadline: null, createdAt: now, movedAt: now },
            status: dependencies.blockedBy.length > 0 ? "blocked" : "pending",
            timeoutMs: timeout_seconds ? Math.ceil(timeout_seconds * SECOND) : null,
          };
          await requirePlanning(board, task);
          board.touched.set(task, undefined);
          log(board, task, "created");
          return { task: showTask(task) };
        });
      },
    );
  },
});
