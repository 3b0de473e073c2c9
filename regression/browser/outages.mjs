// What the console shows while a part of the cluster is down.
import assert from "node:assert/strict";
import { follow, heading, logIn, logOut, page, row, sees, shoot } from "./visitor.mjs";

const { BACKEND_PID, FRONTENDS } = process.env;
const notice = page.locator("#notice");
const DATED = /These figures are from 20\d\d-\d\d-\d\d \d\d:\d\d:\d\d UTC/;
const statuses = () => page.locator("#page .badge").allTextContents();

/** The backend hangs, is killed, and is started again. At no moment may the page show other figures than the last true ones. */
export async function loseTheBackend() {
  await follow("Indexes");
  await row(/by_x/).waitFor();
  const indexes = await statuses();
  await follow("Tables");
  await row(/events/).waitFor();
  const [tables, place] = [await statuses(), await row(/events/).boundingBox()];

  process.kill(Number(BACKEND_PID), "SIGSTOP");
  try {
    await sees("No backend answers", notice);
    await sees(DATED, notice);
    assert.deepEqual(await statuses(), tables);
    assert.deepEqual(await row(/events/).boundingBox(), place);
    assert.equal(await page.locator("#page.stale").count(), 1);
    assert.equal(await page.locator(".warning, #page button:enabled").count(), 0);
    await shoot("outage");
    await follow("Indexes");
    await heading("Indexes");
    await sees(DATED, notice);
    assert.deepEqual(await statuses(), indexes);
    await page.evaluate(() => {
      const look = () => [...document.querySelectorAll("#page .badge")].map((badge) => badge.textContent).join();
      window.shown = new Set([look()]);
      new MutationObserver(() => window.shown.add(look())).observe(document.body, { subtree: true, childList: true, characterData: true });
    });
  } finally {
    process.kill(Number(BACKEND_PID), "SIGKILL");
  }
  await notice.waitFor({ state: "hidden" });
  assert.deepEqual(await page.evaluate(() => [...window.shown]), [indexes.join()]);
  assert.equal(await page.locator("#page.stale").count(), 0);
}

export async function goOffline() {
  await follow("Jobs");
  await heading("Jobs");
  await page.context().setOffline(true);
  await sees("The frontend does not answer", notice);
  await page.context().setOffline(false);
  await notice.waitFor({ state: "hidden" });
}

/** The leader hangs. Its own console says that its figures are old, and another's shows who took over. */
export async function loseTheLeader() {
  const leading = async () => (await row(/alive.*LEADER/).locator("[data-label='SQL port']").textContent()).trim();
  const open = async ({ console: address }) => {
    await page.goto(`${address}#nodes`);
    await logIn("root", "");
    await row(/alive.*ago/).first().waitFor();
  };
  const frontends = JSON.parse(FRONTENDS);
  await open(frontends[0]);
  const port = await leading();
  await logOut();
  const leader = frontends.find((frontend) => frontend.port === port);
  await open(leader);
  process.kill(leader.pid, "SIGSTOP");
  try {
    await sees(DATED, notice);
    await shoot("stale");
    await open(frontends.find((frontend) => frontend !== leader));
    await row(/down.*FOLLOWER/).waitFor();
    assert.notEqual(await leading(), port);
    await shoot("nodes");
  } finally {
    process.kill(leader.pid, "SIGCONT");
  }
}
