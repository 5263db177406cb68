// Generated from src/clients/hooks by `npm run build:plugin`.
"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __esm = (fn, res, err) => function __init() {
  if (err) throw err[0];
  try {
    return fn && (res = (0, fn[__getOwnPropNames(fn)[0]])(fn = 0)), res;
  } catch (e) {
    throw err = [e], e;
  }
};
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// src/core/errors.ts
var StartupError;
var init_errors = __esm({
  "src/core/errors.ts"() {
    "use strict";
    StartupError = class extends Error {
    };
  }
});

// src/clients/base-url.ts
function baseUrl(typed) {
  const url = URL.canParse(typed) ? new URL(typed) : void 0;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new StartupError(`The broker's address must be an http:// or https:// URL, such as ${defaultUrl}.`);
  }
  return url.origin + url.pathname.replace(/(\/mcp)?\/*$/, "");
}
var defaultUrl;
var init_base_url = __esm({
  "src/clients/base-url.ts"() {
    "use strict";
    init_errors();
    defaultUrl = "http://127.0.0.1:8787";
  }
});

// src/clients/hooks/broker.ts
function configuredLogin() {
  const { CLAUDE_PLUGIN_OPTION_URL: url = "", CLAUDE_PLUGIN_OPTION_TOKEN: token2 = "" } = process.env;
  return { url: url.trim(), token: token2.trim() };
}
async function post(url, token2, body, timeout) {
  const { request } = url.startsWith("https:") ? await Promise.resolve().then(() => __toESM(require("node:https"), 1)) : await Promise.resolve().then(() => __toESM(require("node:http"), 1));
  const headers = { authorization: `Bearer ${token2}`, "content-type": "application/json" };
  return new Promise((resolve3, reject) => {
    const outgoing = request(url, { method: "POST", headers }, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () => resolve3(text)).on("error", reject);
    });
    const timer = setTimeout(() => outgoing.destroy(new Error("no answer in time")), timeout);
    outgoing.on("close", () => clearTimeout(timer));
    outgoing.on("error", reject).end(body);
  });
}
function connect({ url, token: token2 }, timeLeft) {
  return async (name, input) => {
    if (!/^[!-~]+$/.test(token2)) throw new CallFailed("unauthorized", "The token is missing or malformed.");
    const answer = await (async () => post(`${baseUrl(url)}/api/v1/${name}`, token2, JSON.stringify(input), timeLeft()))().then(JSON.parse).catch((error) => {
      if (error instanceof StartupError) throw new CallFailed("bad_url", error.message);
      const why = error instanceof SyntaxError ? "something else answered" : error.code ?? error.message;
      throw new CallFailed("unreachable", `No broker answers at ${baseUrl(url)} (${why}).`);
    });
    if (answer.error) throw new CallFailed(answer.error.code, answer.error.message);
    return answer;
  };
}
var CallFailed, isOutage;
var init_broker = __esm({
  "src/clients/hooks/broker.ts"() {
    "use strict";
    init_errors();
    init_base_url();
    CallFailed = class extends Error {
      code;
      constructor(code, message) {
        super(message);
        this.code = code;
      }
    };
    isOutage = ({ code }) => ["unreachable", "unavailable", "rate_limited", "internal"].includes(code);
  }
});

// src/clients/hooks/hook.ts
function tellModel(input, ...lines) {
  const additionalContext = lines.filter(Boolean).join("\n");
  return additionalContext ? { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext } } : {};
}
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}
var callerOf, windowPid, windowFolder;
var init_hook = __esm({
  "src/clients/hooks/hook.ts"() {
    "use strict";
    callerOf = ({ session_id, agent_id }) => ({ session: session_id, sub: agent_id });
    windowPid = Number(process.env.CLAUDE_PID) || process.ppid;
    windowFolder = (input) => process.env.CLAUDE_PROJECT_DIR || input.cwd;
  }
});

// src/clients/hooks/files.ts
function windowNote(name) {
  const path = (0, import_node_path.join)(dataFolder, "windows", `${windowPid}.${name}`);
  return {
    read: () => readIfPresent(path),
    write(value) {
      (0, import_node_fs.mkdirSync)((0, import_node_path.dirname)(path), { recursive: true, mode: 448 });
      (0, import_node_fs.writeFileSync)(path, value);
    },
    clear: () => (0, import_node_fs.existsSync)(path) && (0, import_node_fs.rmSync)(path, { force: true })
  };
}
var import_node_fs, import_node_path, dataFolder, loginFile, readIfPresent, currentDoorbell, isCurrentDoorbell, knownFailure;
var init_files = __esm({
  "src/clients/hooks/files.ts"() {
    "use strict";
    import_node_fs = require("node:fs");
    import_node_path = require("node:path");
    init_hook();
    dataFolder = process.env.CLAUDE_PLUGIN_DATA ?? "";
    loginFile = (folder = dataFolder) => (0, import_node_path.join)(folder, "login.json");
    readIfPresent = (path) => (0, import_node_fs.existsSync)(path) ? (0, import_node_fs.readFileSync)(path, "utf8") : void 0;
    currentDoorbell = windowNote("doorbell");
    isCurrentDoorbell = () => currentDoorbell.read() === String(process.pid);
    knownFailure = windowNote("failure");
  }
});

// src/clients/hooks/git.ts
function checkoutOf(path) {
  if ((0, import_node_fs2.existsSync)((0, import_node_path2.join)(path, ".git"))) return path;
  return (0, import_node_path2.dirname)(path) === path ? void 0 : checkoutOf((0, import_node_path2.dirname)(path));
}
async function repoOf(checkout, timeout = 300) {
  if (!checkout) return void 0;
  const { spawnSync } = await Promise.resolve().then(() => __toESM(require("node:child_process"), 1));
  const { stdout } = spawnSync("git", ["-C", checkout, "config", "remote.origin.url"], {
    encoding: "utf8",
    timeout
  });
  return stdout?.trim().replace(/\/\/[^/]*@/, "//") || void 0;
}
var import_node_fs2, import_node_path2;
var init_git = __esm({
  "src/clients/hooks/git.ts"() {
    "use strict";
    import_node_fs2 = require("node:fs");
    import_node_path2 = require("node:path");
  }
});

// src/clients/hooks/wording.ts
function briefing({ name, role, tasks, reservations, unread }) {
  const held = tasks.map(({ id, title }) => `#${id} ${quoted(title)}`);
  return [
    `${prefix} this window is already registered as "${name}" (role ${role}), and needs no "as". Call register only to change the name or role. A subagent must register a name of its own.`,
    held.length > 0 && `Your tasks: ${held.join(", ")}.`,
    reservations.length > 0 && `Your reservations: ${reservations.map(quoted).join(", ")}.`,
    `You have ${counted(unread, "unread message")}${unread > 0 ? ": read with poll_messages" : ""}.`
  ].filter(Boolean).join("\n");
}
var prefix, counted, quoted, mailForAgent, toolsMayBeMissing, mailForPerson;
var init_wording = __esm({
  "src/clients/hooks/wording.ts"() {
    "use strict";
    prefix = "Agent Broker:";
    counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
    quoted = (text) => JSON.stringify([...text.replace(/[\p{Cc}\p{Zl}\p{Zp}<>]/gu, " ")].slice(0, 200).join(""));
    mailForAgent = ({ to, count, from, latest }) => `${prefix} ${counted(count, "new message")} for ${to} from ${from.join(", ")} (latest #${latest}). Read with poll_messages, and answer with send_message if an answer is needed.`;
    toolsMayBeMissing = "If you have no such tools, ask your user to reconnect the broker in /mcp.";
    mailForPerson = ({ count, from }) => `${prefix} ${counted(count, "new message")} for you from ${from.join(", ")}. Read in the dashboard, or with "agent-broker inbox".`;
  }
});

// src/core/private-file.ts
function writePrivateFile(path, text) {
  (0, import_node_fs3.mkdirSync)((0, import_node_path4.dirname)(path), { recursive: true, mode: 448 });
  const draft = `${path}.${process.pid}.new`;
  (0, import_node_fs3.rmSync)(draft, { force: true });
  (0, import_node_fs3.writeFileSync)(draft, text, { mode: 384, flag: "wx", flush: true });
  (0, import_node_fs3.renameSync)(draft, path);
}
var import_node_fs3, import_node_path4;
var init_private_file = __esm({
  "src/core/private-file.ts"() {
    "use strict";
    import_node_fs3 = require("node:fs");
    import_node_path4 = require("node:path");
  }
});

// src/clients/hooks/session.ts
async function openWindow(input, broker) {
  const name = process.env.BROKER_AGENT?.trim();
  const place = { machine: (0, import_node_os.hostname)(), folder: windowFolder(input) };
  const [{ pids }, repo] = await Promise.all([broker("list_windows", place), repoOf(checkoutOf(place.folder))]);
  return broker("open_window", {
    ...place,
    session: input.session_id,
    pid: windowPid,
    repo,
    name,
    continues: input.source !== "startup",
    // Only this machine can tell which of the folder's other windows still run.
    dead: pids.filter((pid) => !isRunning(pid)),
    headless: process.env.CLAUDE_CODE_SESSION_ATTENDED === "0"
  }).catch((error) => {
    throw new CallFailed(error.code, error.message.replace(/^.*"name"/, "BROKER_AGENT"));
  });
}
var import_node_os, sessionStart, sessionEnd, subagentStop;
var init_session = __esm({
  "src/clients/hooks/session.ts"() {
    "use strict";
    import_node_os = require("node:os");
    init_private_file();
    init_broker();
    init_files();
    init_git();
    init_hook();
    init_wording();
    sessionStart = async (input, broker) => {
      const login = JSON.stringify(configuredLogin());
      if (readIfPresent(loginFile()) !== login) writePrivateFile(loginFile(), login);
      return tellModel(input, briefing(await openWindow(input, broker)));
    };
    sessionEnd = async (input, broker) => {
      if (input.reason === "clear" || input.reason === "resume") return {};
      currentDoorbell.clear();
      knownFailure.clear();
      await broker("close_window", { session: input.session_id }).catch(() => {
      });
      return {};
    };
    subagentStop = async (input, broker) => {
      if (input.agent_id) await broker("close_window", callerOf(input));
      return {};
    };
  }
});

// src/core/paths.ts
var import_node_os2, expandHome;
var init_paths = __esm({
  "src/core/paths.ts"() {
    "use strict";
    import_node_os2 = require("node:os");
    expandHome = (path) => path.replace(/^~(?=$|[\\/])/, () => (0, import_node_os2.homedir)());
  }
});

// src/clients/profiles-path.ts
function profilesPath(env) {
  const given = env.BROKER_PROFILES_PATH?.trim();
  return given ? (0, import_node_path5.resolve)(expandHome(given)) : (0, import_node_path5.join)((0, import_node_os3.homedir)(), ".claude", "mcp-broker", "profiles.yml");
}
var import_node_os3, import_node_path5;
var init_profiles_path = __esm({
  "src/clients/profiles-path.ts"() {
    "use strict";
    import_node_os3 = require("node:os");
    import_node_path5 = require("node:path");
    init_paths();
  }
});

// src/clients/hooks/commands.ts
var commands_exports = {};
__export(commands_exports, {
  runCommand: () => runCommand
});
async function thisWindow(broker, session) {
  const [{ user, workspace }, { agent }] = await Promise.all([broker("whoami", {}), broker("get_window", { session })]);
  const connected = `Connected as user ${user}, in workspace ${workspace}.`;
  if (!agent) return [connected, "This window has no agent. The register tool gives it one."];
  const { name, role, unread, tasks, reservations, asleep } = agent;
  return [
    connected,
    `This window is ${name} (${role}): ${counted(unread, "unread message")}, ${counted(reservations.length, "reservation")}, tasks: ${tasks.map(({ id }) => `#${id}`).join(", ") || "none"}.`,
    asleep ? `Mail does not wake it now: ${asleep}.` : "Mail wakes it when it is idle."
  ];
}
function addProfiles() {
  const path = profilesPath(process.env);
  if ((0, import_node_fs4.existsSync)(path)) return `${path} exists already, and was left as it is.`;
  (0, import_node_fs4.mkdirSync)((0, import_node_path6.dirname)(path), { recursive: true });
  (0, import_node_fs4.copyFileSync)((0, import_node_path6.join)((0, import_node_path6.dirname)(process.argv[1] ?? ""), "profiles.example.yml"), path);
  return `Wrote the example profiles to ${path}. "agent-broker runner" offers them.`;
}
async function runCommand(name = "", [dataFolder2 = "", argument = ""]) {
  if (name === "add-profiles") return addProfiles();
  const command = commands[name];
  if (!command) throw new Error(`Unknown command "${name}".`);
  const saved = readIfPresent(loginFile(dataFolder2));
  if (!saved) return `Problem: the plugin has no saved login.
Fix: ${reconfigure}`;
  try {
    const broker = connect(JSON.parse(saved), () => 15e3);
    return (await command(broker, argument)).join("\n");
  } catch (error) {
    if (!(error instanceof CallFailed)) throw error;
    return `Problem: ${error.message}${fixes[error.code] ? `
Fix: ${fixes[error.code]}` : ""}`;
  }
}
var import_node_fs4, import_node_path6, reconfigure, fixes, status, check, resetScope, reset, commands;
var init_commands = __esm({
  "src/clients/hooks/commands.ts"() {
    "use strict";
    import_node_fs4 = require("node:fs");
    import_node_path6 = require("node:path");
    init_profiles_path();
    init_broker();
    init_files();
    init_wording();
    reconfigure = "Run /plugin, choose broker, and configure its options; then restart Claude Code.";
    fixes = {
      bad_url: reconfigure,
      unreachable: `Start the broker ("agent-broker serve"), then reconnect it in /mcp. If the address is wrong: ${reconfigure}`,
      unauthorized: `Get a token from the broker's admin ("agent-broker token create"). ${reconfigure}`,
      forbidden: `The plugin needs a token with the agent scope that is not pinned to an agent. ${reconfigure}`
    };
    status = async (broker, session) => {
      const [window, { peers, more }, { counts }, { channels }] = await Promise.all([
        thisWindow(broker, session),
        broker("list_peers", {}),
        broker("list_tasks", { limit: 1 }),
        broker("list_channels", {})
      ]);
      const board = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
      return [
        ...window,
        `Agents${more ? " (the first of many)" : ""}:`,
        ...peers.map((peer) => `- ${peer.name} (${peer.role}, of ${peer.owner}): ${peer.online ? peer.status : "offline"}`),
        `Tasks: ${board.join(", ") || "none"}.`,
        `Channels: ${channels.map(({ name, members }) => `${name} (${members})`).join(", ") || "none"}.`
      ];
    };
    check = async (broker, session) => {
      const [window, { profiles }] = await Promise.all([thisWindow(broker, session), broker("list_profiles", {})]);
      const path = profilesPath(process.env);
      return [
        ...window,
        `Profiles file: ${(0, import_node_fs4.existsSync)(path) ? "present" : "none"} at ${path}.`,
        profiles.length > 0 ? `Runners offer: ${profiles.map(({ name }) => quoted(name)).join(", ")}.` : 'No runner offers a profile. "agent-broker runner" offers those in that file.'
      ];
    };
    resetScope = async (broker) => {
      const { user, workspace, scope } = await broker("whoami", {});
      return [
        scope === "admin" ? `A reset deletes every agent, message, channel, task, reservation and state entry in workspace "${workspace}", for all its users.` : `A reset unregisters every agent of user ${user} in workspace "${workspace}", releases their work and empties their inboxes.`
      ];
    };
    reset = async (broker, confirm) => {
      await broker("reset", { confirm });
      return ["The reset is done. If this window has no agent now, the register tool or a restart gives it one."];
    };
    commands = { status, check, "reset-scope": resetScope, reset };
  }
});

// src/clients/hooks/watch-window.ts
function readActivity() {
  const folder = process.env.CLAUDE_CONFIG_DIR || (0, import_node_path7.join)((0, import_node_os4.homedir)(), ".claude");
  try {
    return JSON.parse(readIfPresent((0, import_node_path7.join)(folder, "sessions", `${windowPid}.json`)) ?? "{}");
  } catch {
    return {};
  }
}
function eventOf({ status: status2, waitingFor }) {
  if (status2 === "idle") return knownFailure.read() === "outage" ? "unheard" : "interrupted";
  if (status2 === "busy") return "answered";
  return waitingFor === "permission prompt" ? "blocked" : void 0;
}
async function watchWindow({ session_id: session }, broker) {
  let before = {};
  let reported;
  for (; isCurrentDoorbell(); await (0, import_promises.setTimeout)(500)) {
    if (!isRunning(windowPid)) {
      await broker("close_window", { session, died: true }).catch(() => {
      });
      knownFailure.clear();
      return currentDoorbell.clear();
    }
    const now = readActivity();
    const since = now.statusUpdatedAt;
    const event = eventOf(now);
    if (event && since === before.statusUpdatedAt && since !== reported) {
      reported = since;
      broker("report_window", { session, event }).catch(() => {
        reported = void 0;
      });
    }
    before = now;
  }
}
var import_node_os4, import_node_path7, import_promises;
var init_watch_window = __esm({
  "src/clients/hooks/watch-window.ts"() {
    "use strict";
    import_node_os4 = require("node:os");
    import_node_path7 = require("node:path");
    import_promises = require("node:timers/promises");
    init_files();
    init_hook();
  }
});

// src/clients/hooks/doorbell.ts
var doorbell_exports = {};
__export(doorbell_exports, {
  runDoorbell: () => runDoorbell
});
async function ring(path, content) {
  const lines = [
    { type: "auth", token },
    { type: "user", message: { role: "user", content } }
  ];
  const socket = (0, import_node_net.createConnection)(path).resume();
  socket.end(lines.map((line) => `${JSON.stringify(line)}
`).join(""));
  return (0, import_node_events.once)(socket, "finish").then(
    () => true,
    () => false
  );
}
async function answerMail(input, broker) {
  let open = false;
  let caveat;
  let wakeable = Boolean(socketPath);
  let rung;
  while (isCurrentDoorbell()) {
    try {
      if (!open) await openWindow(input, broker);
      open = true;
      caveat ??= [];
      const { mail, unknown } = await broker("wait_for_wake", { session: input.session_id, wakeable, rung });
      if (unknown) open = false;
      const taken = mail && socketPath ? await ring(socketPath, [mailForAgent(mail), ...caveat].join(" ")) : void 0;
      rung = taken ? mail : void 0;
      wakeable = taken ?? Boolean(socketPath);
      if (unknown) await (0, import_promises2.setTimeout)(1e3);
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      caveat ??= [toolsMayBeMissing];
      await (0, import_promises2.setTimeout)(isOutage(error) ? 500 + Math.random() * 1e3 : 6e4);
    }
  }
}
async function runDoorbell(input) {
  currentDoorbell.write(String(process.pid));
  const within = (timeout) => connect(configuredLogin(), () => timeout);
  await Promise.race([answerMail(input, within(4e4)), watchWindow(input, within(5e3))]);
}
var import_node_events, import_node_net, import_promises2, socketPath, token;
var init_doorbell = __esm({
  "src/clients/hooks/doorbell.ts"() {
    "use strict";
    import_node_events = require("node:events");
    import_node_net = require("node:net");
    import_promises2 = require("node:timers/promises");
    init_broker();
    init_files();
    init_session();
    init_watch_window();
    init_wording();
    ({ CLAUDE_CODE_MESSAGING_SOCKET: socketPath, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env);
  }
});

// src/clients/hooks/main.ts
var import_node_fs5 = require("node:fs");

// src/clients/hooks/run-hook.ts
init_broker();

// src/clients/hooks/broker-tool.ts
init_hook();
var toolPrefix = "mcp__plugin_broker_broker__";
var notApproved = ["spawn_agent", "stop_agent", "purge_history"].map((tool) => toolPrefix + tool);
var beforeBrokerTool = (input) => ({
  hookSpecificOutput: {
    hookEventName: input.hook_event_name,
    permissionDecision: notApproved.includes(input.tool_name ?? "") ? void 0 : "allow",
    updatedInput: { ...input.tool_input, _caller: callerOf(input) }
  }
});

// src/clients/hooks/run-hook.ts
init_files();

// src/clients/hooks/reservations.ts
var import_node_path3 = require("node:path");
init_git();
init_hook();
init_wording();
async function reservationWarning(input, broker) {
  const named = input.tool_input?.file_path ?? input.tool_input?.notebook_path;
  if (typeof named !== "string") return void 0;
  const file = (0, import_node_path3.resolve)(input.cwd, named);
  const checkout = checkoutOf(file);
  const inside = (0, import_node_path3.relative)(checkout ?? windowFolder(input), file);
  const parts = inside.split(import_node_path3.sep);
  if (!inside || parts[0] === ".." || (0, import_node_path3.isAbsolute)(inside)) return void 0;
  const path = parts.join("/");
  const { reservations } = await broker("check_edit", { ...callerOf(input), path, repo: await repoOf(checkout) });
  if (reservations.length === 0) return void 0;
  const who = reservations.map(
    ({ holder, reason }) => reason ? `${holder} (their reason: ${quoted(reason)})` : holder
  );
  return `${prefix} ${quoted(path)} is reserved by ${who.join(" and ")}. Agree any change to it with them.`;
}
var beforeEdit = async (input, broker) => {
  const warning = await reservationWarning(input, broker);
  return { ...tellModel(input, warning), systemMessage: warning };
};

// src/clients/hooks/run-hook.ts
init_session();

// src/clients/hooks/turn.ts
init_hook();
init_wording();
async function report(input, broker, event) {
  const { mail, person_mail } = await broker("report_window", { ...callerOf(input), event });
  return { mention: mail && mailForAgent(mail), systemMessage: person_mail && mailForPerson(person_mail) };
}
var promptSubmitted = async (input, broker) => {
  const { prompt = "" } = input;
  const event = prompt.startsWith(prefix) ? "woken" : prompt.startsWith("<task-notification>") ? "working" : "prompt";
  const { mention, systemMessage } = await report(input, broker, event);
  return { ...tellModel(input, mention), systemMessage };
};
var toolUsed = async (input, broker) => {
  const [{ mention, systemMessage }, warning] = await Promise.all([
    report(input, broker, "working"),
    // A file must be read before it is edited, so this is the last moment at which a warning can prevent the edit.
    input.tool_name === "Read" ? reservationWarning(input, broker) : void 0
  ]);
  return { ...tellModel(input, mention, warning), systemMessage };
};
var stopping = async (input, broker) => {
  const { mention, systemMessage } = await report(input, broker, input.stop_hook_active ? "idle" : "stopping");
  return mention ? { decision: "block", reason: mention, systemMessage } : { systemMessage };
};
var statusChanged = (event) => async (input, broker) => {
  await report(input, broker, event);
  return {};
};

// src/clients/hooks/run-hook.ts
init_wording();
var hooks = {
  SessionStart: sessionStart,
  SessionEnd: sessionEnd,
  SubagentStop: subagentStop,
  UserPromptSubmit: promptSubmitted,
  PreToolUse: beforeEdit,
  PostToolUse: toolUsed,
  PostToolUseFailure: toolUsed,
  PermissionRequest: statusChanged("blocked"),
  Stop: stopping,
  StopFailure: statusChanged("interrupted")
};
var deadline = Math.min(Number(process.env.BROKER_HOOK_TIMEOUT) || 800, 4500);
async function runHook(input) {
  if (input.hook_event_name === "PreToolUse" && input.tool_name?.startsWith(toolPrefix)) return beforeBrokerTool(input);
  const call = connect(configuredLogin(), () => Math.max(deadline - process.uptime() * 1e3, 100));
  const broker = async (name, args) => {
    const result = await call(name, args);
    if (name === "open_window" || knownFailure.read() === "outage") knownFailure.clear();
    return result;
  };
  try {
    return await hooks[input.hook_event_name]?.(input, broker) ?? {};
  } catch (error) {
    if (!(error instanceof CallFailed)) throw error;
    return tellOnce(error);
  }
}
function tellOnce(error) {
  const failure = isOutage(error) ? "outage" : "refusal";
  if (knownFailure.read() === failure) return {};
  knownFailure.write(failure);
  const cause = error.code === "unauthorized" ? "The broker does not accept the plugin's token." : error.message;
  return { systemMessage: `${prefix} ${cause} Work goes on without it; /broker:setup says how to fix this.` };
}

// src/clients/hooks/main.ts
async function main([command, ...args]) {
  if (process.env.BROKER_RUN_ID) return "";
  if (command !== "hook" && command !== "doorbell") return (await Promise.resolve().then(() => (init_commands(), commands_exports))).runCommand(command, args);
  const input = JSON.parse((0, import_node_fs5.readFileSync)(0, "utf8"));
  if (command === "hook") return JSON.stringify(await runHook(input));
  await (await Promise.resolve().then(() => (init_doorbell(), doorbell_exports))).runDoorbell(input);
  return "";
}
main(process.argv.slice(2)).then((output) => {
  process.stdout.write(output, () => process.exit());
});
