import { join } from "node:path";
import { keepEarlierLogin, type Login, loginPath, readSavedLogin, saveLogin } from "../clients/login.ts";
import { readIfPresent } from "../clients/read-if-present.ts";
import { BrokerError } from "../core/errors.ts";
import { writePrivateFile } from "../core/private-file.ts";
import { authenticate } from "../features/auth/authenticate.ts";
import { issueLocalToken } from "../features/auth/bootstrap.ts";
import type { RunningServer } from "../server.ts";

/**
 * Gives the owner of a private database an admin login for the CLI and a token for their agents, and returns what to
 * tell them. That holds the agents' token only the first time or on a terminal, to keep it out of a service's log.
 */
export async function grantLocalAccess(server: RunningServer, dataDir: string, mcpUrl: string) {
  const admin = await keepToken(server, join(dataDir, "admin-token"), "admin");
  const agent = await keepToken(server, join(dataDir, "agent-token"), "agent");
  const login = offerLogin({ url: server.url, token: admin.token }, admin.previous);
  const connect =
    agent.previous === undefined || process.stdout.isTTY
      ? "Connect Claude Code with:\n\n" +
        `claude mcp add --transport http --scope user broker ${mcpUrl} --header "Authorization: Bearer ${agent.token}"\n`
      : `The token for agents is in ${join(dataDir, "agent-token")}`;
  return [`Its data is in ${dataDir}`, login, connect].join("\n");
}

/** The token in the file, which is replaced if it is missing or no longer works. */
async function keepToken(server: RunningServer, path: string, scope: "admin" | "agent") {
  const previous = readIfPresent(path)?.trim();
  if (previous && (await stillWorks(server, previous))) return { token: previous, previous };
  const token = await issueLocalToken(server.broker.db, { scope, label: `local ${scope}` });
  writePrivateFile(path, `${token}\n`);
  return { token, previous };
}

async function stillWorks({ broker }: RunningServer, token: string) {
  try {
    await authenticate(broker, `Bearer ${token}`);
    return true;
  } catch (error) {
    if (error instanceof BrokerError && error.code === "unauthorized") return false;
    throw error;
  }
}

/** Saves the login, unless that would take the CLI away from a broker that its user chose. */
function offerLogin(login: Login, previousToken: string | undefined) {
  try {
    const saved = readSavedLogin();
    const isOurs = saved?.token === previousToken;
    const replacesLocal = previousToken === undefined && saved && new URL(saved.url).hostname === "127.0.0.1";
    if (saved && !isOurs && !replacesLocal) {
      return `The command line keeps its login to ${saved.url}. For an admin token here, run "agent-broker admin-token".`;
    }
    if (!isOurs) keepEarlierLogin(login);
    saveLogin(login);
    return `The command line is logged in as admin (${loginPath()})`;
  } catch (error) {
    // A service account often has no home folder, and serves well without one.
    return `No login was saved for the command line: ${(error as Error).message}`;
  }
}
