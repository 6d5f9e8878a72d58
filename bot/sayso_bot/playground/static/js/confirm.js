import { h } from "./dom.js";
import { textObject } from "./mrkdwn.js";

/** Show an element's confirm dialog, if it has one. Resolves to whether to go ahead. */
export function confirmed(confirm) {
  if (!confirm) return Promise.resolve(true);
  const style = confirm.style ?? "primary";
  const form = h(
    "form",
    { method: "dialog" },
    h("header", {}, h("h2", {}, confirm.title.text)),
    h("div.scroller.text", {}, textObject(confirm.text)),
    h(
      "footer",
      {},
      h("button.button", {}, confirm.deny.text),
      h(`button.button.${style}`, { value: "yes" }, confirm.confirm.text),
    ),
  );
  const dialog = h("dialog", { role: "alertdialog", "aria-label": confirm.title.text }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
