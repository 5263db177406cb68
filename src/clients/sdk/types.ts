import type { Operations } from "./operations.ts";

export type OperationName = keyof Operations;

export type Arguments<Name extends OperationName> = Operations[Name]["input"] & {
  as?: string;
  _caller?: { session: string; sub?: string };
};

export type Result<Name extends OperationName> = Operations[Name]["output"] & { unread_count?: number; more?: boolean };
