import type { z } from "zod";
import type { Broker } from "./broker.ts";

/** Weakest first. */
export const scopes = ["read", "agent", "admin"] as const;
export type Scope = (typeof scopes)[number];

/** Whom a token stands for. */
export interface Principal {
  tokenId: number;
  workspaceId: number;
  workspaceName: string;
  userId: number;
  userName: string;
  scope: Scope;
  /** The one agent that a pinned token or a run token acts as. */
  pinnedAgentId: number | null;
  isRun: boolean;
  expiresAt: Date | null;
  /** Set when the caller holds a signed reference to the token, which may end before the token does. */
  signedUntil?: Date;
}

/** An agent or a person, with the fields that seldom change. */
export interface Agent {
  id: number;
  workspaceId: number;
  userId: number;
  owner: string;
  name: string;
  /** Null once pruned. */
  key: string | null;
  person: boolean;
  role: string;
  strict: boolean;
  repo: string | null;
  session: string | null;
  leftAt: Date | null;
}

/** What a request says about which agent is calling. */
export interface Identity {
  /** The `as` argument or the `Broker-Agent` header. */
  as?: string;
  /** `caller:<session>[/<sub>]`, `codex:<thread>` or `mcp:<session id>`. */
  session?: string;
  surface: "mcp" | "rest";
}

export interface WaitFor<T> {
  /** Subscribes `wake` to whatever may change the answer, and returns how to unsubscribe. */
  on(wake: () => void): () => void;
  look(): Promise<T>;
  done(found: T): boolean;
}

export interface Access {
  /** The weakest scope that may call it. `public` needs no token. */
  scope: Scope | "public";
  /** `unresolved` leaves it to the handler to make sense of `identity`, and counts as no heartbeat. */
  agent: "required" | "optional" | "unresolved";
  /** Whether a pinned or run token may call it. */
  pinned: boolean;
}

export interface Call<A extends Access = Access> {
  broker: Broker;
  principal: "public" extends A["scope"] ? Principal | undefined : Principal;
  agent: A["agent"] extends "required" ? Agent : Agent | undefined;
  identity: Identity;
  /**
   * Looks until `done`, the time is up or the server shuts down, and returns the last look. It holds no connection
   * meanwhile, keeps the agent online, and throws if the caller hangs up or loses its token or its agent.
   */
  wait<T>(seconds: number, waitFor: WaitFor<T>): Promise<T>;
}

export interface ToolHints {
  readOnly?: true;
  destructive?: true;
  idempotent?: true;
  openWorld?: true;
  /** Part of the main loop, so a client should not load it on demand. */
  alwaysLoad?: true;
}

export interface Operation<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  A extends Access = Access,
> {
  name: Name;
  description: string;
  /** Present when it is also an MCP tool. */
  tool?: ToolHints;
  access: A;
  input: Input;
  /** The dispatcher adds `unread_count` and, when it cuts a list, `more`. */
  output: Output;
  /** Which end of a list to keep when the result must be cut. The first by default. */
  keep?: "last";
  handler(call: Call<A>, args: z.output<Input>): Promise<z.input<Output>>;
}

/** The one declaration from which come the MCP tool, the REST route, OpenAPI, the typed client and the reference. */
export const defineOperation = <
  const Name extends string,
  Input extends z.ZodObject,
  Output extends z.ZodObject,
  const A extends Access,
>(
  operation: Operation<Name, Input, Output, A>,
) => operation;
