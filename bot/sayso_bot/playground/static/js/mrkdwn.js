// Draws Slack's mrkdwn. The server has already turned bare names and URLs into <…> forms.

import { h } from "./dom.js";
import * as inline from "./inline.js";

const FORM = /<([^<>|\s][^<>|]*)(?:\|([^<>]*))?>/g;
const CODE = /`([^`\n]+)`/g;
const EMPHASIS = /(?<![\p{L}\p{N}])([*_~])(?!\s|\1)(.*?\S)\1(?![\p{L}\p{N}])/gu;
const QUOTE = /((?:^(?:>|&gt;).*\n?)+)/m;
const TAGS = { "*": "strong", _: "em", "~": "s" };

const unescape = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export const textObject = ({ type, text }) => (type === "mrkdwn" ? mrkdwn(text) : text);

export function mrkdwn(text) {
  const parts = text.split(/\n?```\n?([^]+?)\n?```\n?/);
  return parts.map((part, i) => (i % 2 ? h("pre", {}, forms(part)) : quotes(part)));
}

function quotes(text) {
  const unquoted = (part) => part.replace(/^(>|&gt;) ?/gm, "");
  return text
    .split(QUOTE)
    .map((part, i) => (i % 2 ? h("blockquote", {}, emphasis(unquoted(part))) : emphasis(part)));
}

function emphasis(text) {
  // Marks inside a link or code mean nothing, so we search a copy in which those are blanked out.
  const blank = (found) => "\0".repeat(found.length);
  const matches = text.replace(FORM, blank).replace(CODE, blank).matchAll(EMPHASIS);
  const inner = (match) => text.slice(match.index + 1, match.index + match[0].length - 1);
  return weave(text, matches, (match) => h(TAGS[match[1]], {}, emphasis(inner(match))), code);
}

const code = (text) =>
  weave(text, text.matchAll(CODE), (match) => h("code", {}, forms(match[1])), forms);

export const forms = (text) => weave(text, text.matchAll(FORM), form, unescape);

function form([whole, target, label = ""]) {
  const name = target.slice(1);
  if (target[0] === "@") return inline.user(name);
  if (target[0] === "#") return inline.channel(name);
  if (target[0] === "!") return special(name.split("^"), unescape(label || whole));
  if (!/^[a-z][\w+.-]*:/i.test(target)) return unescape(whole);
  return inline.link(unescape(target), unescape(label || target));
}

function special([name, argument, template], fallback) {
  if (["here", "channel", "everyone"].includes(name)) return inline.broadcast(name);
  if (name === "subteam") return inline.group(argument);
  return name === "date" ? inline.date(Number(argument), template, fallback) : fallback;
}

/** Draw each match with `inside`, and the text between matches with `outside`. */
function weave(text, matches, inside, outside) {
  const nodes = [];
  let end = 0;
  for (const match of matches) {
    nodes.push(outside(text.slice(end, match.index)), inside(match));
    end = match.index + match[0].length;
  }
  return [...nodes, outside(text.slice(end))];
}
