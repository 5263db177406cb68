import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { change } from "../../live.ts";
import { Form, type FormProps } from "../../parts/form.tsx";
import { IconButton } from "../../parts/icon.tsx";
import { me, myAddress } from "../../session.ts";

export interface Reply {
  id: number;
  to: string;
}

/** What was typed and not sent, by writer and place, so that looking elsewhere loses nothing. */
const drafts = new Map<string, string>();

interface Props {
  place: string;
  address: string | undefined;
  reply: Reply | undefined;
  onReplyEnd(): void;
}

export function Composer({ place, address, reply, onReplyEnd }: Props) {
  const draft = `${me.get()?.workspace} ${myAddress()} ${place}`;
  const box = useRef<HTMLTextAreaElement>(null);
  const [to, setTo] = useState(address ?? "");
  const [receipt, setReceipt] = useState("");
  useLayoutEffect(() => {
    if (box.current) box.current.value = drafts.get(draft) ?? "";
  }, []);
  useLayoutEffect(() => {
    if (!reply) return;
    setTo(reply.to);
    box.current?.focus();
  }, [reply]);

  const send: FormProps["onSubmit"] = async ({ content = "" }, idempotency_key) => {
    setReceipt("");
    const sent = await change("send_message", { to: to.trim(), content, reply_to: reply?.id, idempotency_key });
    // Whatever was typed while it was on its way stays.
    if (box.current?.value.startsWith(content)) box.current.value = box.current.value.slice(content.length);
    drafts.set(draft, box.current?.value ?? "");
    onReplyEnd();
    const reached = sent.recipient_count === 1 ? sent.delivered_to[0] : `${sent.recipient_count} recipients`;
    setReceipt(`Sent to ${reached}.${sent.offline ? ` Offline for now: ${sent.offline.slice(0, 5).join(", ")}.` : ""}`);
  };

  function sendOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  }

  return (
    <Form class="composer" submit="Send" onSubmit={send}>
      <div class="composer-to">
        <label>
          To
          <input
            name="to"
            value={to}
            onInput={(event) => setTo(event.currentTarget.value)}
            placeholder="name, #channel, role:worker or all"
            autocomplete="off"
            autocapitalize="none"
            required
          />
        </label>
        {reply && (
          <span class="replying">
            <input type="hidden" name="reply_to" value={reply.id} />
            Reply to {reply.id}
            <IconButton icon="close" label="Do not reply" onClick={onReplyEnd} />
          </span>
        )}
        <span class="muted" role="status">
          {receipt}
        </span>
      </div>
      <textarea
        ref={box}
        name="content"
        aria-label="Message"
        aria-keyshortcuts="n"
        placeholder={`Write as ${myAddress()}`}
        rows={2}
        required
        onInput={(event) => drafts.set(draft, event.currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
    </Form>
  );
}
