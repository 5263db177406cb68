export { createChannel } from "./create-channel.ts";
export { joinChannel } from "./join-channel.ts";
export { leaveChannel } from "./leave-channel.ts";
export { listChannels } from "./list-channels.ts";
