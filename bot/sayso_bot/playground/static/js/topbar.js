// Which model answers, whether the bot is there, the host's own page, and the clock.

import { momentOf } from "./dates.js";
import { byId, setText } from "./dom.js";
import { now, perform } from "./server.js";
import { store, update } from "./store.js";

let told = null;
let telling = Promise.resolve();

/** Again each hour, since the clock can outrun a sign-in, and after a visit to another tab. */
function tellWhoPlays() {
  const { about, me } = store.scene;
  const news = `${me} ${Math.floor(now() / 3600)}`;
  if (!about.companion || news === told) return;
  told = news;
  const address = `${about.companion.tell}?${new URLSearchParams({ user: me })}`;
  telling = telling.then(() => fetch(address, { method: "POST" })).catch(() => (told = null));
}

export function setUpTopbar() {
  addEventListener("focus", () => {
    told = null;
    if (store.scene) tellWhoPlays();
  });
  for (const button of byId("clock").querySelectorAll("button")) {
    button.addEventListener("click", () =>
      perform({ do: "advance", seconds: Number(button.dataset.seconds) }),
    );
  }
  byId("menu").addEventListener("click", () => update({ menuOpen: !store.menuOpen }));
}

export function renderTopbar() {
  const { about, bot } = store.scene;
  const botStatus = bot.connected ? "Bot connected" : "Bot not connected";
  setText(byId("status"), store.online ? botStatus : "Reconnecting…");
  byId("status").classList.toggle("good", store.online && bot.connected);
  setText(byId("model"), about.model);
  byId("model").hidden = !about.model;
  setText(byId("time"), momentOf(now()));
  byId("clock").hidden = !about.has_clock;
  byId("companion").hidden = !about.companion;
  if (about.companion) {
    setText(byId("companion"), `${about.companion.label} ↗`);
    byId("companion").href = about.companion.path;
  }
  tellWhoPlays();
}
