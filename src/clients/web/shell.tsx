import { useEffect, useLayoutEffect } from "preact/hooks";
import { connected } from "./events.ts";
import { number } from "./format.ts";
import { change, useLive } from "./live.ts";
import { Action, Toast } from "./parts/action.tsx";
import { Icon, IconButton } from "./parts/icon.tsx";
import { linkTo, route } from "./route.ts";
import { call, isAdmin, me, signOut } from "./session.ts";
import { onShortcut } from "./shortcuts.ts";
import { switchTheme } from "./theme.ts";
import { Agents } from "./views/agents/index.tsx";
import { Log, useUnseenAlert } from "./views/log.tsx";
import { Messages } from "./views/messages/index.tsx";
import { Runs } from "./views/runs.tsx";
import { State } from "./views/state.tsx";
import { Tasks } from "./views/tasks/index.tsx";
import { Team } from "./views/team/index.tsx";

const views = [
  { name: "agents", title: "Agents", View: Agents },
  { name: "messages", title: "Messages", View: Messages },
  { name: "tasks", title: "Tasks", View: Tasks },
  { name: "runs", title: "Runs", View: Runs },
  { name: "state", title: "State", View: State },
  { name: "team", title: "Team", View: Team },
  { name: "log", title: "Log", View: Log },
] as const;

export function Shell() {
  const { view, params } = route.use();
  const current = views.find(({ name }) => name === view) ?? views[0];
  const { user, workspace, scope } = me.get() ?? {};
  const isLive = connected.use();
  const { data } = useLive(() => call("get_summary", { as: "me" }), ["agent", "message", "pause", "time"]);
  const unread = data?.unread_count ?? 0;
  const alerted = useUnseenAlert(current.name === "log");
  const marks: Record<string, string | false> = {
    messages: unread > 0 && `${number(unread)} unread`,
    log: alerted && "new alerts",
  };

  useEffect(() => {
    document.title = `${unread > 0 ? `(${unread}) ` : ""}${current.title} · ${workspace} · Agent Broker`;
  }, [unread, current]);
  // Before the first paint, so that a key pressed as soon as the page shows is not lost.
  useLayoutEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);

  return (
    <div class="shell">
      <header class="side">
        <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
          Skip to the content
        </button>
        <div class="brand">
          <img src="assets/icon.svg" alt="Agent Broker" width="28" height="28" />
          <div>
            <strong>{workspace}</strong>
            <span role="status" class={`dot ${isLive ? "good" : "warn"}`}>
              {isLive ? "Live" : "Connecting"}
            </span>
            {isLive && data && <span class="muted"> · {number(data.online_count)} online</span>}
          </div>
        </div>
        <nav class="views" aria-label="Views">
          {views.map(({ name, title }, index) => (
            <a
              key={name}
              href={linkTo(name)}
              aria-current={name === current.name && "page"}
              aria-keyshortcuts={String(index + 1)}
              title={`${title} (${index + 1})`}
            >
              <Icon name={name} />
              {title}
              {marks[name] && (
                <span class="mark" role="img" aria-label={marks[name]}>
                  {name === "messages" ? number(unread) : "!"}
                </span>
              )}
            </a>
          ))}
        </nav>
        <div class="account">
          <div>
            <strong>{user}</strong>
            <span class="muted">{scope === "agent" ? "member" : scope === "read" ? "read only" : scope}</span>
          </div>
          <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
          <IconButton icon="leave" label="Sign out" onClick={() => signOut()} />
        </div>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <main key={current.name} tabIndex={0}>
        {data?.paused && (
          <div class="banner" role="status">
            <span>
              <strong>The workspace is paused.</strong> Nothing wakes, claims or spawns. Mail is kept.
            </span>
            {isAdmin() && <Action run={() => change("resume", {})}>Resume all</Action>}
          </div>
        )}
        <current.View params={params} summary={data} />
      </main>
      <Toast />
    </div>
  );
}
