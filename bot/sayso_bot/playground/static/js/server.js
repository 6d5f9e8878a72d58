// The two ways to the server: scenes come down a socket, and what a person does goes up by POST.

import { byId } from "./dom.js";
import { store, update } from "./store.js";

const RETRY_MS = 700;
const TOAST_MS = 6000;

let socket = null;
let retry = null;
let toastTimer = null;
let sceneTime = 0;

export function connect() {
  clearTimeout(retry);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  const query = new URLSearchParams({ user: store.user });
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/playground/live?${query}`);
  socket.onmessage = ({ data }) => {
    const scene = JSON.parse(data);
    sceneTime = performance.now();
    update({ scene, user: scene.me, online: true });
  };
  socket.onclose = () => {
    update({ online: false });
    retry = setTimeout(connect, RETRY_MS);
  };
}

export function actAs(user) {
  if (user === store.user) return;
  store.user = user;
  connect();
}

/** The playground's time in seconds, which may be days ahead of the browser's. */
export const now = () => store.scene.now + (performance.now() - sceneTime) / 1000;

/** Do something as the current person. Resolves to whether it worked, and says why if not. */
export async function perform(deed, complain = toast) {
  const { ok, error } = await fetch("/playground/do", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ user: store.user, ...deed }),
  })
    .then((response) => response.json())
    .catch(() => ({ ok: false, error: "the playground is not answering" }));
  if (!ok) complain(`That did not work: ${error}.`);
  return ok;
}

export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), TOAST_MS);
}
