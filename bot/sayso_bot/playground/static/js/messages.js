// The list of messages in a channel or a thread.

import { avatar } from "./avatar.js";
import { drawBlocks } from "./blocks.js";
import { dayOf, momentOf, timeOf } from "./dates.js";
import { byId, h, reconcile } from "./dom.js";
import { forms, mrkdwn } from "./mrkdwn.js";
import { perform } from "./server.js";
import { nameOf, store, update } from "./store.js";

const NEAR_END_PX = 60;

export function renderChannel(channel) {
  const rows = [{ key: channel.id, data: channel.topic, draw: () => introduction(channel) }];
  const threads = Map.groupBy(channel.messages, (message) => message.thread_ts);
  let lastDay = null;
  for (const message of channel.messages.filter((m) => !m.thread_ts || m.broadcast)) {
    const day = dayOf(message.ts);
    if (day !== lastDay) rows.push(divider(day, ".day"));
    lastDay = day;
    rows.push(messageRow(message.thread_ts ? asBroadcast(message) : message, !message.ephemeral));
    const replies = threads.get(message.ts);
    if (replies) rows.push(repliesRow(message, replies));
  }
  fill(byId("messages"), channel.id, rows);
}

// Outside its thread, Slack shows a reply without its buttons.
function asBroadcast(message) {
  const blocks = message.blocks
    .filter((block) => !["actions", "input"].includes(block.type))
    .map((block) => ({ ...block, accessory: undefined }));
  return { ...message, blocks };
}

export function renderThread(channel, root) {
  const replies = channel.messages.filter((message) => message.thread_ts === root.ts);
  const rows = [
    messageRow(root),
    divider(count(replies)),
    ...replies.map((reply) => messageRow(reply)),
  ];
  fill(byId("replies"), root.ts, rows);
}

/** Scroll to the message that a permalink named. */
export function reveal(ts) {
  const article = [...document.querySelectorAll(".message")].findLast((m) => m.dataset.ts === ts);
  article?.scrollIntoView({ block: "center" });
  article?.focus({ preventScroll: true });
  article?.animate({ background: ["#fff3c4", "#fff3c4", "transparent"] }, 3000);
}

// Follows new messages only for someone who is at the end already, or has just arrived.
function fill(list, place, rows) {
  const arrived = list.dataset.place !== place;
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;
  list.dataset.place = place;
  reconcile(list, rows);
  if (arrived || atEnd) list.scrollTop = list.scrollHeight;
}

const count = ({ length }) => `${length} ${length === 1 ? "reply" : "replies"}`;
const divider = (text, kind = "") => ({
  key: text,
  draw: () => h(`div.divider${kind}`, {}, h("span", {}, text)),
});

function introduction(channel) {
  const { command } = store.scene.bot;
  const title = channel.is_im ? "Your messages with the app" : `Welcome to #${channel.name}`;
  return h(
    "div.introduction",
    {},
    h("h2", {}, title),
    h("p", {}, "Type ", h("code", {}, `${command} help`), " below to see what you can do."),
  );
}

function openThread(ts) {
  update({ thread: ts });
  byId("replies").focus();
}

function messageRow(message, canReply = false) {
  return {
    key: message.ts,
    data: [message, store.scene.me],
    draw: () => drawMessage(message, canReply),
  };
}

function drawMessage(message, canReply) {
  const { ts, user, text, blocks } = message;
  const byline = h(
    "div.byline",
    {},
    h("b", {}, nameOf(user)),
    user === store.scene.bot.id && h("span.tag", {}, "APP"),
    h("time", { title: momentOf(ts) }, timeOf(ts)),
    message.edits > 0 && h("span", {}, "(edited)"),
    message.ephemeral && h("span.private", {}, "Only visible to you"),
  );
  const body = blocks.length
    ? drawBlocks(blocks, ts)
    : h("div.text", {}, (message.mrkdwn ? mrkdwn : forms)(text));
  const onclick = () => openThread(message.thread_ts ?? ts);
  const useShortcut = () => perform({ do: "shortcut", ts });
  return h(
    message.ephemeral ? "article.message.ephemeral" : "article.message",
    { "data-ts": ts, tabindex: -1 },
    avatar(user),
    h("div", {}, byline, body, message.files.map(drawFile)),
    h(
      "div.message-tools",
      {},
      !message.ephemeral && h("button.button", { onclick: useShortcut }, store.scene.bot.shortcut),
      canReply && h("button.button", { onclick }, "Open thread"),
    ),
  );
}

function drawFile({ title, name, text }) {
  const summary = h("summary", {}, h("b", {}, title), " ", h("small", {}, name));
  return h("details.file", {}, summary, h("pre", {}, text));
}

function repliesRow(root, replies) {
  const people = [...new Set(replies.map((reply) => reply.user))].slice(0, 4);
  const last = replies.at(-1).ts;
  const draw = () =>
    h(
      "button.replies",
      { onclick: () => openThread(root.ts) },
      people.map(avatar),
      h("b", {}, count(replies)),
      h("span", {}, `Latest ${dayOf(last)} at ${timeOf(last)}`),
    );
  return { key: `replies ${root.ts}`, data: [replies.length, last, dayOf(last)], draw };
}
