// Draws a rich_text block, in which text is literal and everything live has a type of its own.

import { h } from "./dom.js";
import * as inline from "./inline.js";

const SPANS = {
  text: (span) => span.text,
  link: (span) => inline.link(span.url, span.text || span.url),
  user: (span) => inline.user(span.user_id),
  usergroup: (span) => inline.group(span.usergroup_id),
  channel: (span) => inline.channel(span.channel_id),
  broadcast: (span) => inline.broadcast(span.range),
  date: (span) => inline.date(span.timestamp, span.format, span.fallback),
};
const STYLES = { bold: "strong", italic: "em", strike: "s", code: "code" };

function styled(span) {
  const styles = Object.keys(STYLES).filter((style) => span.style?.[style]);
  return styles.reduce((node, style) => h(STYLES[style], {}, node), SPANS[span.type](span));
}

function list({ style, elements, offset = 0, indent = 0 }) {
  const items = elements.map((section) => h("li", {}, section.elements.map(styled)));
  const element = style === "ordered" ? h("ol", { start: offset + 1 }, items) : h("ul", {}, items);
  element.style.marginLeft = `${indent * 24}px`;
  return element;
}

const PARTS = {
  rich_text_section: (part) => h("div", {}, part.elements.map(styled)),
  rich_text_quote: (part) => h("blockquote", {}, part.elements.map(styled)),
  rich_text_preformatted: (part) => h("pre", {}, part.elements.map(styled)),
  rich_text_list: list,
};

export const richText = (block) =>
  h(
    "div.text",
    {},
    block.elements.map((part) => PARTS[part.type](part)),
  );
