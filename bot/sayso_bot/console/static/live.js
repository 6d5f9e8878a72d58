// Keeps a page current, and writes its times in the reader's zone. Every page works without this.

const offline = document.getElementById("offline");

function localise(page) {
  for (const time of page.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    const parts = { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
    time.title = time.textContent;
    time.textContent = moment.toLocaleString([], parts);
  }
}

/** Change only what differs, so that the focus, a selection and open details stay as they are. */
function patch(old, fresh) {
  if (old.isEqualNode(fresh) || old.nodeName === "FORM") return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const wanted = new Set([...fresh.children].map((child) => child.id));
  const kept = new Map();
  for (const child of [...old.children]) {
    if (child.id && wanted.has(child.id)) kept.set(child.id, child);
    else if (child.id) child.remove();
  }
  let place = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const alike = place?.nodeName === child.nodeName && !place.id && !child.id;
    const match = alike ? place : kept.get(child.id);
    // What has an id is left in place, since moving it would take its focus away.
    while (match && place !== match && !place.id) {
      place = place.nextSibling;
      place.previousSibling.remove();
    }
    if (match && match === place) place = place.nextSibling;
    else old.insertBefore(match ?? child, place);
    if (match) patch(match, child);
  }
  while (place?.nextSibling) place.nextSibling.remove();
  place?.remove();
}

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  const text = response?.status < 500 ? await response.text().catch(() => null) : null;
  offline.hidden = text !== null;
  if (text === null) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const who = (page) => page.querySelector(".who")?.textContent;
  if (who(fresh) !== who(document)) return location.reload();
  localise(fresh);
  patch(document.querySelector("main"), fresh.querySelector("main"));
  document.body.dataset.live = fresh.body.dataset.live;
}

localise(document);
while (Number(document.body.dataset.live)) {
  await new Promise((wake) => setTimeout(wake, document.body.dataset.live * 1000));
  if (!document.hidden) await refresh();
}
