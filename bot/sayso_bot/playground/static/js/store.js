// What the server last showed us, and where this tab is looking. The address holds the latter.

export const narrow = matchMedia("(max-width: 1099px)");

export const store = {
  scene: null,
  online: false,
  guideOpen: !narrow.matches,
  menuOpen: false,
  user: new URLSearchParams(location.search).get("user") ?? "",
  ...placeOf(new URL(location.href)),
};

const listeners = [];
export const onChange = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(store, changes);
  listeners.forEach((listener) => listener());
}

export function go(place) {
  update({ thread: null, target: null, menuOpen: false, ...place });
}

/** Read a permalink or one of our own addresses. `channel` may also be "home" or "dm". */
export function placeOf(url) {
  const query = url.searchParams;
  const [, channel, seconds, micros] =
    url.pathname.match(/^\/archives\/(\w+)\/p(\d+)(\d{6})$/) ?? [];
  return {
    channel: channel ?? query.get("channel"),
    thread: query.get("thread_ts"),
    target: channel ? `${seconds}.${micros}` : null,
  };
}

export function address({ user, channel, thread }) {
  const parts = Object.entries({ user, channel, thread_ts: thread }).filter(([, value]) => value);
  return `/?${new URLSearchParams(parts)}`;
}

export function currentChannel() {
  const { channels } = store.scene;
  const inApp = ["home", "dm"].includes(store.channel);
  return channels.find((c) => (inApp ? c.is_im : c.id === store.channel)) ?? channels[0];
}

export const nameOf = (user) => store.scene.users[user]?.real_name ?? user;

const readKey = (channel) => `read:${store.scene.me}:${channel.id}`;

export function markRead(channel) {
  sessionStorage.setItem(readKey(channel), channel.messages.at(-1)?.ts ?? "");
}

export function unreadIn(channel) {
  const read = sessionStorage.getItem(readKey(channel)) ?? "";
  return channel.messages.filter((m) => m.ts > read && m.user !== store.scene.me);
}
