import { logIn, logOut, user } from "./api.js";
import { index, indexes } from "./indexes.js";
import { job, jobs } from "./jobs.js";
import { nodes } from "./nodes.js";

// Each page has its drawing, its tab, and the least pause between two drawings in ms.
const PAGES = new Map([
  ["indexes", [indexes, "#indexes", 3000]],
  ["index", [index, "#indexes", 2000]],
  ["jobs", [jobs, "#jobs", 1000]],
  ["job", [job, "#jobs", 1000]],
  ["nodes", [nodes, "#nodes", 3000]],
]);

const [page, problem, login, filter, nav] = ["#page", "#problem", "#login", "#filter", "nav"].map((selector) =>
  document.querySelector(selector),
);
let turn = 0;
let timer;
// The failure of something that the user did stays up, though the page is drawn again.
let refusal = "";

function report(message) {
  problem.textContent = message;
  problem.hidden = !message;
}

async function draw() {
  clearTimeout(timer);
  const mine = ++turn;
  const [, name, query] = location.hash.match(/^#?(\w*)\??(.*)/);
  const [content, tab, pause] = PAGES.get(name) ?? PAGES.get("indexes");
  login.hidden = user() !== null;
  nav.hidden = !login.hidden;
  filter.hidden = nav.hidden || content !== indexes;
  if (nav.hidden) return page.replaceChildren();
  document.querySelector("#user").textContent = user();
  nav.querySelectorAll("a").forEach((anchor) => anchor.setAttribute("aria-current", anchor.hash === tab));

  const started = performance.now();
  try {
    const parts = await content({ ...Object.fromEntries(new URLSearchParams(query)), filter: filter.value }, act);
    if (mine !== turn) return;
    const next = page.cloneNode();
    next.append(...parts.filter(Boolean));
    // Replacing an unchanged page would lose the selection and the focus.
    if (!next.isEqualNode(page)) page.replaceChildren(...next.childNodes);
    report(refusal);
  } catch (error) {
    if (mine !== turn) return;
    report(error.message);
    if (user() === null) return draw();
  }
  // A slow page waits longer, so that a large warehouse is not read all the time.
  timer = setTimeout(() => document.hidden || draw(), Math.max(pause, 5 * (performance.now() - started)));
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
document.querySelector("#logout").addEventListener("click", () => act(logOut()));
filter.addEventListener("input", () => {
  clearTimeout(timer);
  turn++;
  timer = setTimeout(draw, 300);
});
document.addEventListener("visibilitychange", () => document.hidden || draw());
window.addEventListener("hashchange", () => {
  refusal = "";
  page.replaceChildren();
  draw();
});
draw();
