export { ackMessage } from "./ack-message.ts";
export { getHistory } from "./get-history.ts";
export { listMessages } from "./list-messages.ts";
export { pollMessages } from "./poll-messages.ts";
export { purgeHistory } from "./purge-history.ts";
export { sendMessage } from "./send-message.ts";
