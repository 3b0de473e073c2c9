// Every text enters the page as a text node, never as markup.
const fill = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
};

export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const TONES = {
  good: ["fresh", "COMMITTED", "alive"],
  wait: ["behind", "PENDING", "RUNNING", "draining"],
};

export const tone = (word) => Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "bad";

export const badge = (word) => el("span", { class: `badge ${tone(word)}` }, word);

export const link = (page, parameters, text) => el("a", { href: `#${page}?${new URLSearchParams(parameters)}` }, text);

export const card = (title, ...children) => el("section", { class: "card" }, title && el("h2", {}, title), ...children);

export const nothing = (text) => el("p", { class: "faint" }, text);

export const warnings = (answer) => answer.warnings.map((row) => el("p", { class: "warning" }, row.Message));

/** Each column is [heading, cell of a row, class]. */
export function table(rows, columns, whenEmpty) {
  if (rows.length === 0) return nothing(whenEmpty);
  const line = (tag, content) => el("tr", {}, columns.map((column) => el(tag, { class: column[2] ?? "" }, content(column))));
  return el(
    "table",
    {},
    el("thead", {}, line("th", ([heading]) => heading)),
    el("tbody", {}, rows.map((row) => line("td", ([, cell]) => cell(row)))),
  );
}

/** Leaves out what is empty. */
export const facts = (pairs) =>
  el("dl", {}, pairs.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));

export const count = (text) => (text == null ? "" : Number(text).toLocaleString("en"));

function scaled(text, units) {
  if (text == null) return "";
  const [size, unit] = units.findLast(([least]) => Number(text) >= least) ?? units[0];
  return `${Number((text / size).toFixed(1))} ${unit}`;
}

export const seconds = (text) => scaled(text, [[1, "s"], [60, "min"], [3600, "h"], [86400, "d"]]);

export const bytes = (text) => scaled(text, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"], [1e12, "TB"]]);

/** Resolves to the reason that was typed, or to null unless the user confirms. */
export function confirmed({ title, text, action, needsReason }) {
  const reason = el("input", { required: "" });
  const form = el(
    "form",
    { method: "dialog" },
    el("h2", {}, title),
    el("p", {}, text),
    needsReason && el("label", {}, "Reason, for the audit log", reason),
    el("button", { value: "no", formnovalidate: "" }, "Go back"),
    el("button", { value: "yes", class: "danger" }, action),
  );
  const dialog = document.body.appendChild(el("dialog", {}, form));
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? reason.value : null);
    }),
  );
}
