import { StartupError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";

/** Bytes as text. A byte-order mark is dropped unless it is to be written back. */
export function utf8(bytes: Uint8Array, source: string, { keepMark = false } = {}) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepMark }).decode(bytes);
  } catch {
    throw new StartupError(`${source} is not UTF-8 text. Convert it to UTF-8 and try again.`);
  }
}

export async function readStdin() {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limits.bodyBytes) throw new StartupError("The input is over 1 MB, more than the broker takes.");
  }
  return utf8(Buffer.concat(chunks), "The input");
}

/** Asks on a terminal, and otherwise takes the answer from stdin. */
export async function ask(question: string, { secret = false } = {}) {
  if (!process.stdin.isTTY) return (await readStdin()).trim();
  const { createInterface } = await import("node:readline");
  // With no output, what is typed is not echoed.
  const lines = createInterface({ input: process.stdin, output: secret ? undefined : process.stderr, terminal: true });
  if (secret) process.stderr.write(question);
  const answer = await new Promise<string>((resolve) =>
    lines.on("close", () => resolve("")).question(question, resolve),
  );
  lines.close();
  if (secret) process.stderr.write("\n");
  return answer.trim();
}
