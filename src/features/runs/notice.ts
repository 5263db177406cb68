import type { Run } from "./records.ts";

const CUT = "[The start was cut.]\n";

/** The end of a text, where a program puts its conclusion or its error. */
export const keepEnd = (text: string, max: number) =>
  text.length <= max ? text : (CUT + text.slice(text.length - max + CUT.length)).toWellFormed();

const endings: Record<Run["status"], string> = {
  starting: "is starting",
  running: "is running",
  completed: "completed",
  failed: "failed",
  stopped: "was stopped",
  timed_out: "timed out",
  over_budget: "went over its budget",
  lost: "was lost",
};

/** One sentence, of names and numbers only, so that it also suits an alert. */
export function headline({ id, name, runner, status, outcome, refusal }: Run): string {
  const exit = outcome?.signal ? `signal ${outcome.signal}` : outcome?.exit_code && `exit status ${outcome.exit_code}`;
  const ending = refusal ? `did not start (${refusal.code})` : endings[status];
  return `Run ${id} of ${name} on ${runner} ${ending}${exit ? ` with ${exit}` : ""}.`;
}

/** What the spawner reads when a run has ended, in about `max` characters at most. */
export function noticeOf(run: Run, max: number, reason = run.refusal?.message): string {
  const { result, cost_usd, stderr, branch, commit, worktree } = run.outcome ?? {};
  const summary = [
    headline(run),
    run.late && "This result is late: the run had been reported lost.",
    reason,
    cost_usd !== undefined && `Cost: $${cost_usd}.`,
    branch && `Branch ${branch}${commit ? `, commit ${commit}` : ""}.`,
    worktree && `Its worktree holds work that no branch has, and is kept at ${worktree}.`,
  ];
  const head = summary.filter(Boolean).join(" ");
  const foot = stderr ? `\n\nEnd of stderr:\n${stderr}` : "";
  const label = "\n\nResult:\n";
  const room = Math.max(max - head.length - foot.length - label.length, 100);
  return head + (result ? label + keepEnd(result, room) : "") + foot;
}
