import type { ComponentChildren } from "preact";
import { Field, Form, type Values } from "../parts/form.tsx";
import { Copyable } from "../parts/text.tsx";
import { callWithPasted, keepSignIn } from "../session.ts";

/** The frame of a page that needs no sign-in. */
export const Door = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <main class="door">
    <img src="assets/icon.svg" alt="" width="40" height="40" />
    <h1>{title}</h1>
    {children}
  </main>
);

const signIn = async ({ token = "" }: Values) => keepSignIn(await callWithPasted(token)("sign_in", {}));

export const SignIn = ({ reason }: { reason: string | undefined }) => (
  <Door title="Sign in to Agent Broker">
    {reason && (
      <p class="error" role="alert">
        {reason}
      </p>
    )}
    <p>Run this where the command line is logged in:</p>
    <Copyable text="agent-broker open" />
    <Form submit="Sign in" onSubmit={signIn}>
      <Field
        label="Or paste a token"
        name="token"
        type="password"
        required
        hint="The page does not keep it. It keeps a stand-in that ends within 12 hours."
      />
    </Form>
  </Door>
);
