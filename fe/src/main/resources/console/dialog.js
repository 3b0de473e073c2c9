import { el, nothing } from "./view.js";

const TYPING_MS = 300;

/**
 * Shows a form, and stays open with the reason if the server refuses it.
 *
 * `preview`, if given, takes the form's values and resolves to { content, request }. Nothing can be confirmed until the preview
 * of the present values is in view, or if it has no request. `submit` takes that request, or else the values.
 * Resolves to the result of `submit`, or to null if the user leaves.
 */
export function ask({ title, label, content, preview, submit, dangerous }) {
  const outlook = el("div", { class: "preview", role: "status" });
  const refusal = el("p", { class: "bad", role: "alert" });
  const confirm = el("button", { class: dangerous ? "danger" : "primary" }, label);
  const leave = el("button", { type: "button" }, "Go back");
  const form = el("form", {}, el("h2", {}, title), content, outlook, el("footer", {}, refusal, confirm, leave));
  const dialog = document.body.appendChild(el("dialog", { "aria-label": title }, form));
  const values = () => Object.fromEntries(new FormData(form));
  let [turn, timer, request, result] = [0, 0, null, null];

  function refuse(error) {
    refusal.textContent = error.message;
    refusal.scrollIntoView({ block: "nearest" });
  }

  async function look(mine) {
    const found = await preview(values()).catch((error) => ({ error }));
    if (mine !== turn) return;
    outlook.replaceChildren(found.error ? "" : el("div", {}, found.content));
    if (found.error) refuse(found.error);
    request = found.request;
    confirm.disabled = !request;
  }

  function changed() {
    refusal.textContent = "";
    if (!preview) return;
    confirm.disabled = true;
    outlook.replaceChildren(nothing("Finding out what would be deleted…"));
    clearTimeout(timer);
    timer = setTimeout(look, turn === 0 ? 0 : TYPING_MS, ++turn);
  }

  form.addEventListener("input", changed);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const mine = turn;
    confirm.disabled = true;
    try {
      result = await submit(preview ? request : values());
      dialog.close();
    } catch (error) {
      refuse(error);
      if (mine === turn) confirm.disabled = false;
    }
  });
  leave.addEventListener("click", () => dialog.close());
  dialog.showModal();
  // Enter must not confirm a deletion that the user has yet to read.
  (form.querySelector("input[required], select") ?? leave).focus();
  changed();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      clearTimeout(timer);
      dialog.remove();
      resolve(result);
    }),
  );
}

export const closeDialogs = () => document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
