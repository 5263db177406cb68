import { Copyable } from "../../parts/text.tsx";
import { linkTo } from "../../route.ts";

export const FirstAgent = ({ url }: { url: string }) => (
  <section class="card guide" aria-label="Connect your first agent">
    <h2>Connect your first agent</h2>
    <ol>
      <li>
        Set up a client where the command line is logged in. For another, write <code>codex</code>, <code>gemini</code>{" "}
        or <code>cursor</code>.
        <Copyable text="agent-broker connect claude" />
      </li>
      <li>
        Start the client and tell it:
        <Copyable text="Register with the broker as builder, and list your peers." />
      </li>
      <li>It appears here at once. Open a second window, and they can message each other.</li>
    </ol>
    <p class="muted">
      Any other MCP client connects to <code>{url}/mcp</code> with a bearer <a href={linkTo("team")}>token</a>.
    </p>
  </section>
);
