// The server sends a scene after every change, and `render` makes the page match it.

import { drawBlocks } from "./blocks.js";
import { renderComposer, setUpComposers } from "./composer.js";
import { byId, h, reconcile, setText } from "./dom.js";
import { closeGuide, renderGuide, setUpGuide } from "./guide.js";
import { placeLink, refreshDates } from "./inline.js";
import { renderChannel, renderThread, reveal } from "./messages.js";
import { renderModal } from "./modal.js";
import { connect, perform } from "./server.js";
import { renderSidebar } from "./sidebar.js";
import {
  address,
  currentChannel,
  markRead,
  nameOf,
  narrow,
  onChange,
  store,
  update,
} from "./store.js";
import { renderTopbar, setUpTopbar } from "./topbar.js";

const TICK_MS = 10_000;
const TABS = { home: "Home", dm: "Messages" };

let homeOpenedBy = null;

function render() {
  if (!store.scene) return;
  const channel = currentChannel();
  const atHome = store.channel === "home";
  const root = channel.messages.find((message) => message.ts === store.thread);
  // Panes first: their widths decide where the end of each list is.
  byId("thread").hidden = !root;
  renderGuide(!root);
  byId("home").hidden = !atHome;
  byId("messages").hidden = byId("composer").hidden = atHome;

  renderHeading(channel, atHome);
  if (atHome) renderHome();
  else renderChannel(channel);
  if (root) renderThread(channel, root);
  if (!atHome) markRead(channel);
  announceHome(atHome);
  renderComposer(channel);
  renderSidebar(channel);
  renderTopbar();
  renderModal();
  refreshDates();
  followAddress();
}

function renderHeading(channel, atHome) {
  const title = channel.is_im ? nameOf(store.scene.bot.id) : `#${channel.name}`;
  setText(byId("title"), title);
  setText(byId("topic"), channel.topic);
  document.title = `${nameOf(store.scene.me)} · ${title} · sayso playground`;
  byId("tabs").hidden = !channel.is_im;
  const tab = ([place, label]) => {
    const isCurrent = (place === "home") === atHome;
    const draw = () => {
      const link = placeLink("a", { channel: place }, label);
      if (isCurrent) link.setAttribute("aria-current", "page");
      return link;
    };
    return { key: place, data: [isCurrent, store.user], draw };
  };
  reconcile(byId("tabs"), Object.entries(TABS).map(tab));
}

function renderHome() {
  const { home } = store.scene;
  const draw = () =>
    home ? drawBlocks(home.blocks, home.id) : h("p.topic", {}, "The app has put nothing here yet.");
  reconcile(byId("home"), [{ key: "home", data: home?.hash, draw }]);
}

// The bot hears once of each visit, and again if it was away in between.
function announceHome(atHome) {
  const visitor = atHome && store.online && store.scene.bot.connected ? store.user : null;
  if (visitor && visitor !== homeOpenedBy) perform({ do: "open_home" });
  homeOpenedBy = visitor;
}

function followAddress() {
  if (store.target) reveal(store.target);
  store.target = null;
  if (location.pathname + location.search !== address(store))
    history.replaceState(null, "", address(store));
}

function closeThread() {
  const ts = store.thread;
  update({ thread: null });
  byId("messages")
    .querySelector(`[data-ts="${CSS.escape(ts)}"]`)
    ?.focus({ preventScroll: true });
}

function escape() {
  if (store.menuOpen) {
    update({ menuOpen: false });
    byId("menu").focus();
  } else if (store.thread) closeThread();
  else if (store.guideOpen && narrow.matches) closeGuide();
}

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog[open]")) escape();
});
byId("close-thread").addEventListener("click", closeThread);
setUpTopbar();
setUpComposers();
setUpGuide();
onChange(render);
setInterval(render, TICK_MS);
connect();
