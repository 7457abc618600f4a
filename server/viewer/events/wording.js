// Puts an event into words, and works out what a filter's words may mean.
//
// An event takes the first of its kind's sentences that fits it:
//   `state=open: ...`  fits only an event with that value;
//   `{field}`          is the field's value, and the sentence does not fit if there is none;
//   `{~field}`         is a word of ours, with spaces for underscores, and `{@field}` is an hour;
//   `[ by {actor}]`    is left out if a field in it has no value.

import { clockTime, humanize, titleOf } from "../dom.js";
import { SENTENCES } from "./sentences.js";

export const ACTOR_FIELDS = ["actor", "target", "by", "told", "subject", "other"];
const NOT_SHOWN = ["seq", "tick", "clock", "kind", "actor", "actors", "where"];
const FIELD = /\{([~@]?)(\w+)\}/g;
const MAX_LISTED = 4;

function parse(sentence) {
  const [, guard = "", text] = sentence.match(/^(?:(\w+=\w+(?: \w+=\w+)*): )?(.*)$/);
  const guards = guard ? guard.split(" ").map((pair) => pair.split("=")) : [];
  // The odd parts are the optional ones.
  return { guards, parts: text.split(/[[\]]/), words: text.replace(FIELD, "").toLowerCase() };
}

const PARSED = new Map(Object.entries(SENTENCES).map(([kind, sentences]) => [kind, sentences.map(parse)]));
const lists = new Intl.ListFormat("en-GB");
const isGiven = (value) => value !== null && value !== undefined && value !== "" && value.length !== 0;

function valueText(event, field, value = event[field]) {
  if (Array.isArray(value)) {
    const items = value.slice(0, MAX_LISTED).map((item) => valueText(event, field, item));
    if (!ACTOR_FIELDS.includes(field) && typeof value[0] === "number") return `${items.join(", ")}${value.length > MAX_LISTED ? ", …" : ""}`;
    return lists.format(value.length > MAX_LISTED ? [...items, `${value.length - MAX_LISTED} more`] : items);
  }
  if (Number.isInteger(value) && ACTOR_FIELDS.includes(field)) return titleOf(event.actors.find(({ id }) => id === value) ?? { id: value });
  if (typeof value === "number") return String(Number(Math.abs(value) < 1 ? value.toPrecision(2) : value.toFixed(1)));
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function fill(part, event) {
  if (![...part.matchAll(FIELD)].every(([, , field]) => isGiven(event[field]))) return null;
  return part.replace(FIELD, (_, mark, field) => (mark === "@" ? clockTime(event[field]) : mark ? humanize(valueText(event, field)) : valueText(event, field)));
}

// For a plugin's event, and any that no sentence fits.
function plainly(event) {
  const fields = Object.keys(event).filter((field) => !NOT_SHOWN.includes(field) && isGiven(event[field]));
  const details = fields.map((field) => `${humanize(field)} ${valueText(event, field)}`).join("; ");
  return `${event.actor ? `${valueText(event, "actor")}: ` : ""}${humanize(event.kind)}${details && ` (${details})`}`;
}

// The event must have `actors`, as those from the message `events` do.
export function wordsFor(event) {
  for (const { guards, parts } of PARSED.get(event.kind) ?? []) {
    if (!guards.every(([field, value]) => String(event[field]) === value)) continue;
    const filled = parts.map((part) => fill(part, event));
    if (filled.every((text, at) => text !== null || at % 2)) return filled.join("");
  }
  return plainly(event);
}

// The server names the command and the field, which the user of a tool has never seen.
export const refusalInWords = (message) =>
  message
    .replace(/^\w+: (\w+): (?:it )?(?=(?:is|has|does|cannot) )/, (_, field) => `The ${field} `)
    .replace(/^(?:\w+: ){1,2}(.)/, (_, first) => first.toUpperCase())
    .replace(/\.?$/, ".");

export const searchable = (text) => humanize(text).toLowerCase();

// Whether a text has a word of a filter. A number matches only whole, so that #7 is not in #73.
export function hasWord(text, word) {
  const isDigit = (letter) => /\d/.test(letter ?? "");
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!(isDigit(word[0]) && isDigit(text[at - 1])) && !(isDigit(word.at(-1)) && isDigit(text[at + word.length]))) return true;
  }
  return false;
}

// The server has an event's kind and values, and not these sentences. So a word that is in a
// sentence is also sent as the value that picks that sentence, or else as its kind.
export function meaningsOf(word) {
  const found = new Set([word]);
  for (const [kind, sentences] of PARSED) {
    for (const { guards } of sentences.filter(({ words }) => ` ${words}`.includes(` ${word}`))) {
      found.add(guards.findLast(([, value]) => !/^(true|false|\d+)$/.test(value))?.[1] ?? kind);
    }
  }
  return [...found];
}
