import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../message-of.ts";
import { createStore } from "../store.ts";
import { IconButton } from "./icon.tsx";

const failure = createStore("");
addEventListener("hashchange", () => failure.set(""));

/** Why the last action failed. It stays until it is dismissed or outdated, as it says what to do next. */
export function Toast() {
  const text = failure.use();
  return (
    text && (
      <div class="toast" role="alert">
        {text}
        <IconButton icon="close" label="Dismiss" onClick={() => failure.set("")} />
      </div>
    )
  );
}

/** Runs one thing at a time, and keeps why it failed. */
export function useAttempt(onError?: (message: string) => void) {
  const [{ busy, error }, setState] = useState({ busy: false, error: "" });
  async function attempt(work: () => Promise<unknown>) {
    if (busy) return;
    setState({ busy: true, error: "" });
    const error = await work().then(() => "", messageOf);
    setState({ busy: false, error });
    onError?.(error);
  }
  return { busy, error, attempt };
}

interface Props {
  run(): Promise<unknown>;
  /** Its full name, where the text alone does not say what it acts on. */
  label?: string;
  class?: string;
  children: ComponentChildren;
}

/** A button that makes a call. It is not `disabled` meanwhile, as that would drop the keyboard's focus. */
export function Action({ run, label, children, ...rest }: Props) {
  const { busy, attempt } = useAttempt(failure.set);
  return (
    <button type="button" class={rest.class} aria-label={label} aria-disabled={busy} onClick={() => attempt(run)}>
      {children}
    </button>
  );
}
