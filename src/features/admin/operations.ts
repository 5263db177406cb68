export { createToken } from "./create-token.ts";
export { createWorkspace } from "./create-workspace.ts";
export { listTokens } from "./list-tokens.ts";
export { pause, resume } from "./pause.ts";
export { reset } from "./reset.ts";
export { revokeToken } from "./revoke-token.ts";
export { whoami } from "./whoami.ts";
