// Trying searches, and finding slow statements.
import assert from "node:assert/strict";
import { filter, follow, lists, page, press, row, sees, shoot, visit } from "./visitor.mjs";

const { HTML_TEXT } = process.env;

export async function trySearches() {
  await visit("table?catalog=lance&database=default&table=order");
  await follow("Try a search", row(/^body/));
  await page.getByLabel("Query").fill("garden résumé '\\");
  await press("Search");
  await lists("id", ["7"]);
  const found = page.locator("td[data-label='body']");
  assert.equal(await found.textContent(), HTML_TEXT);
  assert.deepEqual(await found.locator("*").evaluateAll((nodes) => nodes.map((node) => [node.localName, node.textContent])), [
    ["mark", "garden"],
    ["mark", "re\u0301sume\u0301"],
  ]);
  await shoot("search");

  await page.getByLabel("Column").selectOption("v");
  await page.getByLabel("Query").fill("[0.1, 0.7]");
  await page.getByLabel("Condition").fill("colour = 3");
  await press("Search");
  await page.getByRole("alert").getByText(/colour/).waitFor();
  await page.getByLabel("Condition").fill("id = 3");
  await press("Search");
  await lists("id", ["3"]);
}

export async function findASlowQuery() {
  await follow("Queries");
  await row(/JOIN events b.*a\.x != \?.*slow.*root/).waitFor();
  await shoot("queries");
  await follow("Load by user and table");
  await filter.fill("events");
  await lists("Table", ["lance.default.events"]);
  await follow("Recent");
  await sees("JOIN events");
}
