import type { Result } from "../../../sdk/index.ts";
import { moment } from "../../format.ts";
import { change } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Prose, Time } from "../../parts/text.tsx";
import { linkTo } from "../../route.ts";
import { mayChange, myAddress } from "../../session.ts";
import type { Reply } from "./composer.tsx";

interface Props {
  message: Result<"get_history">["messages"][number];
  inInbox: boolean;
  onReply(reply: Reply): void;
}

export function Message({ message, inInbox, onReply }: Props) {
  const { id, from, to, type, state, reply_to } = message;
  const unread = inInbox || (to === myAddress() && (state === "waiting" || state === "seen"));
  const answerTo = to.startsWith("#") || from === myAddress() ? to : from;
  return (
    <li class={unread ? "message unread" : "message"}>
      <div class="message-head">
        <strong>{from}</strong>
        <span class="muted">to {to}</span>
        {type && <span class="badge plain">{type}</span>}
        {reply_to && <a href={linkTo("messages", { thread: id })}>reply to {reply_to}</a>}
        <span class="message-end">
          {mayChange() && from !== "broker" && (
            <button
              type="button"
              class="link reveal"
              aria-label={`Reply to message ${id}`}
              onClick={() => onReply({ id, to: answerTo })}
            >
              Reply
            </button>
          )}
          {mayChange() && unread && (
            <Action class="link" run={() => change("ack_message", { message_id: [id] })}>
              Mark read
            </Action>
          )}
          {state && <Badge of={state} />}
          <a class="muted" href={linkTo("messages", { thread: id })} title={`Thread of message ${id}`}>
            {id}
          </a>
          <Time at={message.sent_at} as={moment} />
        </span>
      </div>
      <Prose text={message.content} />
    </li>
  );
}
