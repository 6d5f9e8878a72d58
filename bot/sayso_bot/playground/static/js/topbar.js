// Which model answers, whether the bot is there, and the clock.

import { momentOf } from "./dates.js";
import { byId, setText } from "./dom.js";
import { now, perform } from "./server.js";
import { store, update } from "./store.js";

export function setUpTopbar() {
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
}
