import type { Post } from "./sdk/index.ts";

const CONNECT_MS = 10_000;

/** Longer than any wait, spawn or stop. */
const SILENCE_MS = 120_000;

/** For programs that make a call or two and exit: loading `fetch` costs more than starting Node. */
export const nodePost: Post = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    // `import` would touch every export of these modules, and in newer Nodes some of those load all of `fetch`.
    const { request } = url.startsWith("https:")
      ? process.getBuiltinModule("node:https")
      : process.getBuiltinModule("node:http");
    const outgoing = request(url, { ...options, timeout: CONNECT_MS }, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () => resolve({ status: response.statusCode ?? 0, text: async () => text }));
      response.on("error", reject);
    });
    outgoing.setTimeout(SILENCE_MS, () => outgoing.destroy(new Error("timed out")));
    // A name with several addresses fails with one error for each, and no message of its own.
    outgoing.on("error", (error) => reject(error instanceof AggregateError ? error.errors[0] : error)).end(body);
  });
