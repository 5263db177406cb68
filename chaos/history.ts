/** Times are from `performance.now()` in the one process that runs all clients. */
export interface Span {
  start: number;
  end: number;
}

export interface Message {
  id: number;
  /** No two sends have the same. */
  content: string;
}

/** What the clients were told, and nothing else. */
export interface History {
  /** Each send that was answered, with those whom its address covers. */
  accepted: (Message & { readers: string[] })[];
  /** Each reader's answered polls, in order. Every poll acknowledges what the one before it returned. */
  polls: Map<string, Message[][]>;
  created: { id: number; title: string }[];
  /** Each completion that was answered with success. */
  completions: { id: number; worker: string }[];
  /** One message or task for an idle agent: from when it was accepted until it was taken, and the waits meanwhile. */
  wakes: { agent: string; ready: Span; waits: Span[] }[];
  /** Read through the API at the end. */
  stored: { messages: Message[]; tasks: { id: number; title: string; status: string; assignee?: string }[] };
  /** Errors that no fault excuses. */
  surprises: string[];
}

export const emptyHistory = (): History => ({
  accepted: [],
  polls: new Map(),
  created: [],
  completions: [],
  wakes: [],
  stored: { messages: [], tasks: [] },
  surprises: [],
});
