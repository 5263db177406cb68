import type { History } from "./history.ts";

/** Twice the beat of the check that makes up for a lost notification, and well short of the waits' own length. */
const ASLEEP_MS = 20_000;

/** The keys that come with more than one value. */
function ambiguous<Key>(pairs: (readonly [Key, unknown])[]): Key[] {
  const first = new Map<Key, unknown>();
  const found = new Set<Key>();
  for (const [key, value] of pairs) {
    if (!first.has(key)) first.set(key, value);
    else if (first.get(key) !== value) found.add(key);
  }
  return [...found];
}

function lost({ accepted, polls, created, completions, stored }: History) {
  const keyOf = ({ id, content }: { id: number; content: string }) => `${id} ${content}`;
  const kept = new Set(stored.messages.map(keyOf));
  const read = new Map([...polls].map(([reader, pages]) => [reader, new Set(pages.flat().map(keyOf))]));
  const tasks = new Map(stored.tasks.map((task) => [task.id, task]));
  const isDoneBy = (id: number, worker: string) =>
    tasks.get(id)?.status === "completed" && tasks.get(id)?.assignee === worker;
  const completed = new Set(completions.map(({ id }) => id));
  return [
    ...accepted.filter((message) => !kept.has(keyOf(message))).map(({ id }) => `message ${id} is not in history`),
    ...accepted.flatMap((message) =>
      message.readers
        .filter((reader) => !read.get(reader)?.has(keyOf(message)))
        .map((reader) => `message ${message.id} never reached ${reader}`),
    ),
    ...created
      .filter(({ id, title }) => tasks.get(id)?.title !== title || !completed.has(id))
      .map(({ id }) => `task ${id} was never done`),
    ...completions
      .filter(({ id, worker }) => !isDoneBy(id, worker))
      .map(({ id, worker }) => `${worker}'s completion of task ${id} is not on the board`),
  ];
}

function storedTwice({ accepted, polls, created, stored }: History) {
  const messages = [...accepted, ...[...polls.values()].flat(2), ...stored.messages];
  return [
    ...ambiguous(messages.map(({ id, content }) => [content, id])).map((content) => `message "${content}"`),
    ...ambiguous([...created, ...stored.tasks].map(({ id, title }) => [title, id])).map((title) => `task "${title}"`),
  ];
}

/** The longest that one call stayed asleep while there was something for it. */
export const longestSleep = ({ ready, waits }: History["wakes"][number]) =>
  Math.max(0, ...waits.map((wait) => Math.min(wait.end, ready.end) - Math.max(wait.start, ready.start)));

/** Every way in which a history breaks a guarantee. */
export function check(history: History) {
  const { polls, completions, wakes, surprises } = history;
  return {
    lost: lost(history),
    "stored twice": storedTwice(history),
    "completed twice": ambiguous(completions.map(({ id }, n) => [id, n])).map((id) => `task ${id}`),
    "left asleep": wakes
      .filter((wake) => longestSleep(wake) > ASLEEP_MS)
      .map((wake) => `${wake.agent}, for ${Math.round(longestSleep(wake))} ms`),
    "back after its acknowledgement": [...polls].flatMap(([reader, pages]) =>
      ambiguous(pages.flat().map(({ id }, n) => [id, n])).map((id) => `message ${id} to ${reader}`),
    ),
    "unexpected errors": surprises,
  };
}
