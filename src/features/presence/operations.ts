export { heartbeat } from "./heartbeat.ts";
export { listPeers } from "./list-peers.ts";
export { register } from "./register.ts";
export { unregister } from "./unregister.ts";
