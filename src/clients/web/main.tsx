import { render } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../message-of.ts";
import { followEvents } from "./events.ts";
import { useLive } from "./live.ts";
import { route } from "./route.ts";
import { call, clientFor, keepSignIn, me, session } from "./session.ts";
import { Shell } from "./shell.tsx";
import { Invitation } from "./views/invitation.tsx";
import { Door, SignIn } from "./views/sign-in.tsx";

/** Uses up a sign-in link, and takes its code out of the address bar and the history. */
function useSignInLink(code: string | undefined) {
  const [redeeming, setRedeeming] = useState(false);
  useLayoutEffect(() => {
    if (code === undefined) return;
    setRedeeming(true);
    location.replace("#/");
    clientFor()
      .call("redeem_sign_in_link", { code })
      .then(keepSignIn, (error) => session.set({ ...session.get(), reason: messageOf(error) }))
      .finally(() => setRedeeming(false));
  }, [code]);
  return redeeming || code !== undefined;
}

function SignedIn({ token }: { token: string }) {
  const known = me.use();
  const { data, error } = useLive(() => call("whoami", {}), []);
  useLayoutEffect(() => me.set(data), [data]);
  useEffect(() => followEvents(token), []);
  if (known && data) return <Shell />;
  return error ? (
    <Door title="Waiting for the broker">
      <p role="alert">{error}</p>
    </Door>
  ) : null;
}

function App() {
  route.use();
  const { token, reason } = session.use();
  const fragment = new URLSearchParams(location.hash.startsWith("#/") ? "" : location.hash.slice(1));
  const invite = fragment.get("invite");
  if (useSignInLink(fragment.get("sign-in") ?? undefined)) return null;
  if (invite !== null) return <Invitation code={invite} />;
  return token ? <SignedIn key={token} token={token} /> : <SignIn reason={reason} />;
}

render(<App />, document.body.appendChild(document.createElement("div")));
