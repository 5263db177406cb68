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

// src/clients/sdk/call-error.ts
function readAnswer(url, status2, body) {
  let answer;
  try {
    answer = JSON.parse(body);
  } catch {
    answer = null;
  }
  if (answer?.error?.code && answer.error.message) throw new CallError(answer.error);
  if (status2 !== 200 || !answer)
    throw unreachable(url, new Error(`another kind of server answered with HTTP ${status2}`));
  return answer;
}
var CallError, isPassing, unreachable;
var init_call_error = __esm({
  "src/clients/sdk/call-error.ts"() {
    "use strict";
    CallError = class extends Error {
      code;
      details;
      constructor({ code, message, ...details }, options) {
        super(message, options);
        this.code = code;
        this.details = details;
      }
    };
    isPassing = (error) => error instanceof CallError && ["unavailable", "rate_limited", "internal"].includes(error.code);
    unreachable = (url, cause) => new CallError({ code: "unavailable", message: `No broker answered at ${url}.` }, { cause });
  }
});

// src/core/errors.ts
var StartupError;
var init_errors = __esm({
  "src/core/errors.ts"() {
    "use strict";
    StartupError = class extends Error {
      name = "StartupError";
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

// src/clients/node-post.ts
var CONNECT_MS, SILENCE_MS, nodePost;
var init_node_post = __esm({
  "src/clients/node-post.ts"() {
    "use strict";
    CONNECT_MS = 1e4;
    SILENCE_MS = 12e4;
    nodePost = (url, { body, ...options }) => new Promise((resolve3, reject) => {
      const { request } = url.startsWith("https:") ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
      const outgoing = request(url, { ...options, timeout: CONNECT_MS }, (response) => {
        let text = "";
        response.setEncoding("utf8").on("data", (chunk) => {
          text += chunk;
        });
        response.on("end", () => resolve3({ status: response.statusCode ?? 0, text: async () => text }));
        response.on("error", reject);
      });
      outgoing.setTimeout(SILENCE_MS, () => outgoing.destroy(new Error("timed out")));
      outgoing.on("error", (error) => reject(error instanceof AggregateError ? error.errors[0] : error)).end(body);
    });
  }
});

// node_modules/eventsource-parser/dist/index.js
function noop(_arg) {
}
function createParser(config) {
  if (typeof config == "function")
    throw new TypeError(
      "`config` must be an object, got a function instead. Did you mean `createParser({onEvent: fn})`?"
    );
  const { onEvent = noop, onError = noop, onRetry = noop, onComment, maxBufferSize } = config, pendingFragments = [];
  let pendingFragmentsLength = 0, isFirstChunk = true, id, data, eventType, terminated = false;
  function feed(chunk) {
    if (terminated)
      throw new Error(
        "Cannot feed parser: it was terminated after exceeding the configured max buffer size. Call `reset()` to resume parsing."
      );
    if (isFirstChunk && (isFirstChunk = false, chunk.charCodeAt(0) === 239 && chunk.charCodeAt(1) === 187 && chunk.charCodeAt(2) === 191 && (chunk = chunk.slice(3))), pendingFragments.length === 0) {
      const trailing2 = processLines(chunk);
      trailing2 !== "" && (pendingFragments.push(trailing2), pendingFragmentsLength = trailing2.length), checkBufferSize();
      return;
    }
    if (chunk.indexOf(`
`) === -1 && chunk.indexOf("\r") === -1) {
      pendingFragments.push(chunk), pendingFragmentsLength += chunk.length, checkBufferSize();
      return;
    }
    pendingFragments.push(chunk);
    const input = pendingFragments.join("");
    pendingFragments.length = 0, pendingFragmentsLength = 0;
    const trailing = processLines(input);
    trailing !== "" && (pendingFragments.push(trailing), pendingFragmentsLength = trailing.length), checkBufferSize();
  }
  function checkBufferSize() {
    return terminated ? true : maxBufferSize === void 0 || pendingFragmentsLength + (data === void 0 ? 0 : data.length - 1) <= maxBufferSize ? false : (terminated = true, pendingFragments.length = 0, pendingFragmentsLength = 0, id = void 0, data = void 0, eventType = void 0, onError(
      new ParseError(`Buffered data exceeded max buffer size of ${maxBufferSize} characters`, {
        type: "max-buffer-size-exceeded"
      })
    ), true);
  }
  function processLines(chunk) {
    let searchIndex = 0;
    if (chunk.indexOf("\r") === -1) {
      let lfIndex = chunk.indexOf(`
`, searchIndex);
      for (; lfIndex !== -1; ) {
        if (searchIndex === lfIndex) {
          data !== void 0 && onEvent({
            id,
            event: eventType,
            data: maxBufferSize === void 0 ? data : data.slice(0, -1)
          }), id = void 0, data = void 0, eventType = void 0, searchIndex = lfIndex + 1, lfIndex = chunk.indexOf(`
`, searchIndex);
          continue;
        }
        const firstCharCode = chunk.charCodeAt(searchIndex);
        if (isDataPrefix(chunk, searchIndex, firstCharCode)) {
          const valueStart = chunk.charCodeAt(searchIndex + 5) === SPACE ? searchIndex + 6 : searchIndex + 5, value = chunk.slice(valueStart, lfIndex);
          if (data === void 0 && chunk.charCodeAt(lfIndex + 1) === LF) {
            onEvent({ id, event: eventType, data: value }), id = void 0, data = void 0, eventType = void 0, searchIndex = lfIndex + 2, lfIndex = chunk.indexOf(`
`, searchIndex);
            continue;
          }
          appendData(value);
        } else isEventPrefix(chunk, searchIndex, firstCharCode) ? eventType = chunk.slice(
          chunk.charCodeAt(searchIndex + 6) === SPACE ? searchIndex + 7 : searchIndex + 6,
          lfIndex
        ) || void 0 : parseLine(chunk, searchIndex, lfIndex);
        if (maxBufferSize !== void 0 && checkBufferSize()) return "";
        searchIndex = lfIndex + 1, lfIndex = chunk.indexOf(`
`, searchIndex);
      }
      return chunk.slice(searchIndex);
    }
    for (; searchIndex < chunk.length; ) {
      const crIndex = chunk.indexOf("\r", searchIndex), lfIndex = chunk.indexOf(`
`, searchIndex);
      let lineEnd = -1;
      if (crIndex !== -1 && lfIndex !== -1 ? lineEnd = crIndex < lfIndex ? crIndex : lfIndex : crIndex !== -1 ? crIndex === chunk.length - 1 ? lineEnd = -1 : lineEnd = crIndex : lfIndex !== -1 && (lineEnd = lfIndex), lineEnd === -1)
        break;
      if (parseLine(chunk, searchIndex, lineEnd), maxBufferSize !== void 0 && checkBufferSize()) return "";
      searchIndex = lineEnd + 1, chunk.charCodeAt(searchIndex - 1) === CR && chunk.charCodeAt(searchIndex) === LF && searchIndex++;
    }
    return chunk.slice(searchIndex);
  }
  function parseLine(chunk, start, end) {
    if (start === end) {
      dispatchEvent();
      return;
    }
    const firstCharCode = chunk.charCodeAt(start);
    if (isDataPrefix(chunk, start, firstCharCode)) {
      const valueStart = chunk.charCodeAt(start + 5) === SPACE ? start + 6 : start + 5, value2 = chunk.slice(valueStart, end);
      appendData(value2);
      return;
    }
    if (isEventPrefix(chunk, start, firstCharCode)) {
      eventType = chunk.slice(chunk.charCodeAt(start + 6) === SPACE ? start + 7 : start + 6, end) || void 0;
      return;
    }
    if (firstCharCode === 105 && chunk.charCodeAt(start + 1) === 100 && chunk.charCodeAt(start + 2) === 58) {
      const value2 = chunk.slice(chunk.charCodeAt(start + 3) === SPACE ? start + 4 : start + 3, end);
      value2.includes("\0") || (id = value2);
      return;
    }
    if (firstCharCode === 58) {
      if (onComment) {
        const line2 = chunk.slice(start, end);
        onComment(line2.slice(chunk.charCodeAt(start + 1) === SPACE ? 2 : 1));
      }
      return;
    }
    const line = chunk.slice(start, end), fieldSeparatorIndex = line.indexOf(":");
    if (fieldSeparatorIndex === -1) {
      processField(line, "", line);
      return;
    }
    const field = line.slice(0, fieldSeparatorIndex), offset = line.charCodeAt(fieldSeparatorIndex + 1) === SPACE ? 2 : 1, value = line.slice(fieldSeparatorIndex + offset);
    processField(field, value, line);
  }
  function appendData(value) {
    if (maxBufferSize === void 0) {
      data = data === void 0 ? value : data + `
` + value;
      return;
    }
    const prefix2 = data != null ? data : "";
    data = prefix2 + (prefix2.length + value.length <= maxBufferSize ? [value, `
`].join("") : value + `
`);
  }
  function processField(field, value, line) {
    switch (field) {
      case "event":
        eventType = value || void 0;
        break;
      case "data":
        appendData(value);
        break;
      case "id":
        value.includes("\0") || (id = value);
        break;
      case "retry":
        /^\d+$/.test(value) ? onRetry(parseInt(value, 10)) : onError(
          new ParseError(`Invalid \`retry\` value: "${value}"`, {
            type: "invalid-retry",
            value,
            line
          })
        );
        break;
      default:
        onError(
          new ParseError(
            `Unknown field "${field.length > 20 ? `${field.slice(0, 20)}\u2026` : field}"`,
            { type: "unknown-field", field, value, line }
          )
        );
        break;
    }
  }
  function dispatchEvent() {
    data !== void 0 && onEvent({
      id,
      event: eventType,
      data: maxBufferSize === void 0 ? data : data.slice(0, -1)
    }), id = void 0, data = void 0, eventType = void 0;
  }
  function reset2(options = {}) {
    if (options.consume && pendingFragments.length > 0) {
      const incompleteLine = pendingFragments.join("");
      parseLine(incompleteLine, 0, incompleteLine.length);
    }
    isFirstChunk = true, id = void 0, data = void 0, eventType = void 0, pendingFragments.length = 0, pendingFragmentsLength = 0, terminated = false;
  }
  return { feed, reset: reset2 };
}
function isDataPrefix(chunk, i, firstCharCode) {
  return firstCharCode === 100 && chunk.charCodeAt(i + 1) === 97 && chunk.charCodeAt(i + 2) === 116 && chunk.charCodeAt(i + 3) === 97 && chunk.charCodeAt(i + 4) === 58;
}
function isEventPrefix(chunk, i, firstCharCode) {
  return firstCharCode === 101 && chunk.charCodeAt(i + 1) === 118 && chunk.charCodeAt(i + 2) === 101 && chunk.charCodeAt(i + 3) === 110 && chunk.charCodeAt(i + 4) === 116 && chunk.charCodeAt(i + 5) === 58;
}
var ParseError, LF, CR, SPACE;
var init_dist = __esm({
  "node_modules/eventsource-parser/dist/index.js"() {
    ParseError = class extends Error {
      constructor(message, options) {
        super(message), this.name = "ParseError", this.type = options.type, this.field = options.field, this.value = options.value, this.line = options.line;
      }
    };
    LF = 10;
    CR = 13;
    SPACE = 32;
  }
});

// src/clients/sdk/events.ts
async function* readStream(url, headers, signal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  async function unlessSilent(pending) {
    const timer = setTimeout(hangUp, SILENCE_MS2);
    return pending.finally(() => clearTimeout(timer));
  }
  signal?.addEventListener("abort", hangUp);
  try {
    const response = await unlessSilent(fetch(`${url}/api/v1/events`, { headers, signal: connection.signal }));
    if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
      readAnswer(url, response.status, await unlessSilent(response.text()));
      return;
    }
    const events = [{ kind: "resync", id: 0 }];
    const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (; ; ) {
      const { done, value } = await unlessSilent(reader.read());
      if (done) return;
      parser.feed(value);
      yield* events.splice(0);
    }
  } finally {
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}
function pause(ms, signal) {
  return new Promise((resolve3) => {
    const timer = setTimeout(end, ms);
    function end() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve3();
    }
    signal?.addEventListener("abort", end);
  });
}
async function* followEvents(url, headers, { signal, onDisconnect }) {
  for (let delay = RETRY_MS.first; !signal?.aborted; delay = Math.min(delay * 2, RETRY_MS.longest)) {
    let failure = unreachable(url);
    try {
      for await (const event of readStream(url, headers, signal)) {
        delay = RETRY_MS.first;
        yield event;
      }
    } catch (error) {
      failure = error instanceof CallError ? error : unreachable(url, error);
    }
    if (signal?.aborted) return;
    if (!isPassing(failure)) throw failure;
    onDisconnect?.(failure);
    await pause(delay * (0.5 + Math.random() / 2), signal);
  }
}
var SILENCE_MS2, RETRY_MS;
var init_events = __esm({
  "src/clients/sdk/events.ts"() {
    "use strict";
    init_dist();
    init_call_error();
    SILENCE_MS2 = 4e4;
    RETRY_MS = { first: 200, longest: 5e3 };
  }
});

// src/clients/sdk/index.ts
function createClient({ url: given, token: token2, as, post }) {
  const url = given.replace(/\/+$/, "");
  const caller = { ...token2 && { authorization: `Bearer ${token2}` }, ...as && { "broker-agent": as } };
  const headers = { ...caller, "content-type": "application/json" };
  return {
    async call(name, args, options = {}) {
      const request = { method: "POST", headers, body: JSON.stringify(args), signal: options.signal };
      let answer;
      try {
        const response = await (post ?? fetch)(`${url}/api/v1/${name}`, request);
        answer = [response.status, await response.text()];
      } catch (cause) {
        options.signal?.throwIfAborted();
        throw unreachable(url, cause);
      }
      return readAnswer(url, ...answer);
    },
    events: (options = {}) => followEvents(url, caller, options)
  };
}
var init_sdk = __esm({
  "src/clients/sdk/index.ts"() {
    "use strict";
    init_call_error();
    init_events();
  }
});

// src/clients/typed-token.ts
var fitsHeader;
var init_typed_token = __esm({
  "src/clients/typed-token.ts"() {
    "use strict";
    fitsHeader = (text) => /^[!-~]+$/.test(text);
  }
});

// src/clients/hooks/broker.ts
function configuredLogin() {
  const { CLAUDE_PLUGIN_OPTION_URL: url = "", CLAUDE_PLUGIN_OPTION_TOKEN: token2 = "" } = process.env;
  return { url: url.trim(), token: token2.trim() };
}
function checked({ url, token: token2 }) {
  if (!fitsHeader(token2)) throw new CallError({ code: "unauthorized", message: "The token is missing or malformed." });
  try {
    return { url: baseUrl(url), token: token2 };
  } catch (error) {
    throw new CallError({ code: "validation_error", message: error.message }, { cause: error });
  }
}
function connect(login, timeLeft2) {
  return async (name, input) => {
    const { url, token: token2 } = checked(login);
    const signal = AbortSignal.timeout(Math.ceil(timeLeft2()));
    return createClient({ url, token: token2, post: nodePost }).call(name, input, { signal }).catch((error) => {
      if (!signal.aborted) throw error;
      throw new CallError({ code: "unavailable", message: `No broker answered at ${url} in time.` });
    });
  };
}
var init_broker = __esm({
  "src/clients/hooks/broker.ts"() {
    "use strict";
    init_base_url();
    init_node_post();
    init_sdk();
    init_typed_token();
  }
});

// src/clients/checkout.ts
function checkoutOf(path) {
  if ((0, import_node_fs.existsSync)((0, import_node_path.join)(path, ".git"))) return path;
  return (0, import_node_path.dirname)(path) === path ? void 0 : checkoutOf((0, import_node_path.dirname)(path));
}
async function repoOf(checkout, timeout) {
  if (!checkout) return void 0;
  const { spawnSync } = await Promise.resolve().then(() => __toESM(require("node:child_process"), 1));
  const { stdout } = spawnSync("git", ["-C", checkout, "config", "remote.origin.url"], {
    encoding: "utf8",
    timeout
  });
  return stdout?.trim().replace(/\/\/[^/]*@/, "//") || void 0;
}
var import_node_fs, import_node_path;
var init_checkout = __esm({
  "src/clients/checkout.ts"() {
    "use strict";
    import_node_fs = require("node:fs");
    import_node_path = require("node:path");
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
var callerOf, windowPid, windowFolder, hookTimeout, gitTimeout, timeLeft;
var init_hook = __esm({
  "src/clients/hooks/hook.ts"() {
    "use strict";
    callerOf = ({ session_id, agent_id }) => ({ session: session_id, sub: agent_id });
    windowPid = Number(process.env.CLAUDE_PID) || process.ppid;
    windowFolder = (input) => process.env.CLAUDE_PROJECT_DIR || input.cwd;
    hookTimeout = Math.min(Math.max(Number(process.env.BROKER_HOOK_TIMEOUT) || 800, 100), 4500);
    gitTimeout = Math.ceil(hookTimeout / 2);
    timeLeft = () => Math.max(hookTimeout - process.uptime() * 1e3, 100);
  }
});

// src/clients/read-if-present.ts
var import_node_fs2, readIfPresent;
var init_read_if_present = __esm({
  "src/clients/read-if-present.ts"() {
    "use strict";
    import_node_fs2 = require("node:fs");
    readIfPresent = (path) => (0, import_node_fs2.existsSync)(path) ? (0, import_node_fs2.readFileSync)(path, "utf8") : void 0;
  }
});

// src/clients/hooks/files.ts
function windowNote(name) {
  const path = (0, import_node_path2.join)(dataFolder, "windows", `${windowPid}.${name}`);
  return {
    read: () => readIfPresent(path),
    write(value) {
      (0, import_node_fs3.mkdirSync)((0, import_node_path2.dirname)(path), { recursive: true, mode: 448 });
      (0, import_node_fs3.writeFileSync)(path, value);
    },
    clear: () => (0, import_node_fs3.existsSync)(path) && (0, import_node_fs3.rmSync)(path, { force: true })
  };
}
function forgetWindow() {
  for (const note of [currentDoorbell, knownFailure, briefingOwed]) note.clear();
}
var import_node_fs3, import_node_path2, dataFolder, loginFile, currentDoorbell, isCurrentDoorbell, knownFailure, briefingOwed;
var init_files = __esm({
  "src/clients/hooks/files.ts"() {
    "use strict";
    import_node_fs3 = require("node:fs");
    import_node_path2 = require("node:path");
    init_read_if_present();
    init_hook();
    dataFolder = process.env.CLAUDE_PLUGIN_DATA ?? "";
    loginFile = (folder = dataFolder) => (0, import_node_path2.join)(folder, "login.json");
    currentDoorbell = windowNote("doorbell");
    isCurrentDoorbell = () => currentDoorbell.read() === String(process.pid);
    knownFailure = windowNote("failure");
    briefingOwed = windowNote("briefing");
  }
});

// src/clients/plural.ts
var plural;
var init_plural = __esm({
  "src/clients/plural.ts"() {
    "use strict";
    plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  }
});

// src/clients/hooks/wording.ts
function briefing({ name, role, tasks, reservations, unread }) {
  const held = tasks.map(({ id, title }) => `#${id} ${quoted(title)}`);
  return [
    `${prefix} this window is already registered as "${name}" (role ${role}), and needs no "as". Call register only to change the name or role. A subagent must register a name of its own.`,
    held.length > 0 && `Your tasks: ${held.join(", ")}.`,
    reservations.length > 0 && `Your reservations: ${reservations.map(quoted).join(", ")}.`,
    `You have ${plural(unread, "unread message")}${unread > 0 ? ": read with poll_messages" : ""}.`
  ].filter(Boolean).join("\n");
}
var prefix, quoted, mailForAgent, toolsMayBeMissing, mailForPerson;
var init_wording = __esm({
  "src/clients/hooks/wording.ts"() {
    "use strict";
    init_plural();
    prefix = "Agent Broker:";
    quoted = (text) => JSON.stringify([...text.replace(/[\p{Cc}\p{Zl}\p{Zp}<>]/gu, " ")].slice(0, 200).join(""));
    mailForAgent = ({ to, count, from, latest }) => `${prefix} ${plural(count, "new message")} for ${to} from ${from.join(", ")} (latest #${latest}). Read with poll_messages, and answer with send_message if an answer is needed.`;
    toolsMayBeMissing = "If you have no such tools, ask your user to reconnect the broker in /mcp.";
    mailForPerson = ({ count, from }) => `${prefix} ${plural(count, "new message")} for you from ${from.join(", ")}. Read in the dashboard, or with "agent-broker inbox".`;
  }
});

// src/core/private-file.ts
function writePrivateFile(path, text) {
  (0, import_node_fs4.mkdirSync)((0, import_node_path4.dirname)(path), { recursive: true, mode: 448 });
  const draft = `${path}.${process.pid}.new`;
  (0, import_node_fs4.rmSync)(draft, { force: true });
  (0, import_node_fs4.writeFileSync)(draft, text, { mode: 384, flag: "wx", flush: true });
  (0, import_node_fs4.renameSync)(draft, path);
}
var import_node_fs4, import_node_path4;
var init_private_file = __esm({
  "src/core/private-file.ts"() {
    "use strict";
    import_node_fs4 = require("node:fs");
    import_node_path4 = require("node:path");
  }
});

// src/clients/hooks/session.ts
async function openWindow(input, broker) {
  const name = process.env.BROKER_AGENT?.trim();
  const place = { machine: (0, import_node_os.hostname)(), folder: windowFolder(input) };
  const [{ pids }, repo] = await Promise.all([
    broker("list_windows", place),
    repoOf(checkoutOf(place.folder), gitTimeout)
  ]);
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
    throw new CallError({ code: error.code, message: error.message.replace(/^.*"name"/, "BROKER_AGENT") });
  });
}
async function brief(input, broker) {
  const opened = await openWindow(input, broker).catch((error) => {
    briefingOwed.write("");
    throw error;
  });
  briefingOwed.clear();
  return briefing(opened);
}
var import_node_os, sessionStart, sessionEnd, subagentStop;
var init_session = __esm({
  "src/clients/hooks/session.ts"() {
    "use strict";
    import_node_os = require("node:os");
    init_private_file();
    init_checkout();
    init_read_if_present();
    init_call_error();
    init_broker();
    init_files();
    init_hook();
    init_wording();
    sessionStart = async (input, broker) => {
      const login = JSON.stringify(configuredLogin());
      if (readIfPresent(loginFile()) !== login) writePrivateFile(loginFile(), login);
      return tellModel(input, await brief(input, broker));
    };
    sessionEnd = async (input, broker) => {
      if (input.reason === "clear" || input.reason === "resume") return {};
      await broker("close_window", { session: input.session_id }).then(forgetWindow, () => {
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
    `This window is ${name} (${role}): ${plural(unread, "unread message")}, ${plural(reservations.length, "reservation")}, tasks: ${tasks.map(({ id }) => `#${id}`).join(", ") || "none"}.`,
    asleep ? `Mail does not wake it now: ${asleep}.` : "Mail wakes it when it is idle."
  ];
}
function addProfiles() {
  const path = profilesPath(process.env);
  if ((0, import_node_fs5.existsSync)(path)) return `${path} exists already, and was left as it is.`;
  (0, import_node_fs5.mkdirSync)((0, import_node_path6.dirname)(path), { recursive: true });
  (0, import_node_fs5.copyFileSync)((0, import_node_path6.join)((0, import_node_path6.dirname)(process.argv[1] ?? ""), "profiles.example.yml"), path);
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
    if (!(error instanceof CallError)) throw error;
    const fix = error.cause instanceof StartupError ? reconfigure : fixes[error.code];
    return `Problem: ${error.message}${fix ? `
Fix: ${fix}` : ""}`;
  }
}
var import_node_fs5, import_node_path6, reconfigure, fixes, status, check, resetScope, reset, commands;
var init_commands = __esm({
  "src/clients/hooks/commands.ts"() {
    "use strict";
    import_node_fs5 = require("node:fs");
    import_node_path6 = require("node:path");
    init_errors();
    init_plural();
    init_profiles_path();
    init_read_if_present();
    init_call_error();
    init_broker();
    init_files();
    init_wording();
    reconfigure = 'Run "agent-broker connect claude" in a terminal, or /plugin configure broker@agent-broker here; then restart Claude Code.';
    fixes = {
      unavailable: `Start the broker ("agent-broker serve"), then reconnect it in /mcp. If the address is wrong: ${reconfigure}`,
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
        `Profiles file: ${(0, import_node_fs5.existsSync)(path) ? "present" : "none"} at ${path}.`,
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
      return forgetWindow();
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
    init_read_if_present();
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
      if (!(error instanceof CallError)) throw error;
      caveat ??= [toolsMayBeMissing];
      await (0, import_promises2.setTimeout)(isPassing(error) ? 500 + Math.random() * 1e3 : 6e4);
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
    init_call_error();
    init_broker();
    init_files();
    init_session();
    init_watch_window();
    init_wording();
    ({ CLAUDE_CODE_MESSAGING_SOCKET: socketPath, CLAUDE_CODE_MESSAGING_TOKEN: token } = process.env);
  }
});

// src/clients/hooks/main.ts
var import_node_fs6 = require("node:fs");

// src/clients/hooks/run-hook.ts
init_call_error();
init_broker();

// src/clients/hooks/broker-tool.ts
init_checkout();
init_hook();
var toolPrefix = "mcp__plugin_broker_broker__";
var notApproved = ["spawn_agent", "stop_agent", "purge_history"];
async function beforeBrokerTool(input) {
  const tool = input.tool_name?.slice(toolPrefix.length) ?? "";
  const repo = tool === "register" ? await repoOf(checkoutOf(input.cwd), gitTimeout) : void 0;
  return {
    hookSpecificOutput: {
      hookEventName: input.hook_event_name,
      permissionDecision: notApproved.includes(tool) ? void 0 : "allow",
      updatedInput: { repo, ...input.tool_input, _caller: callerOf(input) }
    }
  };
}

// src/clients/hooks/run-hook.ts
init_files();
init_hook();

// src/clients/hooks/reservations.ts
var import_node_path3 = require("node:path");
init_checkout();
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
  const holders = async (repo) => (await broker("check_edit", { ...callerOf(input), path, repo })).reservations;
  if ((await holders()).length === 0) return void 0;
  const reservations = await holders(await repoOf(checkout, gitTimeout));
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
init_files();
init_hook();
init_session();
init_wording();
async function report(input, broker, event) {
  const { mail, person_mail } = await broker("report_window", { ...callerOf(input), event });
  return { mention: mail && mailForAgent(mail), systemMessage: person_mail && mailForPerson(person_mail) };
}
var promptSubmitted = async (input, broker) => {
  const { prompt = "" } = input;
  const event = prompt.startsWith(prefix) ? "woken" : prompt.startsWith("<task-notification>") ? "working" : "prompt";
  const briefing2 = briefingOwed.read() === void 0 ? void 0 : await brief(input, broker);
  const { mention, systemMessage } = await report(input, broker, event);
  return { ...tellModel(input, briefing2, mention), systemMessage };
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
async function runHook(input) {
  if (input.hook_event_name === "PreToolUse" && input.tool_name?.startsWith(toolPrefix)) return beforeBrokerTool(input);
  const call = connect(configuredLogin(), timeLeft);
  const broker = async (name, args) => {
    const result = await call(name, args);
    if (name === "open_window" || knownFailure.read() === "outage") knownFailure.clear();
    return result;
  };
  try {
    return await hooks[input.hook_event_name]?.(input, broker) ?? {};
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return tellOnce(error);
  }
}
function tellOnce(error) {
  const failure = isPassing(error) ? "outage" : "refusal";
  if (knownFailure.read() === failure) return {};
  knownFailure.write(failure);
  const cause = error.code === "unauthorized" ? "The broker does not accept the plugin's token." : error.message;
  return { systemMessage: `${prefix} ${cause} Work goes on without it; /broker:setup says how to fix this.` };
}

// src/clients/hooks/main.ts
async function main([command, ...args]) {
  if (process.env.BROKER_RUN_ID) return "";
  if (command !== "hook" && command !== "doorbell") return (await Promise.resolve().then(() => (init_commands(), commands_exports))).runCommand(command, args);
  const input = JSON.parse((0, import_node_fs6.readFileSync)(0, "utf8"));
  if (command === "hook") return JSON.stringify(await runHook(input));
  await (await Promise.resolve().then(() => (init_doorbell(), doorbell_exports))).runDoorbell(input);
  return "";
}
main(process.argv.slice(2)).then((output) => {
  process.stdout.write(output, () => process.exit());
});
