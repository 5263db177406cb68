import { hasCode } from "../sdk/call-error.ts";
import { type Client, createClient, type Result } from "../sdk/index.ts";
import { bareToken, fitsHeader } from "../typed-token.ts";
import { createStore } from "./store.ts";

const KEY = "agent-broker:sign-in";

/** Relative to the page, so that a proxy may put the broker under a path. */
export const brokerUrl = new URL(".", location.href).href.replace(/\/$/, "");

export const clientFor = (token?: string) => createClient({ url: brokerUrl, token });

/** The JWT, if there is one, and otherwise why there is none. A real token is never stored. */
export const session = createStore<{ token?: string | undefined; reason?: string | undefined }>({
  token: localStorage.getItem(KEY) ?? undefined,
});

export const me = createStore<Result<"whoami"> | undefined>(undefined);
export const isAdmin = () => me.get()?.scope === "admin";
export const mayChange = () => me.get()?.scope !== "read";
export const myAddress = () => `user:${me.get()?.user}`;

export function keepSignIn({ token }: { token: string }) {
  localStorage.setItem(KEY, token);
  session.set({ token });
}

export function signOut(reason?: string) {
  localStorage.removeItem(KEY);
  session.set({ reason });
}

// Signing in or out in one tab does so in all.
addEventListener("storage", ({ key, newValue }) => key === KEY && session.set({ token: newValue ?? undefined }));

/** Signs out if the broker no longer accepts the sign-in that a request was made with. */
export function noticeRefusal(error: unknown, token: string | undefined) {
  if (hasCode(error, "unauthorized") && token === session.get().token) {
    signOut("Your sign-in has ended, or its token was revoked.");
  }
}

export const call: Client["call"] = (name, args, options) => {
  const { token } = session.get();
  return clientFor(token)
    .call(name, args, options)
    .catch((error) => {
      noticeRefusal(error, token);
      throw error;
    });
};

/** Calls with a token as a person pasted it. */
export function callWithPasted(pasted: string): Client["call"] {
  const token = bareToken(pasted);
  if (!fitsHeader(token)) throw new Error("That is not a token: a token has no spaces and only ASCII characters.");
  return (name, args) =>
    clientFor(token)
      .call(name, args)
      .catch((error) => {
        throw hasCode(error, "unauthorized") ? new Error("That token is unknown, expired or revoked.") : error;
      });
}
