import { useState } from "preact/hooks";
import { change, useLiveList } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Search } from "../../parts/form.tsx";
import { Empty, Heading, Loaded, More, type ViewProps } from "../../parts/layout.tsx";
import { mayChange } from "../../session.ts";
import { Composer, type Reply } from "./composer.tsx";
import { Message } from "./message.tsx";
import { addressFor, type Place, placeOf, readMessages, titleOf } from "./place.ts";
import { Places } from "./places.tsx";

function Conversation({ place, onBrowse }: { place: Place; onBrowse(): void }) {
  const [search, setSearch] = useState("");
  const [reply, setReply] = useState<Reply>();
  // A search may read all of history, so new mail does not repeat it.
  const list = useLiveList(
    (before?: number) => readMessages(place, search, before),
    search ? [] : ["message", "time"],
    search,
  );
  const ids = list.data?.map(({ id }) => id) ?? [];
  const nothing = search ? "No message has that text." : place.inbox ? "You have read everything." : "No messages yet.";
  return (
    <div class="conversation">
      <Heading title={titleOf(place)}>
        <button type="button" class="browse" onClick={onBrowse}>
          Conversations
        </button>
        {!place.inbox && <Search label="Search" onSearch={setSearch} />}
        {place.inbox && ids.length > 0 && (
          <Action run={() => change("ack_message", { message_id: ids })}>Mark all read</Action>
        )}
      </Heading>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section class="scroller" aria-label="Messages" tabIndex={0}>
        <div>
          <More list={list}>Show older</More>
          <Loaded live={list}>
            {(messages) =>
              messages.length === 0 ? (
                <Empty>{nothing}</Empty>
              ) : (
                <ol>
                  {messages.toReversed().map((message) => (
                    <Message key={message.id} message={message} inInbox={!!place.inbox} onReply={setReply} />
                  ))}
                </ol>
              )
            }
          </Loaded>
        </div>
      </section>
      {mayChange() && (
        <Composer
          place={titleOf(place)}
          address={addressFor(place)}
          reply={reply}
          onReplyEnd={() => setReply(undefined)}
        />
      )}
    </div>
  );
}

export function Messages({ params, summary }: ViewProps) {
  const place = placeOf(params);
  // A phone has room for the list of conversations or for one of them.
  const [browsing, setBrowsing] = useState(false);
  return (
    <div class={browsing ? "messages browsing" : "messages"}>
      {browsing && <h1 class="unseen">Conversations</h1>}
      <Places place={place} unread={summary?.unread_count ?? 0} onChoose={() => setBrowsing(false)} />
      <Conversation key={JSON.stringify(place)} place={place} onBrowse={() => setBrowsing(true)} />
    </div>
  );
}
