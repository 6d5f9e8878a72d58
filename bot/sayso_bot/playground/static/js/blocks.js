// Draws Block Kit. A surface is the `ts` of a message or the id of a view.

import { confirmed } from "./confirm.js";
import { h, newId } from "./dom.js";
import { link } from "./inline.js";
import { entriesOf, input, valueOf } from "./inputs.js";
import { textObject } from "./mrkdwn.js";
import { richText } from "./richtext.js";
import { perform } from "./server.js";

const text = (object) => h("div.text", {}, textObject(object));

function section(block, control) {
  const fields = block.fields && h("div.fields", {}, block.fields.map(text));
  const body = h("div.section-body", {}, block.text && text(block.text), fields);
  return h("div.section", {}, body, block.accessory && control(block.accessory));
}

function field(block) {
  const [id, labelId, noteId] = [newId(), newId(), newId()];
  const control = input(block.element);
  control.id = id;
  control.setAttribute("aria-labelledby", labelId);
  control.setAttribute("aria-describedby", noteId);
  return h(
    "div.field",
    { "data-block": block.block_id },
    h(
      "div",
      {},
      h("label", { id: labelId, for: id }, block.label.text),
      block.optional && h("small", {}, " (optional)"),
    ),
    control,
    h(
      "div",
      { id: noteId },
      h("p.error", { role: "alert" }),
      block.hint && h("small", {}, block.hint.text),
    ),
  );
}

const BLOCKS = {
  section,
  header: (block) => h("h3", {}, block.text.text),
  context: (block) => h("div.context", {}, block.elements.map(text)),
  actions: (block, control) =>
    h("div.actions", { "data-block": block.block_id }, block.elements.map(control)),
  divider: () => h("hr"),
  input: field,
  rich_text: richText,
};

function overflow(element, act) {
  const id = newId();
  const opener = h(
    "button.button",
    { type: "button", "aria-label": "More actions", popovertarget: id },
    "⋯",
  );
  const item = ({ text }) => {
    const choose = () => {
      menu.hidePopover();
      act(opener, text.text);
    };
    return h("button", { type: "button", onclick: choose }, text.text);
  };
  const menu = h("div.menu", { id, popover: "auto" }, element.options.map(item));
  return h("div", {}, opener, menu);
}

function control(element, send) {
  const act = async (node, entry) => {
    if (!(await confirmed(element.confirm))) return;
    if (element.url) link(element.url, "").click();
    node.setAttribute("aria-busy", "true");
    await send({ action_id: element.action_id, entry });
    node.removeAttribute("aria-busy");
  };
  if (element.type === "button") {
    const attributes = {
      type: "button",
      class: element.style,
      "aria-label": element.accessibility_label,
    };
    const button = h(
      "button.button",
      { ...attributes, onclick: () => act(button) },
      element.text.text,
    );
    return button;
  }
  if (element.type === "overflow") return overflow(element, act);
  const picker = input(element);
  picker.addEventListener("change", () => act(picker, valueOf(picker)));
  return picker;
}

export function drawBlocks(blocks, surface, complain) {
  const draw = (block) => {
    const send = (action) =>
      perform(
        { do: "act", surface, block_id: block.block_id, entries: entriesOf(root), ...action },
        complain,
      );
    const drawControl = (element) => {
      const node = control(element, send);
      node.dataset.identity = `${block.block_id} ${element.action_id}`;
      return node;
    };
    return BLOCKS[block.type](block, drawControl);
  };
  const root = h("div.blocks", {}, blocks.map(draw));
  return root;
}
