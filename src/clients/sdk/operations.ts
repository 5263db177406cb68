import type { z } from "zod";
import type { Declared } from "../../features/index.ts";

/** The keys that a schema names. One with none would otherwise take any key. */
type Named<Shape> = { [Key in keyof Shape as string extends Key ? never : Key]: Shape[Key] };

/** Each operation's arguments and result. For the package, scripts/write-types.ts spells this type out. */
export type Operations = {
  [Operation in Declared as Operation["name"]]: {
    input: Named<z.input<Operation["input"]>>;
    output: z.output<Operation["output"]>;
  };
};
