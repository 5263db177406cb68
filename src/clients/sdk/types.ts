import type { z } from "zod";
import type { Declared } from "../../features/index.ts";

export type OperationName = Declared["name"];

type Named<Name extends OperationName> = Extract<Declared, { name: Name }>;

export type Arguments<Name extends OperationName> = {
  [Key in keyof z.input<Named<Name>["input"]> as string extends Key ? never : Key]: z.input<Named<Name>["input"]>[Key];
} & { as?: string; _caller?: { session: string; sub?: string } };

export type Result<Name extends OperationName> = z.output<Named<Name>["output"]> & {
  unread_count?: number;
  more?: boolean;
};
