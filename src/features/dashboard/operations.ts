export { createSignInLink } from "./create-sign-in-link.ts";
export { redeemSignInLink } from "./redeem-sign-in-link.ts";
export { signIn } from "./sign-in.ts";
