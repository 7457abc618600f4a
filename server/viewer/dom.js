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

// Rebuilds an element only when its content has changed, so its text can be selected and clicked.
export function render(element, content, build) {
  const key = JSON.stringify(content);
  if (element.shown === key) return;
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

export const humanize = (name) => name.replaceAll("_", " ");
