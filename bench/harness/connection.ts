import { connect } from "node:net";

export interface Reply {
  status: number;
  head: string;
  body: string;
}

export interface Connection {
  /** `headers` is whole lines, each ending in CRLF. One request at a time. */
  post(path: string, headers: string, body: string): Promise<Reply>;
  close(): void;
}

/**
 * One keep-alive HTTP connection on a bare socket. The load generator shares its cores with the servers, and a full
 * client would spend more on a request than the broker does.
 */
export function openConnection(url: string): Connection {
  const { hostname, port, host } = new URL(url);
  let waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;
  let received: Buffer | undefined;

  const open = () =>
    connect({ host: hostname, port: Number(port), noDelay: true })
      .on("data", (data: Buffer) => {
        received = received ? Buffer.concat([received, data]) : data;
        const reply = wholeReply(received);
        if (!reply) return;
        received = undefined;
        waiting?.resolve(reply);
      })
      .on("error", (error) => waiting?.reject(error))
      .on("end", () => waiting?.reject(new Error(`${url} closed the connection`)));

  let socket = open();
  return {
    post: (path, headers, body) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        // A server closes a connection that sat idle while its rival had a round, perhaps with a last word.
        received = undefined;
        if (!socket.writable) socket = open();
        const length = Buffer.byteLength(body);
        socket.write(`POST ${path} HTTP/1.1\r\nhost: ${host}\r\n${headers}content-length: ${length}\r\n\r\n${body}`);
      }),
    close: () => socket.destroy(),
  };
}

function wholeReply(bytes: Buffer): Reply | undefined {
  const headEnd = bytes.indexOf("\r\n\r\n");
  if (headEnd < 0) return undefined;
  const head = bytes.toString("latin1", 0, headEnd);
  const rest = bytes.subarray(headEnd + 4);
  const length = /content-length: (\d+)/i.exec(head)?.[1];
  const body = length === undefined ? joinChunks(rest) : rest.length >= Number(length) ? rest : undefined;
  return body && { status: Number(head.slice(9, 12)), head, body: body.toString() };
}

function joinChunks(bytes: Buffer): Buffer | undefined {
  const chunks: Buffer[] = [];
  for (let at = 0; ; ) {
    const start = bytes.indexOf("\r\n", at) + 2;
    const size = Number.parseInt(bytes.toString("latin1", at, start), 16);
    if (start < 2 || !(bytes.length >= start + size + 2)) return undefined;
    if (size === 0) return Buffer.concat(chunks);
    chunks.push(bytes.subarray(start, start + size));
    at = start + size + 2;
  }
}
