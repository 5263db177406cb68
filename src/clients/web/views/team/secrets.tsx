import type { Arguments, Client } from "../../../sdk/index.ts";
import { dateAndTime } from "../../format.ts";
import { change } from "../../live.ts";
import { Ask } from "../../parts/dialog.tsx";
import { Field, type Values } from "../../parts/form.tsx";
import { Copyable } from "../../parts/text.tsx";
import { callWithPasted, isAdmin } from "../../session.ts";

// A sign-in makes nothing that outlasts it. For that, these forms take a real token, and use it for their one call.

async function invite({ user = "", token = "" }: Values) {
  const made = await callWithPasted(token)("create_invite", { user: user.trim() });
  return (
    <>
      <p>
        Send this link to {made.user}. It says how to install and join, and works once, until{" "}
        {dateAndTime(made.expires_at)}.
      </p>
      <Copyable text={made.url} />
      {made.hint && <p class="error">{made.hint}</p>}
    </>
  );
}

export const NewInvite = () => (
  <Ask main button="Invite someone" submit="Invite" onSubmit={invite}>
    <Field label="Their name" name="user" required />
    <Field
      label="Your admin token"
      name="token"
      type="password"
      required
      hint={
        <>
          An invite outlasts this sign-in, so it needs the token itself. Without it at hand, run{" "}
          <code>agent-broker invite NAME</code>.
        </>
      }
    />
  </Ask>
);

async function createToken({ token, days, ...args }: Values) {
  const call: Client["call"] = token ? callWithPasted(token) : change;
  const made = await call("create_token", {
    ...(args as Arguments<"create_token">),
    expires_in_days: days ? Number(days) : undefined,
  });
  return (
    <>
      <p>
        Copy it now: it is not shown again. It{" "}
        {made.expires_at ? `ends ${dateAndTime(made.expires_at)}` : "does not expire"}.
      </p>
      <Copyable text={made.token} />
    </>
  );
}

export const NewToken = () => (
  <Ask button="New token" submit="Create" onSubmit={createToken}>
    <Field label="Label" name="label" placeholder="What it is for" />
    <div class="pair">
      <Field label="Scope" name="scope" options={isAdmin() ? ["agent", "read", "admin"] : ["agent", "read"]} />
      <Field label="Days it lasts" name="days" type="number" placeholder="As long as it can" />
      {isAdmin() && <Field label="User" name="user" placeholder="You" />}
      <Field label="Pin to an agent" name="agent" placeholder="None" />
    </div>
    <Field
      label="Your own token"
      name="token"
      type="password"
      hint={
        <>
          Without it, the new token ends with this sign-in, within 12 hours. Or run{" "}
          <code>agent-broker token create</code>.
        </>
      }
    />
  </Ask>
);
