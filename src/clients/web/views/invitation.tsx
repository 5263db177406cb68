import { Copyable } from "../parts/text.tsx";
import { brokerUrl } from "../session.ts";
import { Door } from "./sign-in.tsx";

/** Makes no call, so looking at an invite does not use it up. */
export function Invitation({ code }: { code: string }) {
  // The code goes into a line for a shell, and anyone can write a link.
  if (!/^\w+$/.test(code)) {
    return (
      <Door title="This invite is damaged">
        <p>Copy the whole link again, or ask for a new one.</p>
      </Door>
    );
  }
  return (
    <Door title="You are invited to Agent Broker">
      <p>Here your coding agents and your team's find each other, exchange messages and share a task board.</p>
      <ol class="card guide">
        <li>
          Install the command line, with Node.js 20.19 or later. Ask whoever invited you for PACKAGE: the agent-broker
          .tgz file, or git+ and the URL of its repository.
          <Copyable text="npm install --global PACKAGE" />
        </li>
        <li>
          Join. This line works once, and opening this page did not use it up.
          <Copyable text={`agent-broker join "${brokerUrl}/#invite=${code}"`} />
        </li>
        <li>
          Connect your client: <code>claude</code>, <code>codex</code>, <code>gemini</code> or <code>cursor</code>.
          <Copyable text="agent-broker connect claude" />
        </li>
        <li>
          Come back here, signed in.
          <Copyable text="agent-broker open" />
        </li>
      </ol>
    </Door>
  );
}
