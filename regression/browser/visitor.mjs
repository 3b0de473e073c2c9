// The browser, and what a user does with it.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const [DESK, PHONE] = [{ width: 1280, height: 640 }, { width: 390, height: 700 }];
const LEAST_TAB_HEIGHT = 40;

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
export const page = await browser.newPage({ viewport: DESK });
page.setDefaultTimeout(60_000);

export const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || problems.push(`fetched ${request.url()}`));

export const sees = (text, within = page) => within.getByText(text).first().waitFor();
export const heading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
export const row = (name) => page.getByRole("row", { name });
export const button = (name, within = page) => within.getByRole("button", { name, exact: true });
export const press = (name, within) => button(name, within).click();
export const follow = (name, within = page) => within.getByRole("link", { name, exact: true }).first().click();
export const visit = (address) => page.goto(`${process.env.CONSOLE}#${address}`);
export const dialog = page.getByRole("dialog");
export const filter = page.getByRole("searchbox");

/** Waits until a column of the list has exactly these first lines. */
export const lists = (column, texts) =>
  page.waitForFunction(
    ([label, wanted]) => [...document.querySelectorAll(`td[data-label="${label}"]`)].map((cell) => cell.firstChild.textContent).join() === wanted,
    [column, texts.join()],
  );

function misfits(leastTabHeight) {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const leaves = (node, frame) => {
    const [inner, outer] = [node.getBoundingClientRect(), frame.getBoundingClientRect()];
    return inner.left < outer.left || inner.right > outer.right;
  };
  return [
    ...all("html, .card, dialog").filter((box) => box.scrollWidth > box.clientWidth),
    ...all("dialog, #notice").filter((box) => leaves(box, document.body)),
    ...all("svg text").filter((label) => leaves(label, label.closest(".card"))),
    ...all("nav a").filter((tab) => tab.offsetHeight < leastTabHeight),
  ].map((node) => node.outerHTML.slice(0, 100));
}

/** Leaves a screenshot at each width, and checks that the page fits both. */
export async function shoot(name) {
  const fullPage = !(await page.locator("dialog, #notice:visible").count());
  for (const [size, suffix] of [[PHONE, "-phone"], [DESK, ""]]) {
    await page.setViewportSize(size);
    await page.screenshot({ path: `target/console/${name}${suffix}.png`, fullPage });
    assert.deepEqual(await page.evaluate(misfits, LEAST_TAB_HEIGHT), [], `${name} does not fit ${size.width} px`);
  }
}

export async function logIn(user, password) {
  await page.getByLabel("User").fill(user);
  await page.getByLabel("Password").fill(password);
  await press("Log in");
}

export async function logOut() {
  await press("Log out");
  await page.getByLabel("User").waitFor();
}
