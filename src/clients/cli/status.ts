import { requireLogin } from "../login.ts";
import { plural } from "../plural.ts";
import { hasCode } from "../sdk/call-error.ts";
import type { Result } from "../sdk/index.ts";
import { actingClient, allPages, clientFor } from "./session.ts";
import { table } from "./table.ts";
import { type Common, show } from "./terminal.ts";

type Peer = Result<"list_peers">["peers"][number];

const PAUSED = "\nThe workspace is paused. To go on: agent-broker resume";

function presence({ paused, online, wakeable }: Peer) {
  if (paused) return "paused";
  if (online) return "online";
  return wakeable ? "wakeable" : "offline";
}

export async function status(options: Common) {
  const [me, { paused }, peers] = await Promise.all([
    actingClient(options).call("whoami", {}),
    // A pinned token may not ask.
    clientFor({})
      .call("get_summary", {})
      .catch((error) => (hasCode(error, "forbidden") ? { paused: undefined } : Promise.reject(error))),
    allPages<Peer>(async (last) => {
      const page = await clientFor({}).call("list_peers", { after: last?.name });
      return [page.peers, page.more];
    }),
  ]);
  await show(options, { ...me, paused, peers }, () => {
    const who = `${me.user} (${me.scope} token) in workspace ${me.workspace} at ${requireLogin().url}`;
    const online = peers.filter((peer) => peer.online).length;
    const summary = `${plural(peers.length, "agent")}, ${online} online. ${plural(me.unread_count ?? 0, "unread message")}.`;
    const agents = table(peers, {
      agent: (peer) => peer.name,
      owner: (peer) => peer.owner,
      role: (peer) => peer.role,
      presence,
      status: (peer) => peer.status,
      tasks: (peer) => peer.tasks?.map(({ id }) => `#${id}`).join(" "),
      files: (peer) => peer.reservations?.length,
      note: (peer) => peer.note,
    });
    return `${who}\n${summary}${paused ? PAUSED : ""}\n\n${peers.length > 0 ? agents : "Add the first with: agent-broker connect claude"}`;
  });
}
