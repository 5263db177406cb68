import { z } from "zod";
import { defineOperation } from "../operation.ts";
import { signedIn, signInEnd, signInUntil } from "./signing.ts";

export const signIn = defineOperation({
  name: "sign_in",
  description: "Gives a stand-in for the caller's token that lasts 12 hours at most, for a browser to keep.",
  access: { scope: "read", agent: "optional", pinned: false },
  input: z.object({}),
  output: signedIn,
  handler: ({ broker, principal }) => signInUntil(broker, principal.tokenId, signInEnd(principal, broker.clock.now())),
});
