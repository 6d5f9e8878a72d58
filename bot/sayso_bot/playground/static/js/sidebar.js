// Channels, the app, and the choice of whom to act as.

import { avatar } from "./avatar.js";
import { byId, h, reconcile } from "./dom.js";
import { placeLink } from "./inline.js";
import { actAs } from "./server.js";
import { nameOf, store, unreadIn, update } from "./store.js";

export function renderSidebar(current) {
  const { channels, users, me } = store.scene;
  const entries = (isApp) =>
    channels.filter((c) => c.is_im === isApp).map((c) => entry(c, c === current));
  reconcile(byId("channels"), entries(false));
  reconcile(byId("apps"), entries(true));

  const people = Object.values(users).filter((user) => !user.is_bot && !user.deleted);
  reconcile(
    byId("roles"),
    people.map((user) => ({ key: user.id, data: user, draw: () => role(user) })),
  );
  for (const radio of byId("roles").querySelectorAll("input"))
    radio.checked = radio.value === store.user;

  byId("menu").textContent = `☰  ${nameOf(me)}`;
  byId("menu").setAttribute("aria-label", `Menu, acting as ${nameOf(me)}`);
  byId("menu").setAttribute("aria-expanded", String(store.menuOpen));
  byId("sidebar").classList.toggle("open", store.menuOpen);
}

function entry(channel, isCurrent) {
  const { me, bot } = store.scene;
  const unread = unreadIn(channel);
  const pings = unread.filter((message) => channel.is_im || message.pings.includes(me)).length;
  const draw = () => {
    const sign = h("span.sign", { "aria-hidden": "true" }, channel.is_private ? h("i.lock") : "#");
    const link = placeLink(
      unread.length ? "a.entry.unread" : "a.entry",
      { channel: channel.is_im ? "dm" : channel.id },
      channel.is_im ? [avatar(bot.id), nameOf(bot.id)] : [sign, channel.name],
      pings > 0 && h("span.badge", { "aria-label": `${pings} for you` }, String(pings)),
    );
    if (isCurrent) link.setAttribute("aria-current", "page");
    return link;
  };
  return { key: channel.id, data: [me, channel.name, isCurrent, unread.length, pings], draw };
}

function role(user) {
  const onchange = () => {
    actAs(user.id);
    update({ menuOpen: false });
  };
  const naming = { "aria-label": user.real_name, "aria-description": user.description };
  return h(
    "label.role",
    {},
    avatar(user.id),
    h("span", {}, h("b", {}, user.real_name), h("small", {}, user.description)),
    h("input", { type: "radio", name: "role", value: user.id, onchange, ...naming }),
  );
}
