import { content } from "../harness/contenders.ts";
import type { Case, World } from "./world.ts";

const mailMe = async ({ call }: World): Promise<number> =>
  (await call("peer", "send_message", { to: "probe-a", content })).message_id;

const given = (args: object): Case => ({ args: () => args });

export const mail: Record<string, Case> = {
  register: {},
  "register a new name": {
    by: "user",
    args: (_, n) => ({ name: `new-${n}` }),
    after: ({ call }, { name }) => call("user", "unregister", { as: name }),
  },
  heartbeat: {},
  "heartbeat with a new note": { args: (_, n) => ({ status: "busy", note: `Step ${n}` }) },
  unregister: { after: ({ call }) => call("me", "register") },
  "list_peers of a role": given({ role: "probe" }),
  list_peers: {},

  get_history: {},
  "get_history with a peer": given({ peer: "probe-b" }),
  "get_history of a channel": given({ channel: "#probe" }),
  "get_history of a thread": given({ thread: 1 }),
  "get_history searching one user's": { args: () => ({ search: "in no message" }), scans: true },
  "get_history searching all": { by: "admin", args: () => ({ search: "in no message" }), scans: true },
  list_messages: { args: () => ({ after: 0 }) },
  purge_history: { by: "admin", args: () => ({ before_date: "2000-01-01" }) },

  send_message: given({ to: "probe-c", content }),
  "send_message of 30,000 characters": given({ to: "probe-c", content: content.repeat(150) }),
  "send_message with a key": { args: (_, n) => ({ to: "probe-c", content, idempotency_key: `key-${n}` }) },
  "send_message as a reply": { args: async (world) => ({ reply_to: await mailMe(world), content }) },
  "send_message to a role": given({ to: "role:probe", content }),
  "send_message to a channel": given({ to: "#probe", content }),
  poll_messages: {
    args: (world) => mailMe(world).then(() => ({})),
    after: ({ call }, { messages }) => call("me", "ack_message", { message_id: messages[0].id }),
  },
  ack_message: { args: async (world) => ({ message_id: await mailMe(world) }) },

  list_channels: {},
  join_channel: {
    args: () => ({ channel: "#probe", backlog: 0 }),
    after: ({ call }) => call("me", "leave_channel", { channel: "#probe" }),
  },
  leave_channel: {
    args: ({ call }) =>
      call("me", "join_channel", { channel: "#probe", backlog: 0 }).then(() => ({ channel: "#probe" })),
  },
  create_channel: { by: "peer", args: (_, n) => ({ name: `#new-${n}` }) },
};
