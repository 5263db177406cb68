import { requireLogin } from "../../login.ts";
import { type Common, show } from "../terminal.ts";
import { connectClaude } from "./claude.ts";
import { connectByFile, type FileClient } from "./config-file.ts";
import { tokenFor } from "./token.ts";

export async function connect(client: "claude" | FileClient, options: Common) {
  const login = requireLogin();
  const token = () => tokenFor(client, login);
  const { said, ...result } =
    client === "claude" ? await connectClaude(login.url, token) : await connectByFile(client, login.url, token);
  await show(options, { client, url: login.url, ...result }, () => said.join("\n"));
}
