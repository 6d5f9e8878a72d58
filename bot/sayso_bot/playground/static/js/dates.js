// Times in the reader's zone, relative to the playground's clock.

import { now } from "./server.js";

const at = (seconds) => new Date(seconds * 1000);
const format = (seconds, options) => at(seconds).toLocaleString(undefined, options);
const midnight = (seconds) => at(seconds).setHours(0, 0, 0, 0);

export const timeOf = (seconds) => format(seconds, { timeStyle: "short" });
export const momentOf = (seconds) =>
  format(seconds, {
    weekday: "short",
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });

function nearDay(seconds) {
  const days = Math.round((midnight(seconds) - midnight(now())) / 86_400_000);
  return ["yesterday", "today", "tomorrow"][days + 1];
}

export const dayOf = (seconds) =>
  nearDay(seconds) ?? format(seconds, { weekday: "long", day: "numeric", month: "long" });

function ago(seconds) {
  const gap = seconds - now();
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, size]) => Math.abs(gap) >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat().format(Math.round(gap / size), unit) : "just now";
}

const TOKENS = {
  date: (s) => format(s, { dateStyle: "long" }),
  date_short: (s) => format(s, { dateStyle: "medium" }),
  date_long: (s) => format(s, { dateStyle: "full" }),
  date_num: (s) => at(s).toLocaleDateString("sv"), // Swedish writes dates the ISO way.
  time: timeOf,
  time_secs: (s) => format(s, { timeStyle: "medium" }),
  ago,
};

/** Fill in the template of a `<!date>` form, such as "{date_short_pretty} at {time}". */
export function fillDate(template, seconds) {
  return template.replace(/\{(\w+?)(_pretty)?\}/g, (token, name, pretty) => {
    if (!Object.hasOwn(TOKENS, name)) return token;
    return (pretty && nearDay(seconds)) || TOKENS[name](seconds);
  });
}
