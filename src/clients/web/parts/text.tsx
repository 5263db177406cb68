import { useState } from "preact/hooks";
import { dateAndTime, relative, words } from "../format.ts";

const tones = {
  good: ["completed", "acked"],
  info: ["busy", "in_progress", "running", "starting", "seen", "admin"],
  warn: ["blocked", "paused", "waiting", "high", "timed_out", "over_budget", "late"],
  bad: ["error", "failed", "lost", "urgent"],
};

/** Statuses, priorities and delivery states share one set of colours. */
export const toneOf = (word: string) => Object.entries(tones).find(([, all]) => all.includes(word))?.[0] ?? "plain";

export const Badge = ({ of }: { of: string }) => <span class={`badge ${toneOf(of)}`}>{words(of)}</span>;

export const Time = ({ at, as = relative }: { at: string; as?: (time: string) => string }) => (
  <time dateTime={at} title={dateAndTime(at)}>
    {as(at)}
  </time>
);

/** Someone's own text, exactly as written. A long one starts folded. */
export function Prose({ text, fold = 700 }: { text: string; fold?: number }) {
  const [open, setOpen] = useState(false);
  const start = text
    .slice(0, fold)
    .split("\n", fold / 50)
    .join("\n")
    .replace(/\p{Surrogate}$/u, "");
  return (
    <>
      <div class="prose" dir="auto">
        {open || start === text ? text : `${start}…`}
      </div>
      {start !== text && (
        <button type="button" class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show less" : "Show all"}
        </button>
      )}
    </>
  );
}

/** Text to take elsewhere. A page on plain http:// has no clipboard, but one click still selects it all. */
export function Copyable({ text }: { text: string }) {
  const [copied, setCopied] = useState("");
  return (
    <div class="copyable">
      <code>{text}</code>
      {navigator.clipboard && (
        <button type="button" onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
