import type { ComponentChildren } from "preact";
import { number } from "../../format.ts";
import { useLiveList } from "../../live.ts";
import { Loaded, More } from "../../parts/layout.tsx";
import { linkTo } from "../../route.ts";
import { call, mayChange } from "../../session.ts";
import { linkToPair, type Place, pairTitle } from "./place.ts";

async function readChannels(after?: string) {
  const { channels, more } = await call("list_channels", { after });
  return { items: channels, next: more && channels.at(-1)?.name };
}

async function readConversations(before?: number) {
  const { conversations, next } = await call("list_conversations", { before });
  return { items: conversations.map(({ between }) => between), next };
}

export function Places({ place, unread, onChoose }: { place: Place; unread: number; onChoose(): void }) {
  const channels = useLiveList(readChannels, ["channel"]);
  const pairs = useLiveList(readConversations, ["message"]);
  const here = linkTo("messages", { ...place });
  const link = (href: string, text: string, mark?: ComponentChildren) => (
    <a key={href} href={href} title={text} aria-current={href === here && "page"} onClick={onChoose}>
      <span>{text}</span>
      {mark}
    </a>
  );
  const none = <p class="muted">None yet</p>;
  return (
    <nav class="places" aria-label="Conversations">
      {link(linkTo("messages"), "All messages")}
      {mayChange() &&
        link(linkTo("messages", { inbox: 1 }), "Your inbox", unread > 0 && <span class="mark">{number(unread)}</span>)}
      <div>
        <h2>Channels</h2>
        <Loaded live={channels}>
          {(all) => (all.length > 0 ? all.map(({ name }) => link(linkTo("messages", { channel: name }), name)) : none)}
        </Loaded>
        <More list={channels} />
      </div>
      <div>
        <h2>Direct</h2>
        <Loaded live={pairs}>
          {(all) =>
            all.length > 0
              ? [...new Map(all.map((pair) => [linkToPair(pair), pairTitle(pair)]))].map((pair) => link(...pair))
              : !pairs.showMore && none
          }
        </Loaded>
        <More list={pairs}>Look further back</More>
      </div>
    </nav>
  );
}
