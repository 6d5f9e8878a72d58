// The boxes to type in: Enter sends, the arrows walk through history, and a slash brings hints.

import { byId, h } from "./dom.js";
import { perform } from "./server.js";
import { currentChannel, store } from "./store.js";

const SUBCOMMANDS = [
  ["run", "NAME [key=value …]", "Start a run"],
  ["list", "", "See what can be run"],
  ["status", "[RUN]", "See how runs are going"],
  ["pending", "", "See what waits for an answer"],
  ["trace", "RUN", "See every step of a run"],
  ["away", "@someone until DATE", "Let someone answer for you"],
  ["back", "", "End your absence"],
  ["cancel", "RUN", "Stop a run"],
  ["retry", "RUN", "Take a failed run up again"],
  ["help", "", "See how to use the command"],
];
const HISTORY_KEPT = 50;

const sent = JSON.parse(sessionStorage.getItem("sent") ?? "[]");
const main = byId("composer");
const box = main.querySelector("textarea");

export function setUpComposers() {
  setUp(main, byId("messages"), () => null);
  setUp(byId("thread-composer"), byId("replies"), () => store.thread);
  box.addEventListener("input", showHints);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || byId("hints").hidden) return;
    event.stopPropagation();
    byId("hints").hidden = true;
  });
}

export function compose(text) {
  write(box, text);
  box.focus();
}

export function renderComposer(channel) {
  const place = channel.is_im ? "the app" : `#${channel.name}`;
  box.placeholder = `Message ${place}, or type ${store.scene.bot.command}`;
}

function write(textarea, text) {
  textarea.value = text;
  textarea.dispatchEvent(new Event("input"));
}

function setUp(form, list, thread) {
  const textarea = form.querySelector("textarea");
  let stepsBack = 0;
  textarea.addEventListener("keydown", (event) => {
    if (event.isComposing || event.shiftKey) return;
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const recalled = stepsBack ? sent.at(-stepsBack) : "";
    if (event.key === "Enter") {
      event.preventDefault();
      form.requestSubmit();
    } else if (step && [recalled, ""].includes(textarea.value)) {
      event.preventDefault();
      stepsBack = Math.min(Math.max((textarea.value ? stepsBack : 0) + step, 0), sent.length);
      write(textarea, stepsBack ? sent.at(-stepsBack) : "");
    }
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = textarea.value.trim();
    if (!text || !store.scene) return;
    remember(text);
    write(textarea, "");
    list.scrollTop = list.scrollHeight;
    const ok = await perform({
      do: "send",
      channel: currentChannel().id,
      thread_ts: thread(),
      text,
    });
    if (!ok && !textarea.value) write(textarea, text);
  });
}

function remember(text) {
  if (sent.at(-1) !== text) sent.push(text);
  sessionStorage.setItem("sent", JSON.stringify(sent.slice(-HISTORY_KEPT)));
}

function showHints() {
  const typed = box.value.toLowerCase();
  const hints = SUBCOMMANDS.map(([name, ...rest]) => [
    `${store.scene?.bot.command} ${name}`,
    ...rest,
  ])
    .filter(([command]) => typed && `${command} `.startsWith(typed))
    .map(([command, usage, meaning]) =>
      h(
        "button",
        { type: "button", onclick: () => compose(`${command} `) },
        h("span", {}, h("b", {}, command), ` ${usage}`),
        h("small", {}, meaning),
      ),
    );
  byId("hints").replaceChildren(...hints);
  byId("hints").hidden = !hints.length;
}
