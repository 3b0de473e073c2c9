import { perform } from "./actions.js";
import { logIn, logOut, rights, user } from "./api.js";
import { closeDialogs } from "./dialog.js";
import { moment, seconds, sentences } from "./format.js";
import { index, indexes } from "./indexes.js";
import { job, jobs } from "./jobs.js";
import { nodes } from "./nodes.js";
import { patch } from "./patch.js";
import { policies } from "./policies.js";
import { queries } from "./queries.js";
import { search } from "./search.js";
import { oneTable } from "./table.js";
import { tables } from "./tables.js";
import { el, href, nothing } from "./view.js";

const TABLE = ["catalog", "database", "table"];
// A page is drawn again after at least its pause in ms, or never. Without the parameters that it needs, its tab is shown instead.
const PAGES = new Map([
  ["tables", { content: tables, tab: "tables", pause: 3000, filtered: true }],
  ["table", { content: oneTable, tab: "tables", pause: 3000, needs: TABLE }],
  ["search", { content: search, tab: "tables", needs: TABLE }],
  ["indexes", { content: indexes, tab: "indexes", pause: 3000, filtered: true }],
  ["index", { content: index, tab: "indexes", pause: 2000, needs: [...TABLE, "index"] }],
  ["policies", { content: policies, tab: "policies", pause: 3000 }],
  ["queries", { content: queries, tab: "queries", pause: 3000, filtered: true }],
  ["jobs", { content: jobs, tab: "jobs", pause: 1000, filtered: true }],
  ["job", { content: job, tab: "jobs", pause: 1000, needs: ["job"] }],
  ["nodes", { content: nodes, tab: "nodes", pause: 2000 }],
]);
const STALE_MS = 6000;
const RETRY_MS = 2000;
const LONGEST_PAUSE_MS = 15_000;
const MOST_REMEMBERED = 20;
// After these, what the page showed is not for this user, or does not exist.
const FINAL_STATUSES = [401, 403, 404];

const [page, notice, problem, age, login, refusal, filter, account] = ["page", "notice", "problem", "age", "login", "refusal", "filter", "account"].map(
  (id) => document.getElementById(id),
);
const nav = document.querySelector("nav");
// The last figures of the pages that were visited, by address, to show while they cannot be read.
const remembered = new Map();
let turn = 0;
let timer;
let scrolling;
// When the figures on the page were asked for; null while there are none.
let askedAt = null;

function address() {
  const [, name, query] = location.hash.match(/^#?(\w*)\??(.*)/);
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const { needs = [], tab } = PAGES.get(name) ?? { tab: "tables" };
  return PAGES.has(name) && needs.every((needed) => parameters[needed]) ? [name, parameters] : [tab, {}];
}

/** The notice lies over the page, so that no row moves when it comes or goes. */
function showNotice() {
  const waited = Date.now() - askedAt;
  const isStale = askedAt !== null && (problem.textContent !== "" || (waited >= STALE_MS && "pause" in PAGES.get(address()[0])));
  age.textContent = isStale ? `These figures are from ${moment(askedAt)}, ${seconds(Math.round(waited / 1000))} ago.` : "";
  notice.hidden = !isStale && !problem.textContent;
  page.classList.toggle("stale", isStale);
  page.querySelectorAll("[data-action]").forEach((button) => (button.disabled = problem.textContent !== ""));
}

function show(parts, time, failure = "") {
  const isFirst = askedAt === null;
  patch(page, parts);
  document.title = `${page.querySelector("h1")?.firstChild.textContent.trim() ?? "Console"} - Squire`;
  if (isFirst) scrollTo(0, history.state?.scroll ?? 0);
  askedAt = time;
  problem.textContent = failure;
  showNotice();
}

function remember(parts, time) {
  remembered.delete(location.hash);
  remembered.set(location.hash, [parts.map((part) => part.cloneNode(true)), time]);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
}

function showFailure(error) {
  if (FINAL_STATUSES.includes(error.status)) {
    remembered.delete(location.hash);
    return show([el("h1", {}, "Not available"), nothing(error.message)], null);
  }
  const [parts, time] = askedAt === null ? (remembered.get(location.hash) ?? [[], null]) : [[...page.children], askedAt];
  show(parts.map((part) => part.cloneNode(true)), time, sentences(error.message));
}

function showFrame(name, parameters) {
  const { tab, filtered } = PAGES.get(name);
  login.hidden = user() !== null;
  nav.hidden = account.hidden = !login.hidden;
  filter.hidden = nav.hidden || !filtered;
  filter.value = parameters.filter ?? "";
  document.getElementById("user").textContent = user();
  nav.querySelectorAll("a").forEach((anchor) => anchor.setAttribute("aria-current", anchor.hash === `#${tab}`));
  nav.querySelector("[href='#nodes']").hidden = !rights().admin;
}

async function draw() {
  clearTimeout(timer);
  const mine = ++turn;
  const [name, parameters] = address();
  showFrame(name, parameters);
  if (user() === null) {
    closeDialogs();
    remembered.clear();
    show([], null);
    document.title = "Log in - Squire";
    return;
  }
  let { pause } = PAGES.get(name);
  const started = Date.now();
  try {
    const parts = (await PAGES.get(name).content(parameters)).flat().filter(Boolean);
    if (mine !== turn) return;
    remember(parts, started);
    show(parts, started);
    showFrame(name, parameters);
  } catch (error) {
    if (mine !== turn) return;
    if (user() === null) {
      refusal.textContent = error.message;
      return draw();
    }
    showFailure(error);
    pause = RETRY_MS;
  }
  // A slow page waits longer, so that a large warehouse is not read all the time.
  if (pause) timer = setTimeout(() => document.hidden || draw(), Math.min(LONGEST_PAUSE_MS, Math.max(pause, Date.now() - started)));
}

login.addEventListener("submit", async (event) => {
  event.preventDefault();
  const attempt = logIn(login.elements.user.value, login.elements.password.value);
  login.elements.password.value = refusal.textContent = "";
  await attempt.catch((error) => (refusal.textContent = error.message));
  draw();
});
document.getElementById("logout").addEventListener("click", () => {
  history.replaceState(null, "", "#tables");
  clearTimeout(timer);
  turn++;
  // The tab forgets its token even if the frontend cannot be told.
  logOut().then(draw, draw);
});
page.addEventListener("click", (event) => event.target.matches("[data-action]") && perform(event.target).then(draw));
page.addEventListener("submit", (event) => {
  event.preventDefault();
  const [name, parameters] = address();
  const before = location.hash;
  location.hash = href(name, { ...parameters, ...Object.fromEntries(new FormData(event.target)) });
  if (location.hash === before) draw();
});
filter.addEventListener("input", () => {
  const [name, parameters] = address();
  history.replaceState(null, "", href(name, { ...parameters, filter: filter.value, page: "" }));
  clearTimeout(timer);
  turn++;
  timer = setTimeout(draw, 300);
});
// The browser would restore the position before there is anything to scroll.
history.scrollRestoration = "manual";
window.addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(() => askedAt === null || history.replaceState({ scroll: scrollY }, ""), 100);
});
document.addEventListener("visibilitychange", () => document.hidden || draw());
window.addEventListener("hashchange", () => {
  closeDialogs();
  page.replaceChildren();
  askedAt = null;
  showNotice();
  draw();
});
setInterval(showNotice, 1000);
draw();
