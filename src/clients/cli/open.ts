import { clientFor } from "./session.ts";
import { type Common, remark, show } from "./terminal.ts";

export async function open(options: Common & { print?: boolean }) {
  const link = await clientFor(options).call("create_sign_in_link", {});
  await show(options, link, () => link.url);
  if (options.json || options.print || !process.stdout.isTTY) return;
  remark("Opening it in your browser. The link works once, within five minutes.");
  const browser = await (await import("open")).default(link.url);
  browser.on("error", () => remark("No browser started. Open the link yourself."));
}
