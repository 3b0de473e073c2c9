// A user's walk through the console. ConsoleBrowserTest prepares the cluster, and checks it afterwards.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const { CONSOLE, TABLE, HTML_NAME, RUNNING_JOB, UNKNOWN_JOB, FRONTENDS, CHROMIUM } = process.env;
const [DESK, PHONE] = [{ width: 1280, height: 640 }, { width: 390, height: 700 }];
const browser = await chromium.launch({
  executablePath: CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const page = await browser.newPage({ viewport: DESK });
page.setDefaultTimeout(60_000);
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || problems.push(`fetched ${request.url()}`));

const sees = (text) => page.getByText(text).first().waitFor();
const row = (name) => page.getByRole("row", { name });
const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).first().click();
const dialog = page.getByRole("dialog");
const filter = page.getByRole("searchbox");

async function shoot(name) {
  await page.screenshot({ path: `target/console/${name}.png`, fullPage: true });
  await page.setViewportSize(PHONE);
  await page.screenshot({ path: `target/console/${name}-phone.png`, fullPage: true });
  const tooWide = await page.evaluate(() => [...document.querySelectorAll("html, .card")].some((box) => box.scrollWidth > box.clientWidth));
  assert(!tooWide, `${name} does not fit a phone`);
  await page.setViewportSize(DESK);
}

async function logIn(user, password) {
  await page.getByLabel("User").fill(user);
  await page.getByLabel("Password").fill(password);
  await press("Log in");
}

async function mendATable() {
  await row(/events.*fragmented/).waitFor();
  assert.equal(await page.title(), "Tables - Squire");
  await shoot("tables");
  await press("Optimize", row(/events/));
  await press("Optimize", dialog);
  await sees("Committed as version");
  await follow("lance.default.events");
  await page.getByRole("heading", { name: "events ok" }).waitFor();
  await sees("CREATE INDEX ON lance.default.events");
}

async function browse() {
  await follow("Tables");
  await follow(TABLE);
  await page.getByRole("img", { name: "Fragments over time" }).waitFor();
  await sees(/on 20\d\d-\d\d-\d\d .* UTC, target 0.900/);
  assert.equal(await page.title(), `${TABLE} - Squire`);
  await shoot("table");

  await page.evaluate(() => scrollTo(0, 300));
  await page.waitForFunction(() => history.state?.scroll === 300);
  await page.reload();
  await page.waitForFunction(() => scrollY === 300);

  await follow(HTML_NAME);
  await page.getByRole("img", { name: "Recall over time" }).waitFor();
  assert.equal(await page.locator("#page h1").textContent(), `${HTML_NAME} fresh`);
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("index");

  await follow("Indexes");
  await row(/by_x.*behind.*BUILD INDEX catches up.*1,000\s+50/).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("indexes");
  await filter.fill("' or 1=1 -- %");
  await sees("Nothing matches");
  await filter.fill("BY_X");
  await follow("by_x");
  await sees("50 unindexed");
  await page.goBack();
  await row(/by_x/).waitFor();
  assert.equal(await filter.inputValue(), "BY_X");
  assert.equal(await page.getByRole("row").count(), 2);
}

async function listJobs() {
  await follow("Jobs");
  const running = row(/running.*so far/);
  const before = await running.textContent();
  await running.getByRole("link", { name: RUNNING_JOB, exact: true }).focus();
  await page.waitForFunction((text) => document.querySelector("tbody tr").textContent !== text, before);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), RUNNING_JOB);
  await shoot("jobs");
  await follow("Failed");
  await page.waitForFunction(() => document.querySelectorAll("tbody tr").length === 1);
  await row(/unknown/).waitFor();
  await page.goto(`${CONSOLE}#jobs?page=1`);
  await sees("Page 2");
  await follow("Newer");
}

async function steerJobs() {
  await follow(RUNNING_JOB);
  await press("Cancel job");
  await press("Go back", dialog);
  await page.reload();
  await page.getByRole("heading", { name: `Job ${RUNNING_JOB} running` }).waitFor();
  await press("Cancel job");
  await press("Cancel job", dialog);
  await page.getByRole("heading", { name: `Job ${RUNNING_JOB} cancelled` }).waitFor();

  await follow("Jobs");
  await follow(UNKNOWN_JOB);
  await sees("the name is fenced");
  await press("Force release job");
  await page.keyboard.press("Enter");
  assert(await dialog.isVisible(), "a release needs a reason");
  await page.keyboard.type('I "looked" <b>myself</b>');
  await shoot("release");
  await page.keyboard.press("Enter");
  await sees("Released by force");
  await sees("<b>myself</b>");
  await shoot("job");
}

async function onlyWatch() {
  await logIn("reader", "");
  await row(/events.*fragmented/).waitFor();
  assert.equal(await page.locator("#page button").count(), 0);
  await page.goto(`${CONSOLE}#job?job=${RUNNING_JOB}`);
  await sees("so far");
  assert.equal(await page.locator("#page button").count(), 0);
  await follow("Tables");
  await filter.fill(TABLE);
  await press("Log out");
}

async function seeNothing() {
  await logIn("stranger", "sesame");
  await sees("You have no grants");
  assert.equal(await filter.inputValue(), "");
  await page.goto(`${CONSOLE}#job?job=${UNKNOWN_JOB}`);
  await sees(`There is no job ${UNKNOWN_JOB}`);
  for (const [tab, text] of [["Indexes", "You have no grants"], ["Jobs", "You have no grants"], ["Nodes", "Access denied"]]) {
    await follow(tab);
    await page.getByRole("heading", { name: tab, exact: true }).waitFor();
    await sees(text);
    assert.equal(await page.getByRole("row").count(), 0);
    assert(!(await page.locator("main").textContent()).includes(TABLE));
  }
  await press("Log out");
}

/** The leader hangs. Its own console says that its figures are old, and another's shows who took over. */
async function loseTheLeader() {
  const leading = async () => (await row(/alive.*LEADER/).locator("[data-label='SQL port']").textContent()).trim();
  const open = async ({ console: address }) => {
    await page.goto(`${address}#nodes`);
    await logIn("root", "");
    await row(/alive.*ago/).first().waitFor();
  };
  const frontends = JSON.parse(FRONTENDS);
  await open(frontends[0]);
  const port = await leading();
  await press("Log out");
  await page.getByLabel("User").waitFor();
  const leader = frontends.find((frontend) => frontend.port === port);
  await open(leader);
  process.kill(leader.pid, "SIGSTOP");
  try {
    await sees(/These figures are .* old/);
    await shoot("stale");
    await open(frontends.find((frontend) => frontend !== leader));
    await row(/down.*FOLLOWER/).waitFor();
    assert.notEqual(await leading(), port);
    await shoot("nodes");
  } finally {
    process.kill(leader.pid, "SIGCONT");
  }
}

try {
  await page.goto(CONSOLE);
  // While the running job is held, no other could end.
  if (process.argv[2] === "held") {
    await logIn("root", "wrong");
    await sees("Access denied");
    await onlyWatch();
    await logIn("root", "");
    await browse();
    await listJobs();
    await steerJobs();
    await press("Log out");
    await seeNothing();
  } else {
    await logIn("root", "");
    await mendATable();
    await press("Log out");
    await page.getByLabel("User").waitFor();
    await loseTheLeader();
  }
  assert.deepEqual(problems, []);
} catch (error) {
  await page.screenshot({ path: "target/console/failure.png", fullPage: true });
  throw error;
} finally {
  await browser.close();
}
