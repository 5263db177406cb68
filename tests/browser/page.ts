import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.ts";

export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

/** One browser for a file. Each page is a stranger to the others. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function blank(options = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    context.setDefaultTimeout(20_000);
    onTestFinished(() => context.close());
    return context.newPage();
  }

  /** Fails the test on a script error, a breach of the content security policy or a request to another host. */
  async function visit(url, options = {}) {
    const page = await blank(options);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (sent) => new URL(sent.url()).origin !== new URL(url).origin && faults.push(sent.url()));
    onTestFinished(() => expect(faults).toEqual([]));
    await page.goto(url);
    return page;
  }

  /** Signs in as `agent-broker open` does. The page's timer stands still, so only the event stream keeps it current. */
  async function signIn(user, view = "agents", options = {}) {
    const page = await visit((await user.call("create_sign_in_link")).url, options);
    await sees(page, "Live");
    await page.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
    await show(page, view);
    await page.reload();
    await sees(page, "Live");
    return page;
  }
  return { blank, visit, signIn };
}

export const show = (page, view) => page.evaluate((view) => location.assign(`#/${view}`), view);
export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const seesNo = (within, text) => within.getByText(text).first().waitFor({ state: "detached" });
export const press = (within, name) => within.getByRole("button", { name, exact: true }).last().click();
export const follow = (within, name) => within.getByRole("link", { name }).first().click();
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const row = (within, text) => within.getByRole("row").filter({ hasText: text });
export const until = (look) => expect.poll(look, { timeout: 20_000 });

/** Opens a dialog by its button, fills in fields by their labels, and submits it. */
export async function submit(page, button, fields = {}) {
  await press(page, button);
  const dialog = page.getByRole("dialog").last();
  for (const [label, value] of Object.entries(fields)) {
    const field = dialog.getByLabel(label, { exact: true });
    await ((await field.evaluate((element) => element.tagName)) === "SELECT"
      ? field.selectOption(value)
      : field.fill(value));
  }
  await dialog.locator("[type=submit]").click();
  return dialog;
}

/** No finding of axe, and nothing that makes the page scroll sideways. */
export async function expectAccessible(page, what) {
  await seesNo(page, "Loading…");
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect
    .soft(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      what,
    )
    .toEqual([]);
  const tooWide = await page.evaluate(() =>
    [...document.querySelectorAll("html, main, dialog")].some((box) => box.scrollWidth > box.clientWidth),
  );
  expect.soft(tooWide, `${what} scrolls sideways`).toBe(false);
}
