import { BrokerError } from "../../core/errors.ts";
import type { Queries } from "../../db/pool.ts";

/** What is paused of an agent and its workspace, if anything. */
export async function pausedPart({ sql }: Queries, agentId: number): Promise<"workspace" | "agent" | undefined> {
  const [row] = await sql<{ workspace: boolean; agent: boolean }[]>`
    select w.paused_at is not null as workspace, a.paused_at is not null as agent
    from agents a join workspaces w on w.id = a.workspace_id where a.id = ${agentId}`;
  if (row?.workspace) return "workspace";
  return row?.agent ? "agent" : undefined;
}

export const pausedError = (part: "workspace" | "agent") =>
  new BrokerError("paused", `This ${part} is paused. Stop, and tell your user, who can run: agent-broker resume`);

export async function refuseIfPaused(queries: Queries, agentId: number) {
  const part = await pausedPart(queries, agentId);
  if (part) throw pausedError(part);
}
