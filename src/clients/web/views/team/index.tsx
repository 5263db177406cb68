import type { Result } from "../../../sdk/index.ts";
import { change, useLiveList } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Ask } from "../../parts/dialog.tsx";
import { Heading, Section, Table } from "../../parts/layout.tsx";
import { Badge, Time } from "../../parts/text.tsx";
import { call, isAdmin, mayChange, me } from "../../session.ts";
import { NewInvite, NewToken } from "./secrets.tsx";

async function readUsers(after?: string) {
  const { users, more } = await call("list_users", { after });
  return { items: users, next: more && users.at(-1)?.name };
}

async function readInvites(after?: number) {
  const { invites, more } = await call("list_invites", { after });
  return { items: invites, next: more && invites.at(-1)?.id };
}

async function readTokens(after?: number) {
  const { tokens, more } = await call("list_tokens", { after });
  return { items: tokens, next: more && tokens.at(-1)?.id };
}

const Remove = ({ user }: { user: string }) => (
  <Ask button="Remove" title={`Remove ${user}`} submit="Remove" danger onSubmit={() => change("remove_user", { user })}>
    <p>This revokes their tokens and releases their agents' tasks and files. History stays.</p>
  </Ask>
);

const Users = () => (
  <Section title="Users">
    <Table
      list={useLiveList(readUsers, ["user", "token", "time"])}
      keyOf={({ name }) => name}
      empty="No users."
      columns={{
        User: ({ name }) => <strong>{name}</strong>,
        Scope: ({ admin }) => <Badge of={admin ? "admin" : "member"} />,
        Agents: ({ agents }) => agents,
        Tokens: ({ tokens }) => tokens,
        Added: ({ created_at }) => <Time at={created_at} />,
        Actions: ({ name }) => name !== me.get()?.user && <Remove user={name} />,
      }}
    />
  </Section>
);

const Invites = () => (
  <Section title="Open invites">
    <Table
      list={useLiveList(readInvites, ["user", "token", "time"])}
      keyOf={({ id }) => id}
      empty="No invite is waiting to be used."
      columns={{
        For: ({ user }) => <strong>{user}</strong>,
        "Invited by": ({ created_by }) => created_by,
        Expires: ({ expires_at }) => <Time at={expires_at} />,
        Actions: ({ id, user }) => (
          <Action label={`Withdraw the invite for ${user}`} run={() => change("revoke_invite", { id })}>
            Withdraw
          </Action>
        ),
      }}
    />
  </Section>
);

const Revoke = ({ id, user, label }: Result<"list_tokens">["tokens"][number]) => (
  <Ask
    button="Revoke"
    title={`Revoke token ${id}`}
    submit="Revoke"
    danger
    onSubmit={() => change("revoke_token", { id })}
  >
    <p>
      {label ? `“${label}”` : "This token"} of {user} stops working at once, with its sign-ins and the tokens it made
      for that user.
    </p>
  </Ask>
);

const Tokens = () => (
  <Section title={isAdmin() ? "Tokens" : "Your tokens"} tools={mayChange() && <NewToken />}>
    <Table
      list={useLiveList(readTokens, ["token", "time"])}
      keyOf={({ id }) => id}
      wide="Label"
      empty="No tokens."
      columns={{
        Token: ({ id, user }) => (
          <span>
            <span class="muted">{id}</span> <strong>{user}</strong>
          </span>
        ),
        Label: ({ label }) => label,
        Scope: ({ scope }) => <Badge of={scope} />,
        "Pinned to": ({ agent }) => agent,
        Created: ({ created_at }) => <Time at={created_at} />,
        Expires: ({ expires_at }) => (expires_at ? <Time at={expires_at} /> : "never"),
        Actions: (token) => (isAdmin() || (mayChange() && token.scope !== "admin")) && <Revoke {...token} />,
      }}
    />
  </Section>
);

export const Team = () => (
  <>
    <Heading title="Team">{isAdmin() && <NewInvite />}</Heading>
    {isAdmin() && <Users />}
    {isAdmin() && <Invites />}
    <Tokens />
  </>
);
