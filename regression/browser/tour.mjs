// A user's walk through the console. ConsoleBrowserTest prepares the cluster, and checks it afterwards.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const { CONSOLE, TABLE, HTML_NAME, RUNNING_JOB, UNKNOWN_JOB, CHROMIUM } = process.env;
const browser = await chromium.launch({
  executablePath: CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
const page = await browser.newPage({ viewport: { width: 1280, height: 640 } });
page.setDefaultTimeout(60_000);
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()));
page.on("request", (request) => request.url().startsWith(CONSOLE) || problems.push(`fetched ${request.url()}`));

const sees = (text) => page.getByText(text).first().waitFor();
const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
const follow = (name) => page.getByRole("link", { name, exact: true }).click();
const shoot = (name) => page.screenshot({ path: `target/console/${name}.png`, fullPage: true });
const dialog = page.getByRole("dialog");

async function logIn(user, password) {
  await page.getByLabel("User").fill(user);
  await page.getByLabel("Password").fill(password);
  await press("Log in");
}

async function browse() {
  await follow(HTML_NAME);
  await page.getByRole("img", { name: "Lag over time" }).waitFor();
  await page.getByRole("img", { name: "Recall over time" }).waitFor();
  assert.equal(await page.locator("#page h1").textContent(), `${HTML_NAME} fresh`);
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("index");

  await follow("Indexes");
  await page.getByRole("row", { name: /by_x.*behind.*1,000\s+50/ }).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("indexes");
  await page.getByRole("searchbox").fill("' or 1=1 -- %");
  await sees("No indexes that you may see");
  await page.getByRole("searchbox").fill("");

  await follow("Nodes");
  await page.getByRole("row", { name: /alive.*LEADER/ }).waitFor();
  await shoot("nodes");
}

async function steerJobs() {
  await follow("Jobs");
  await page.getByRole("row", { name: /RUNNING/ }).getByRole("progressbar").waitFor();
  await shoot("jobs");
  await follow(RUNNING_JOB);
  await press("Cancel job");
  await press("Go back", dialog);
  await page.reload();
  await page.getByRole("heading", { name: `Job ${RUNNING_JOB} RUNNING` }).waitFor();
  await press("Cancel job");
  await press("Cancel job", dialog);
  await sees("Proven not committed");

  await follow("Jobs");
  await follow(UNKNOWN_JOB);
  await sees("the name is fenced");
  await press("Force release job");
  await press("Force release job", dialog);
  assert(await dialog.isVisible(), "a release needs a reason");
  await dialog.getByRole("textbox").fill('I "looked" <b>myself</b>');
  await shoot("release");
  await press("Force release job", dialog);
  await sees("Released by force");
  await sees("<b>myself</b>");
  await shoot("job");
}

async function seeNothing() {
  await sees(`There is no job ${UNKNOWN_JOB}`);
  for (const [tab, text] of [["Indexes", "No indexes that you may see"], ["Jobs", "No jobs that you may see"], ["Nodes", "Access denied"]]) {
    await follow(tab);
    await sees(text);
    assert.equal(await page.getByRole("row").count(), 0);
    assert(!(await page.locator("main").textContent()).includes(TABLE));
  }
  await shoot("stranger");
}

try {
  await page.goto(CONSOLE);
  await logIn("root", "wrong");
  await sees("Access denied");
  await shoot("login");
  await logIn("root", "");
  await browse();
  await steerJobs();
  await press("Log out");
  await logIn("stranger", "sesame");
  await seeNothing();
  assert.deepEqual(problems, []);
} catch (error) {
  await shoot("failure");
  throw error;
} finally {
  await browser.close();
}
