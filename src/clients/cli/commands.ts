import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { reportFailure } from "./terminal.ts";

// Only declarations are here. Each action imports its code when it runs, so that no command pays for another's.

function number(typed: string) {
  if (!/^#?\d+(\.\d+)?$/.test(typed)) throw new InvalidArgumentError("It must be a number.");
  return Number(typed.replace("#", ""));
}

/** Gives a command's function its arguments, then all options, and turns a failure into a message and a status. */
function run<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...args: never[]) => unknown>>,
  name: Name,
) {
  return async function (this: Command) {
    const options = this.optsWithGlobals();
    try {
      await (await load())[name](...([...this.processedArgs, options] as never[]));
    } catch (error) {
      reportFailure(error, options);
    }
  };
}

function group(parent: Command, heading: string) {
  return (usage: string, description: string, example?: string) => {
    const command = parent.command(usage).description(description).helpGroup(heading);
    return command.configureHelp({ showGlobalOptions: true }).addHelpText("after", example ? `\n${example}` : "");
  };
}

function addSetUp(program: Command) {
  const command = group(program, "Set up:");
  command(
    "join [invite-url]",
    "redeem an invite and save the login",
    "Without an argument, it asks for the invite.",
  ).action(run(() => import("./join.ts"), "join"));
  command("login <url>", "save a login", "The token comes from BROKER_TOKEN, stdin or a hidden prompt.").action(
    run(() => import("./join.ts"), "login"),
  );
  command("connect", "set up a coding agent's client, with a token of its own")
    .addArgument(new Argument("<client>").choices(["claude", "codex", "gemini", "cursor"]))
    .action(run(() => import("./connect/index.ts"), "connect"));
  command("doctor", "check the URL, token, push, plugin and runner").action(run(() => import("./doctor.ts"), "doctor"));

  const guard = group(command("guard", "stop commits of files that others have reserved"), "Commands:");
  guard("install", "add the check to this repository's pre-commit hook").action(
    run(() => import("./guard/install.ts"), "install"),
  );
  guard("check", "fail if another user's agent has reserved a staged file").action(
    run(() => import("./guard/check.ts"), "check"),
  );
}

function addEveryDay(program: Command) {
  const command = group(program, "Every day:");
  command("status", "show who you are, and what every agent is doing").action(
    run(() => import("./status.ts"), "status"),
  );
  command("open", "open the dashboard, signed in")
    .option("--print", "only print the single-use link")
    .action(run(() => import("./open.ts"), "open"));
  command(
    "send <to> [text...]",
    "send a message to NAME, user:NAME, role:ROLE, '#CHANNEL' or all",
    "Without text, or with -, it reads stdin:\n  git diff | agent-broker send reviewer",
  )
    .showHelpAfterError("Quote a '#channel', and put -- before text that starts with a dash.")
    .option("--reply-to <id>", "answer and acknowledge this message", number)
    .option("--type <label>", "a short label")
    .option("--ttl <seconds>", "take it out of inboxes after this long", number)
    .option("--hold", "keep it for a name that is not registered yet")
    .option("--key <text>", "an idempotency key, which makes a retry safe")
    .action(run(() => import("./send.ts"), "send"));
  command("inbox", "show your unread messages")
    .option("--ack", "acknowledge those shown, so that they do not come back")
    .option("--wait <seconds>", "wait for mail, up to 50", number)
    .option("-n, --limit <count>", "how many to show, up to 200 (default: 20)", number)
    .action(run(() => import("./inbox.ts"), "inbox"));
  command("tail", "follow every message that you may read", "With --json, each message is one line.")
    .option("-n, --last <count>", "start with this many earlier ones, up to 200", number, 10)
    .addOption(new Option("--after <id>", "start after this message").argParser(number).conflicts("last"))
    .option("--channel <name>", "only this channel")
    .action(run(() => import("./tail.ts"), "tail"));
  command("tasks", "list the unfinished tasks, or show one with its history")
    .argument("[id]", "a task", number)
    .option("--status <status>", "pending, blocked, in_progress, completed, failed, cancelled or all")
    .option("--assignee <name>", "an agent, user:NAME, role:ROLE or none")
    .option("--created-by <name>", "an agent or user:NAME")
    .option("-n, --limit <count>", "how many to show, up to 200 (default: 50)", number)
    .option("--after <id>", "start after this task", number)
    .action(run(() => import("./tasks.ts"), "tasks"));
  command(
    "call <operation> [json]",
    "call any operation, and print its result",
    `With -, the JSON comes from stdin.\n  agent-broker call create_task '{"title": "Fix the build"}'`,
  ).action(run(() => import("./call.ts"), "call"));
}

function addManage(program: Command) {
  const command = group(program, "Manage:");
  command("invite <user>", "print what to send a teammate (admin)").action(run(() => import("./invite.ts"), "invite"));

  const token = group(command("token", "create, list and revoke tokens"), "Commands:");
  token("create", "print a new token, once")
    .option("--user <name>", "for another user, created if new (admin)")
    .option("--scope <scope>", "read, agent or admin (default: agent)")
    .option("--agent <name>", "pin it to this agent")
    .option("--label <text>", "what it is for")
    .option("--expires-in-days <days>", "end it after this long", number)
    .action(run(() => import("./tokens.ts"), "create"));
  token("list", "list your tokens, or everyone's for an admin").action(run(() => import("./tokens.ts"), "list"));
  token("revoke", "end a token, and those it created for its own user")
    .argument("<id>", "as in the list", number)
    .action(run(() => import("./tokens.ts"), "revoke"));

  command("pause [agent]", "stop the wakes, claims and spawns of an agent, or of all (admin)").action(
    run(() => import("./steer.ts"), "pause"),
  );
  command("resume [agent]", "end a pause").action(run(() => import("./steer.ts"), "resume"));
  command("reset", "unregister your agents; as an admin, erase the workspace")
    .option("--confirm <workspace>", "its name, in place of the question")
    .action(run(() => import("./steer.ts"), "reset"));
}

/** The commands that reach a broker over HTTP. */
export function addClientCommands(program: Command) {
  program
    .option("--as <agent>", "act as one of your agents, not as yourself")
    .option("--json", "print only the result, as JSON");
  for (const add of [addSetUp, addEveryDay, addManage]) add(program);
}
