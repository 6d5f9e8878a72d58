// The "Try this" panel.

import { compose } from "./composer.js";
import { byId, h, reconcile } from "./dom.js";
import { actAs, toast } from "./server.js";
import { currentChannel, go, nameOf, narrow, store, update } from "./store.js";

// The tip whose card is still to come, and the newest message from before it.
let awaited = null;

export function setUpGuide() {
  byId("show-guide").addEventListener("click", () => {
    update({ guideOpen: true, thread: null });
    byId("close-guide").focus();
  });
  byId("close-guide").addEventListener("click", closeGuide);
  narrow.addEventListener("change", () => update({ guideOpen: !narrow.matches }));
}

export function closeGuide() {
  update({ guideOpen: false });
  byId("show-guide").focus();
}

export function renderGuide(hasRoom) {
  switchToAnswerer();
  const { tips } = store.scene.about;
  const shown = tips.length > 0 && store.guideOpen && hasRoom;
  byId("guide").hidden = !shown;
  byId("show-guide").hidden = shown || !tips.length;
  reconcile(
    byId("tips"),
    tips.map((tip, key) => ({ key, data: tip, draw: () => drawTip(tip) })),
  );
}

function drawTip(tip) {
  const parts = [
    h("b", {}, tip.title),
    h("span", {}, tip.text),
    tip.command && h("code", {}, tip.command),
    tip.user && h("small", {}, `as ${nameOf(tip.user)}`, tip.answerer && ", then as an approver"),
  ];
  const canPress = tip.command || tip.user;
  return h(
    "li",
    {},
    canPress ? h("button.tip", { onclick: () => follow(tip) }, parts) : h("div.tip", {}, parts),
  );
}

function switchToAnswerer() {
  if (!awaited || store.scene.me !== awaited.tip.user) return;
  const hasButtons = ({ blocks }) => blocks.some(({ type }) => type === "actions");
  const card = currentChannel().messages.find(
    (message) => message.ts > awaited.after && !message.ephemeral && hasButtons(message),
  );
  if (!card) return;
  const { user, answerer } = awaited.tip;
  const named = card.pings.filter((who) => who !== user && who in store.scene.users);
  const next = named.length && !named.includes(answerer) ? named[0] : answerer;
  awaited = null;
  if (card.thread_ts) update({ thread: card.thread_ts });
  actAs(next);
  toast(`You are now the ${nameOf(next)}, who can answer.`);
}

function follow(tip) {
  const seen = store.scene.channels.flatMap(({ messages }) => messages.map(({ ts }) => ts));
  awaited = tip.answerer ? { tip, after: seen.sort().at(-1) ?? "" } : null;
  if (tip.user) actAs(tip.user);
  update({ guideOpen: !narrow.matches });
  if (tip.opens_home) go({ channel: "home" });
  if (!tip.command) return;
  const channel = currentChannel();
  // A command needs a composer, and a place that both the bot and the next person can see.
  if (channel.is_private || !channel.members.includes(store.scene.bot.id)) go({ channel: null });
  compose(tip.command);
}
