// Shows the top of the person's stack of modals. The server owns the stack and checks the inputs.

import { drawBlocks } from "./blocks.js";
import { byId, h, setText } from "./dom.js";
import { entriesOf } from "./inputs.js";
import { perform } from "./server.js";
import { store } from "./store.js";

const dialog = byId("modal");
// By view id, so that what was typed is still there when a view pushed on top of it closes.
let forms = new Map();

dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  close();
});

async function close() {
  if (!(await perform({ do: "close" }))) dialog.close();
}

export function renderModal() {
  const { modals } = store.scene;
  forms = new Map(modals.map((view) => [view.id, formFor(view)]));
  const view = modals.at(-1);
  if (!view) {
    dialog.close();
    dialog.replaceChildren();
    return;
  }
  const form = forms.get(view.id);
  if (!form.isConnected || !dialog.open) {
    dialog.replaceChildren(form);
    if (!dialog.open) dialog.showModal();
    const wanted = form.querySelector("[autofocus]");
    focus(wanted ?? form.querySelector(".control") ?? form.querySelector(".dismiss"));
    if (!wanted) form.querySelector(".scroller").scrollTop = 0;
  }
  showErrors(form, view.errors);
}

const focus = (control) => (control?.querySelector("input") ?? control)?.focus();

function formFor(view) {
  const old = forms.get(view.id);
  if (old?.dataset.hash === view.hash) return old;
  const form = drawForm(view);
  if (old) keepTyping(old, form);
  return form;
}

// As in Slack, an update keeps the text of an input whose block and action ids stay the same.
function keepTyping(old, form) {
  const typed = (root) => [...root.querySelectorAll(".field > :is(input, textarea)")];
  const key = (control) => `${control.parentNode.dataset.block} ${control.dataset.action}`;
  for (const control of typed(form)) {
    control.value = (typed(old).find((before) => key(before) === key(control)) ?? control).value;
  }
}

function drawForm(view) {
  const problem = h("p.error", { role: "alert" });
  const complain = (text) => setText(problem, text);
  const submit = view.submit && h("button.button.primary", {}, view.submit.text);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!submit || submit.hasAttribute("aria-busy")) return;
    complain("");
    submit.setAttribute("aria-busy", "true");
    await perform({ do: "submit", entries: entriesOf(event.target) }, complain);
    submit.removeAttribute("aria-busy");
  };
  return h(
    "form",
    { onsubmit, novalidate: true, "data-hash": view.hash },
    h(
      "header",
      {},
      h("img.avatar", { src: "/playground/static/icon.svg", alt: "" }),
      h("h2", { id: "modal-title" }, view.title.text),
      h("button.dismiss", { type: "button", "aria-label": "Dismiss", onclick: close }, "×"),
    ),
    h("div.scroller", {}, drawBlocks(view.blocks, view.id, complain)),
    h(
      "footer",
      {},
      problem,
      h(
        "button.button",
        { type: "button", onclick: close },
        view.close?.text ?? (submit ? "Cancel" : "Close"),
      ),
      submit,
    ),
  );
}

function showErrors(form, errors) {
  if (form.dataset.errors === JSON.stringify(errors)) return;
  form.dataset.errors = JSON.stringify(errors);
  for (const field of form.querySelectorAll(".field")) {
    const error = Object.hasOwn(errors, field.dataset.block) ? errors[field.dataset.block] : "";
    setText(field.querySelector(".error"), error);
    field.querySelector(".control").setAttribute("aria-invalid", String(Boolean(error)));
  }
  focus(form.querySelector("[aria-invalid=true]"));
}
