// The "Try this" panel.

import { compose } from "./composer.js";
import { byId, h, reconcile } from "./dom.js";
import { actAs } from "./server.js";
import { currentChannel, go, nameOf, narrow, store, update } from "./store.js";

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
    tip.user && h("small", {}, `as ${nameOf(tip.user)}`),
  ];
  const canPress = tip.command || tip.user;
  return h(
    "li",
    {},
    canPress ? h("button.tip", { onclick: () => follow(tip) }, parts) : h("div.tip", {}, parts),
  );
}

function follow(tip) {
  if (tip.user) actAs(tip.user);
  update({ guideOpen: !narrow.matches });
  if (!tip.command) return;
  const channel = currentChannel();
  // A command needs a composer, and a place that both the bot and the next person can see.
  if (channel.is_private || !channel.members.includes(store.scene.bot.id)) go({ channel: null });
  compose(tip.command);
}
