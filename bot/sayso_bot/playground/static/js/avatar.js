import { h } from "./dom.js";
import { nameOf, store } from "./store.js";

const COLOURS = ["#2f6fd0", "#b4531a", "#7a4bc2", "#b83267", "#20788c", "#66701c", "#5b6472"];

export function avatar(user) {
  if (user === store.scene.bot.id)
    return h("img.avatar", { src: "/playground/static/icon.svg", alt: "" });
  const element = h("span.avatar", { "aria-hidden": "true", "data-initial": nameOf(user)[0] });
  element.style.background = COLOURS.at(
    Object.keys(store.scene.users).indexOf(user) % COLOURS.length,
  );
  return element;
}
