// Root mends tables, deletes versions, and sets policies and rules.
import assert from "node:assert/strict";
import { button, dialog, filter, follow, heading, lists, page, press, row, sees, shoot, visit } from "./visitor.mjs";

const { LONG_NAME } = process.env;
const fact = (name, within = page) => within.locator(`dt:text-is("${name}") + dd`);
const open = (table) => visit(`table?catalog=lance&database=default&table=${table}`);

export async function findTheWorstTable() {
  await lists("Table", ["truncated", "events", "secrets", LONG_NAME, "order"]);
  assert.equal(await page.title(), "Tables - Squire");
  await page.getByRole("link", { name: "1 failing" }).waitFor();
  assert.equal(await row(/truncated.*failing.*Cannot read table/).getByRole("button").count(), 0);
  await shoot("tables");
  await follow("Rows");
  await lists("Table", ["secrets", "events", "order", LONG_NAME, "truncated"]);
  await filter.fill("behind");
  await lists("Table", ["secrets", LONG_NAME]);
  await open("truncated");
  await heading("truncated failing");
  await visit("table");
  await heading("Tables");
}

export async function mendATable() {
  await press("Optimize", row(LONG_NAME));
  await shoot("optimize");
  await page.goBack();
  await dialog.waitFor({ state: "detached" });
  await follow("Tables");
  await press("Optimize", row(/events/));
  await press("Optimize", dialog);
  await sees("Committed as version");
  await follow("lance.default.events");
  await heading("events ok");
  await sees(/in 1 fragment$/);
}

export async function forgetTheIndexOfADeletedTable() {
  await follow("Indexes");
  const orphan = row(/orphan.*lost.*Its table is gone/);
  await orphan.waitFor();
  assert.deepEqual(await orphan.getByRole("button").allTextContents(), ["Forget"]);
  await press("Forget", orphan);
  await press("Forget", dialog);
  await orphan.waitFor({ state: "detached" });
}

/** Of six versions, the first has a tag and the last is the latest. */
export async function vacuumAfterAPreview() {
  await open("order");
  await press("Vacuum");
  await sees("There is nothing to delete", dialog);
  assert.equal(await fact("Retention", dialog).textContent(), "7 d");
  assert(await button("Vacuum", dialog).isDisabled());
  await dialog.getByLabel("Keep versions for").fill("0h");
  await sees("has to be forced", dialog);
  await dialog.getByLabel("Force a retention").check();
  await sees("4 (from version 2 to 5)", dialog);
  const freed = await fact("Space freed", dialog).textContent();
  await shoot("vacuum");
  await press("Vacuum", dialog);
  await page.getByRole("heading", { name: /Job \d+ done/ }).waitFor();
  const work = await fact("Work").first().textContent();
  assert.match(work, /old_versions=4\b/);
  assert.equal(freed, `${Number((work.match(/bytes_removed=(\d+)/)[1] / 1000).toFixed(1))} kB`);
}

export async function indexAColumn() {
  await open("order");
  await lists("Column", ["id", "x", "y", "body", "v"]);
  await press("Create index", row(/^body/));
  await dialog.getByLabel("Type", { exact: false }).first().selectOption("ANN");
  await press("Create index", dialog);
  await dialog.getByRole("alert").getByText(/body/).waitFor();
  await dialog.getByLabel("Type", { exact: false }).first().selectOption("");
  await press("Create index", dialog);
  await page.getByRole("heading", { name: /Job \d+ done/ }).waitFor();
}

export async function setPoliciesAndARule() {
  await open(LONG_NAME);
  await press("Set policy");
  await dialog.getByLabel("Index new rows within").fill("1h");
  await sees("starts no deletion", dialog);
  await press("Save policy", dialog);
  const lagging = row(/x_idx.*behind.*It will catch up by itself.*max 1 h/);
  await lagging.waitFor();
  assert.equal(await button("Build").or(button("Optimize")).count(), 0);

  await follow("Policies");
  await press("New policy");
  await dialog.getByLabel("Delete old versions after").fill("0s");
  await sees("add FORCE", dialog);
  await dialog.getByLabel("Force a retention").check();
  await sees("These figures leave out 1 table", dialog);
  assert(parseInt(await fact("Versions to go", dialog).textContent()) > 20);
  await shoot("policy");
  await dialog.getByLabel("Delete old versions after").fill("7d");
  await dialog.getByLabel("Index new rows within").fill("2h");
  await sees("7 d", dialog);
  assert.equal(await fact("Versions to go", dialog).textContent(), "0");
  await press("Save policy", dialog);
  await row(/catalog lance yes 2h 7d/).waitFor();

  await press("New index rule");
  await dialog.getByLabel("For every table of").selectOption("database lance.default");
  await dialog.getByLabel("Column", { exact: true }).fill("body");
  await press("Save rule", dialog);
  await row(/database lance.default body_idx/).waitFor();
  await shoot("policies");
  await press("Drop rule");
  await press("Drop rule", dialog);
  await sees("There is no rule");
}
