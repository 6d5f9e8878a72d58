// The live pieces of a text: mentions, links and dates.

import { fillDate } from "./dates.js";
import { h } from "./dom.js";
import { address, go, nameOf, placeOf, store } from "./store.js";

const mention = (text, isMe) => h(isMe ? "span.mention.me" : "span.mention", {}, text);

export const user = (id) => mention(`@${nameOf(id)}`, id === store.scene.me);
export const broadcast = (range) => mention(`@${range}`, true);

export function group(id) {
  const found = store.scene.groups[id];
  return mention(`@${found?.handle ?? id}`, found?.members?.includes(store.scene.me));
}

export function channel(id) {
  const found = store.scene.channels.find((c) => c.id === id);
  return found
    ? placeLink("a.mention", { channel: id }, `#${found.name}`)
    : mention("#private-channel");
}

export function date(seconds, template, fallback) {
  if (!template || Number.isNaN(new Date(seconds * 1000).getTime())) return fallback;
  const element = h("time", { "data-seconds": seconds, "data-template": template });
  element.textContent = fillDate(template, seconds);
  return element;
}

/** "Tomorrow" becomes "today" when the clock moves, though the message has not changed. */
export function refreshDates() {
  for (const element of document.querySelectorAll("time[data-template]")) {
    const text = fillDate(element.dataset.template, Number(element.dataset.seconds));
    if (element.textContent !== text) element.textContent = text;
  }
}

/** A link within the page that also works in a new tab. */
export function placeLink(selector, place, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(place);
  };
  return h(selector, { href: address({ user: store.user, ...place }), onclick }, children);
}

/** Only web and mail addresses become links. Any other stays text. */
export function link(target, label) {
  const url = URL.canParse(target) ? new URL(target) : null;
  if (!["http:", "https:", "mailto:"].includes(url?.protocol)) return h("span", {}, label);
  const isOurs = [location.origin, store.scene.origin].includes(url.origin);
  if (isOurs && placeOf(url).target) return placeLink("a", placeOf(url), label);
  return h("a", { href: url.href, title: url.href, target: "_blank", rel: "noreferrer" }, label);
}
