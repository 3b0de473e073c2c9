import { call } from "./api.js";
import { el } from "./view.js";

const QUESTIONS = {
  optimize: ["Optimize", "This merges small fragments and brings every index up to date. Readers and writers go on."],
  vacuum: ["Vacuum", "This deletes the versions beyond the retention, and the files that only they use. It cannot be undone."],
  build: ["Build", "This indexes the rows that the index lacks, or builds it anew if it is lost or broken."],
  cancel: ["Cancel job", "The build stops, and nothing is committed."],
  release: ["Force release job", "This frees the name while the outcome is unknown. The job's commit may have landed, or may still land."],
};

/** A button for a route, if the row says that the user may change its table. */
export const action = (row, route, request, subject) =>
  row.mayAlter && el("button", { "data-action": JSON.stringify([route, request, subject]) }, QUESTIONS[route][0]);

/** Resolves to the reason that was typed, or to null unless the user confirms. */
function confirmed(route, subject) {
  const [label, text] = QUESTIONS[route];
  const reason = route === "release" && el("input", { required: "", autofocus: "" });
  const form = el(
    "form",
    { method: "dialog" },
    el("h2", {}, `${label} ${subject}?`),
    el("p", {}, text),
    reason && el("label", {}, "Reason, for the audit log", reason),
    // Enter in a field presses the first button.
    el("button", { value: "yes", class: "danger" }, label),
    el("button", { value: "no", formnovalidate: "", ...(reason ? {} : { autofocus: "" }) }, "Go back"),
  );
  const dialog = document.body.appendChild(el("dialog", {}, form));
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? (reason.value ?? "") : null);
    }),
  );
}

/** Does what a button says, and goes to the job that this starts. */
export async function perform(button) {
  const [route, request, subject] = JSON.parse(button.dataset.action);
  const comment = await confirmed(route, subject);
  if (comment === null) return;
  const [started] = (await call(route, { ...request, comment })).rows;
  if (started) location.hash = `#job?job=${started.JobId}`;
}
