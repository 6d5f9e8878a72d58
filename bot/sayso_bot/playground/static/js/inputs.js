// The elements that hold a value, and how to read them back.

import { h, newId } from "./dom.js";
import { fileInput } from "./files.js";
import { textObject } from "./mrkdwn.js";
import { store } from "./store.js";

function textInput(element) {
  const input = h(element.multiline ? "textarea" : "input", {
    placeholder: element.placeholder?.text,
    rows: element.multiline && 4,
    autocomplete: "off",
  });
  input.value = element.initial_value ?? "";
  return input;
}

function numberInput(element) {
  const input = textInput(element);
  input.inputMode = element.is_decimal_allowed ? "decimal" : "numeric";
  return input;
}

function select(element, options, initial) {
  const prompt = h("option", { value: "" }, element.placeholder?.text ?? "Select an item");
  const menu = h("select", { "aria-label": element.placeholder?.text }, prompt, options);
  menu.value = initial ?? "";
  return menu;
}

function staticSelect(element) {
  const items = ({ options }) => options.map((o) => h("option", { value: o.value }, o.text.text));
  const groups = element.option_groups?.map((g) =>
    h("optgroup", { label: g.label.text }, items(g)),
  );
  return select(element, groups ?? items(element), element.initial_option?.value);
}

function usersSelect(element) {
  const users = Object.values(store.scene.users).filter((user) => !user.deleted);
  const options = users.map((user) => h("option", { value: user.id }, user.real_name));
  return select(element, options, element.initial_user);
}

function choices(element, type, initial) {
  const name = newId();
  const choice = ({ value, text, description }) =>
    h(
      "label",
      {},
      h("input", { type, name, value, checked: initial.some((option) => option?.value === value) }),
      h("span", {}, textObject(text), description && h("small", {}, textObject(description))),
    );
  return h(
    "div.choices",
    { role: type === "radio" ? "radiogroup" : "group" },
    element.options.map(choice),
  );
}

const INPUTS = {
  plain_text_input: textInput,
  number_input: numberInput,
  file_input: fileInput,
  static_select: staticSelect,
  users_select: usersSelect,
  datepicker: (element) => h("input", { type: "date", value: element.initial_date }),
  radio_buttons: (element) => choices(element, "radio", [element.initial_option]),
  checkboxes: (element) => choices(element, "checkbox", element.initial_options ?? []),
};

export function input(element) {
  const control = INPUTS[element.type](element);
  control.classList.add("control");
  control.dataset.action = element.action_id;
  control.autofocus = Boolean(element.focus_on_load);
  return control;
}

export function valueOf(control) {
  if (control.matches(".files")) return control.fileIds;
  if (!control.matches(".choices")) return control.value;
  const checked = [...control.querySelectorAll(":checked")].map((box) => box.value);
  return control.matches("[role=group]") ? checked : (checked[0] ?? null);
}

/** What the controls under `root` hold, by block id. Slack sends those outside input blocks too. */
export function entriesOf(root) {
  const controls = [...root.querySelectorAll("[data-block] .control")];
  return Object.fromEntries(
    controls.map((control) => [control.closest("[data-block]").dataset.block, valueOf(control)]),
  );
}
