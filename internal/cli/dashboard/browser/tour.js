// Uses the dashboard as a person would. test/e2e starts it, with a release that is about to need its first approval.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const { values } = parseArgs({
  options: {
    browser: { type: "string" },
    url: { type: "string", default: "" },
    release: { type: "string", default: "" },
    large: { type: "string", default: "" },
    screenshots: { type: "string", default: "" },
  },
});
const markup = '<img src="x" onerror="alert(1)">';

/** @type {(page: Page, name: string) => Promise<void>} */
async function photograph(page, name) {
  if (!values.screenshots) return;
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${values.screenshots}/${name}-${colorScheme}.png` });
  }
}

/** @type {(page: Page, action: string, question: string) => Promise<import("playwright-core").Locator>} */
async function ask(page, action, question) {
  await page.getByRole("main").getByRole("button", { name: action }).press("Enter");
  const dialog = page.getByRole("dialog", { name: question });
  await dialog.waitFor();
  return dialog;
}

/** @type {(page: Page) => Promise<void>} */
async function steer(page) {
  /** @type {(reason: string) => import("playwright-core").Locator} */
  const summaryOf = (reason) => page.locator(".status-summary").filter({ has: page.getByRole("heading", { name: reason }) });
  await page.goto(values.url);
  await page.getByRole("link", { name: values.release }).waitFor();
  await photograph(page, "releases");
  await page.getByRole("link", { name: values.release }).press("Enter");

  // Enter alone must not decide.
  const question = "Approve step 1 of wave canary for release v2?";
  const cancelled = await ask(page, "Approve", question);
  await page.keyboard.press("Enter");
  await cancelled.waitFor({ state: "hidden" });

  // A second person asks the same question, and answers it too late.
  const other = await page.context().newPage();
  await other.goto(page.url());
  const late = await ask(other, "Approve", question);
  await (await ask(page, "Approve", question)).getByRole("button", { name: "Approve" }).click();
  await summaryOf("Awaiting Approval").filter({ hasText: "regions" }).waitFor();
  await late.getByRole("button", { name: "Approve" }).click();
  await late.getByRole("alert").filter({ hasText: "regions" }).waitFor();
  await photograph(other, "refusal");
  await other.close();

  await page.getByRole("row", { name: /canary-1.*2 of 2.*Done/ }).waitFor();
  await page.getByRole("row", { name: /eu-1.*Ready.*not reached.*1 of 2/ }).waitFor();
  await photograph(page, "small");
  await page.getByRole("button", { name: "eu-1" }).press("Enter");
  await page.getByRole("dialog", { name: "eu-1" }).getByText("region=eu").waitFor();
  await page.keyboard.press("Escape");

  const abort = await ask(page, "Abort", "Abort release v2?");
  await abort.getByLabel("Reason").fill(markup);
  await page.keyboard.press("Enter");
  await summaryOf("Aborted").filter({ hasText: markup }).waitFor();
  await page
    .getByRole("main")
    .getByText(/^Rolled ?back$/i)
    .first()
    .waitFor();
  assert.equal(await page.locator("main img").count(), 0);
  await photograph(page, "aborted");
  await (await ask(page, "Retry", "Retry release v2?")).getByRole("button", { name: "Retry" }).click();
  await page.getByRole("status").filter({ hasText: "v2" }).waitFor();
  await summaryOf("Awaiting Approval").filter({ hasText: "canary" }).waitFor();

  await page.getByRole("link", { name: "Clusters" }).click();
  await page.getByRole("heading", { name: "Clusters", exact: true }).waitFor();
  await page.getByRole("searchbox").fill("REGION=us");
  await page.getByRole("row", { name: /us-1 Ready/ }).waitFor();
  assert.equal(await page.getByRole("row", { name: /eu-1/ }).count(), 0);
}

/**
 * No test has a thousand real clusters, so this part is served a board that was made up.
 * @type {(page: Page) => Promise<void>}
 */
async function browseLargeFleet(page) {
  const body = await readFile(values.large);
  await page.route("**/api/releases/shop/shop", (route) => route.fulfill({ body }));
  await page.goto(`${values.url}#/releases/shop/shop`);
  await page.getByRole("img", { name: /^error-rate: 0.002, .*NoData/ }).waitFor();
  assert.equal(await page.locator(".tiles button").count(), 1000);
  assert.equal(await page.locator(".tiles button[tabindex='0']").count(), 3);
  await photograph(page, "large");

  await page.getByTitle("eu-041").press("ArrowRight");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog", { name: "eu-042" }).getByText("CrashLoopBackOff").waitFor();
  await photograph(page, "detail");
  await page.keyboard.press("Escape");

  await page.route("**/api/releases/shop/shop", (route) => route.fulfill({ status: 502, json: { error: "the hub is away" } }));
  await page.getByRole("alert").getByText("not up to date: the hub is away").waitFor();
  assert.equal(await page.evaluate(() => document.activeElement?.id), "cluster-eu-042");
}

const browser = await chromium.launch({
  executablePath: values.browser,
  // Chromium's sandbox cannot start as root.
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
try {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  context.setDefaultTimeout(30_000);
  /** @type {string[]} */
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().message));
  context.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  context.on("request", (request) => request.url().startsWith(values.url) || errors.push(`asked for ${request.url()}`));
  const page = await context.newPage();
  await steer(page);
  await browseLargeFleet(page);
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
