import { StartupError } from "../../core/errors.ts";
import { CallError } from "../sdk/call-error.ts";

// Every command writes through this file, because nearly any text it shows may have been written by a peer.

/** The options that every client command takes. */
export interface Common {
  as?: string;
  json?: boolean;
}

/** What a terminal obeys and does not show: controls but tab and newline, line separators, and text reordering. */
const obeyed = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** Spells those characters as JSON does, so JSON text keeps its meaning. */
export const harmless = (text: string) =>
  text.replaceAll("\r\n", "\n").replace(obeyed, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** For text inside a line of ours, where a line break would let it pose as the next one. */
export const oneLine = (text: string) => harmless(text).replace(/\s+/g, " ").trim();

/** Resolves once the text is written, and never if it cannot be. */
function write(stream: NodeJS.WriteStream, text: string) {
  // A reader that has seen enough, such as `head`, closes the pipe.
  if (stream.listenerCount("error") === 0) stream.on("error", () => process.exit(1));
  return new Promise<void>((resolve) => stream.write(`${harmless(text)}\n`, (error) => error || resolve()));
}

/** For remarks that a script reading stdout does not want. */
export const remark = (text: string) => void write(process.stderr, text);

/** Prints a result for a script or for a person. */
export const show = ({ json }: Common, result: unknown, forPeople: () => string) =>
  write(process.stdout, json ? JSON.stringify(result) : forPeople());

/** A failure in a sentence or two, or nothing if it is a bug. */
export function explain(error: unknown): string | undefined {
  if (error instanceof CallError)
    return error.cause instanceof Error ? `${error.message} (${error.cause.message})` : error.message;
  const fromSystem = error instanceof Error && "syscall" in error;
  return fromSystem || error instanceof StartupError ? error.message : undefined;
}

export function reportFailure(error: unknown, { json }: Common) {
  const message = explain(error);
  if (message === undefined) throw error;
  const { code = "failed", details = {} } = error instanceof CallError ? error : {};
  remark(json ? JSON.stringify({ error: { code, message, ...details } }) : message);
  process.exitCode = 1;
}
