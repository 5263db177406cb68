import { onTestFinished } from "vitest";

/** Opens `/api/v1/events`. `events` grows as they arrive, and `ended` resolves when the server closes the stream. */
export async function openEvents(url: string, token: string, query = "") {
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());
  const response = await fetch(`${url}/api/v1/events${query}`, {
    headers: { authorization: `Bearer ${token}` },
    signal: hangUp.signal,
  });
  const events = [];
  async function read() {
    let rest = "";
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop();
      events.push(...lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6))));
    }
  }
  return { events, ended: read().catch(() => {}) };
}
