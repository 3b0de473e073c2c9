import { perform } from "./actions.js";
import { logIn, logOut, user } from "./api.js";
import { index, indexes } from "./indexes.js";
import { job, jobs } from "./jobs.js";
import { nodes } from "./nodes.js";
import { patch } from "./patch.js";
import { oneTable, tables } from "./tables.js";
import { seconds } from "./view.js";

// Each page has its drawing, its tab, and the least pause between two drawings in ms.
const PAGES = new Map([
  ["tables", [tables, "#tables", 3000]],
  ["table", [oneTable, "#tables", 3000]],
  ["indexes", [indexes, "#indexes", 3000]],
  ["index", [index, "#indexes", 2000]],
  ["jobs", [jobs, "#jobs", 1000]],
  ["job", [job, "#jobs", 1000]],
  ["nodes", [nodes, "#nodes", 2000]],
]);
const FILTERED = [tables, indexes, jobs];
const STALE_MS = 6000;
const LONGEST_PAUSE_MS = 15_000;

const [page, problem, stale, login, filter, nav] = ["#page", "#problem", "#stale", "#login", "#filter", "nav"].map((selector) =>
  document.querySelector(selector),
);
let turn = 0;
let timer;
let scrolling;
// When the figures on the page were asked for; null while there are none.
let askedAt = null;
// The failure of something that the user did stays up, though the page is drawn again.
let refusal = "";

function report(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

function showAge() {
  const age = askedAt === null ? 0 : Date.now() - askedAt;
  stale.hidden = age < STALE_MS;
  stale.textContent = stale.hidden ? "" : `These figures are ${seconds(Math.round(age / 1000))} old.`;
  page.classList.toggle("stale", !stale.hidden);
}

function address() {
  const [, name, query] = location.hash.match(/^#?(\w*)\??(.*)/);
  return [PAGES.has(name) ? name : "tables", new URLSearchParams(query)];
}

function clear() {
  page.replaceChildren();
  askedAt = null;
  showAge();
}

async function draw() {
  clearTimeout(timer);
  const mine = ++turn;
  const [name, parameters] = address();
  const [content, tab, pause] = PAGES.get(name);
  login.hidden = user() !== null;
  nav.hidden = !login.hidden;
  filter.hidden = nav.hidden || !FILTERED.includes(content);
  filter.value = parameters.get("filter") ?? "";
  if (nav.hidden) {
    document.title = "Log in - Squire";
    return clear();
  }
  document.querySelector("#user").textContent = user();
  nav.querySelectorAll("a").forEach((anchor) => anchor.setAttribute("aria-current", anchor.hash === tab));

  const started = Date.now();
  try {
    const parts = await content(Object.fromEntries(parameters));
    if (mine !== turn) return;
    const isFirst = askedAt === null;
    patch(page, parts.flat().filter(Boolean));
    document.title = `${page.querySelector("h1").firstChild.textContent.trim()} - Squire`;
    if (isFirst) scrollTo(0, history.state?.scroll ?? 0);
    askedAt = started;
    showAge();
    report(refusal);
  } catch (error) {
    if (mine !== turn) return;
    report(error.message);
    if (user() === null) return draw();
  }
  // A slow page waits longer, so that a large warehouse is not read all the time.
  timer = setTimeout(() => document.hidden || draw(), Math.min(LONGEST_PAUSE_MS, Math.max(pause, Date.now() - started)));
}

async function act(request) {
  refusal = await request.then(() => "", (error) => error.message);
  report(refusal);
  draw();
}

login.addEventListener("submit", (event) => {
  event.preventDefault();
  act(logIn(login.elements.user.value, login.elements.password.value));
  login.elements.password.value = "";
});
document.querySelector("#logout").addEventListener("click", () => {
  history.replaceState(null, "", "#tables");
  act(logOut());
});
page.addEventListener("click", (event) => event.target.matches("[data-action]") && act(perform(event.target)));
filter.addEventListener("input", () => {
  const [name, parameters] = address();
  parameters.set("filter", filter.value);
  parameters.delete("page");
  history.replaceState(null, "", `#${name}?${parameters}`);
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
  refusal = "";
  clear();
  draw();
});
setInterval(showAge, 1000);
draw();
