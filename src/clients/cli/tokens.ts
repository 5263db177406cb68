import type { Arguments, Result } from "../sdk/index.ts";
import { localTime } from "./format.ts";
import { allPages, clientFor } from "./session.ts";
import { table } from "./table.ts";
import { type Common, remark, show } from "./terminal.ts";

export async function create(options: Common & Arguments<"create_token"> & { expiresInDays?: number }) {
  const { user, scope, agent, label, expiresInDays: expires_in_days } = options;
  const created = await clientFor(options).call("create_token", { user, scope, agent, label, expires_in_days });
  await show(options, created, () => created.token);
  if (!options.json) remark(`That is token ${created.id}. It will not be shown again.`);
}

export async function list(options: Common) {
  const tokens = await allPages<Result<"list_tokens">["tokens"][number]>(async (last) => {
    const page = await clientFor(options).call("list_tokens", { after: last?.id });
    return [page.tokens, page.more];
  });
  await show(options, { tokens }, () =>
    table(tokens, {
      id: (token) => token.id,
      user: (token) => token.user,
      scope: (token) => token.scope,
      agent: (token) => token.agent,
      created: (token) => localTime(token.created_at),
      expires: (token) => token.expires_at && localTime(token.expires_at),
      label: (token) => token.label,
    }),
  );
}

export async function revoke(id: number, options: Common) {
  const result = await clientFor(options).call("revoke_token", { id });
  const others = result.revoked.filter((other) => other !== id);
  await show(
    options,
    result,
    () => `Token ${id} is revoked${others.length > 0 ? `, and with it ${others.join(", ")}` : ""}.`,
  );
}
