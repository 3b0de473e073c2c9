// A user's walk through the console. ConsoleBrowserTest prepares the cluster, and checks it afterwards.
import assert from "node:assert/strict";
import * as manage from "./manage.mjs";
import { goOffline, loseTheBackend, loseTheLeader } from "./outages.mjs";
import { findASlowQuery, trySearches } from "./query.mjs";
import { browser, dialog, filter, follow, heading, lists, logIn, logOut, page, press, problems, row, sees, shoot, visit } from "./visitor.mjs";

const { CONSOLE, TABLE, HTML_NAME, RUNNING_JOB, UNKNOWN_JOB } = process.env;

async function browse() {
  await follow("Tables");
  await follow(TABLE);
  await page.getByRole("img", { name: "Fragments over time" }).waitFor();
  await sees(/on 20\d\d-\d\d-\d\d, target 0.900/);
  assert.equal(await page.title(), `${TABLE} - Squire`);
  await shoot("table");

  await page.evaluate(() => scrollTo(0, 300));
  await page.waitForFunction(() => history.state?.scroll === 300);
  await page.reload();
  await page.waitForFunction(() => scrollY === 300);

  await follow(HTML_NAME);
  await page.getByRole("img", { name: "Recall@10 over time" }).waitFor();
  assert.equal(await page.locator("#page h1").textContent(), `${HTML_NAME} fresh`);
  assert.equal(await page.locator("main img").count(), 0);
  await shoot("index");

  await follow("Indexes");
  await row(/by_x.*behind.*Searches scan the rows.*1,000\s+50/).waitFor();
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
  await follow("All");
  for (const [text, job] of [["running", RUNNING_JOB], ["Unknown", UNKNOWN_JOB], ["Create index by_id", RUNNING_JOB], [UNKNOWN_JOB, UNKNOWN_JOB]]) {
    await filter.fill(text);
    await lists("Job", [job]);
  }
  await visit(`table?catalog=lance&database=default&table=${TABLE}`);
  await follow("All jobs of this table");
  await heading(`Jobs of lance.default.${TABLE}`);
  assert.deepEqual(new Set(await page.locator("td[data-label='Task'] a").allTextContents()), new Set([`lance.default.${TABLE}`]));
  await visit("jobs?page=1");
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

/** A user with SELECT alone is offered nothing that would be refused, and is told of no statement. */
async function onlyWatch() {
  await logIn("reader", "");
  await row(/events.*fragmented/).waitFor();
  assert.deepEqual(await page.locator("nav a:visible").allTextContents(), ["Tables", "Indexes", "Policies", "Queries", "Jobs"]);
  const ofTable = `catalog=lance&database=default&table=${TABLE}`;
  for (const [address, text] of [
    ["indexes", "by_x"],
    [`index?${ofTable}&index=by_x`, "50 unindexed"],
    ["policies", "No policy is set"],
    ["queries?show=recent", "No statement has run"],
    [`job?job=${RUNNING_JOB}`, "so far"],
    ["tables", "fragmented"],
    [`table?${ofTable}`, "Try a search"],
  ]) {
    await visit(address);
    await sees(text);
    assert.equal(await page.locator("#page button").count(), 0, address);
    assert.doesNotMatch(await page.locator("#page").innerText(), /\b(ALTER|BUILD|CREATE|DROP|GRANT|OPTIMIZE|VACUUM) [A-Z`]/, address);
  }
  await shoot("reader");
  await follow("Tables");
  await filter.fill(TABLE);
  await logOut();
}

async function seeNothing() {
  await logIn("stranger", "sesame");
  await sees("You have no grants");
  assert.equal(await filter.inputValue(), "");
  await visit(`job?job=${UNKNOWN_JOB}`);
  await sees(`There is no job ${UNKNOWN_JOB}`);
  for (const [tab, text] of [["Indexes", "You have no grants"], ["Jobs", "You have no grants"], ["Policies", "You have no grants"]]) {
    await follow(tab);
    await heading(tab);
    await sees(text);
    assert.equal(await page.getByRole("row").count(), 0);
    assert(!(await page.locator("main").textContent()).includes(TABLE));
  }
  await visit("nodes");
  await sees("Access denied");
  await logOut();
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
    await logOut();
    await seeNothing();
  } else {
    await logIn("root", "");
    await manage.findTheWorstTable();
    await manage.mendATable();
    await manage.forgetTheIndexOfADeletedTable();
    await manage.vacuumAfterAPreview();
    await manage.indexAColumn();
    await trySearches();
    await findASlowQuery();
    await loseTheBackend();
    await goOffline();
    await manage.setPoliciesAndARule();
    await logOut();
    await loseTheLeader();
  }
  assert.deepEqual(problems, []);
} catch (error) {
  await page.screenshot({ path: "target/console/failure.png", fullPage: true });
  throw error;
} finally {
  await browser.close();
}
