// Builds DOM elements. Text is always inserted as text, so a name can never become markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function row(left, right, className = "") {
  const cell = (content) => (content instanceof Node ? content : make("span", {}, content));
  return make("div", { className: `row ${className}` }, cell(left), cell(right));
}

export function bar(text, share) {
  const element = make("span", { className: "bar" }, text);
  element.style.setProperty("--share", percent(share));
  return element;
}

export const heading = (...content) => make("h3", {}, ...content);
export const faint = (...content) => make("p", { className: "faint" }, ...content);
export const link = (text, onclick, properties = {}) => make("button", { className: "link", type: "button", onclick, ...properties }, text);

const CLICK_MS = 100;
// What the pointer is pressing. A click is lost if that is replaced before the release.
let pressed = null;
addEventListener("pointerdown", ({ target }) => (pressed = target), { capture: true });
for (const end of ["click", "pointercancel"]) addEventListener(end, () => (pressed = null), { capture: true });
// Not every release is followed by a click.
addEventListener("pointerup", ({ target }) => setTimeout(() => pressed === target && (pressed = null), CLICK_MS), { capture: true });

// Rebuilds an element only when its content has changed, so its text can be selected and clicked.
export function render(element, content, build) {
  const key = JSON.stringify(content);
  if (element.shown === key || (element !== pressed && element.contains(pressed))) return;
  element.shown = key;
  element.replaceChildren(...build(content));
}

export const options = (values) => values.map((value) => make("option", { value }, value));
export const percent = (share) => `${Math.round(share * 100)}%`;

export function clockTime(hour) {
  // A little is added, since 8.2 hours times 60 falls just short of a whole minute.
  const minutes = Math.floor(hour * 60 + 0.01) % (24 * 60);
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
}

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Two decimals are enough to tell one tick from the next.
export const seconds = (ticks, rate) => `${(ticks / rate).toFixed(2)} s`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const titleOf = ({ id, name, type }) => name ?? `${type ?? "actor"} #${id}`;
export const humanize = (name) => name.replaceAll("_", " ");
