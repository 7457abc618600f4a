// Copies a value into plain arrays and objects, or throws an error that says why it cannot be sent.

const SCALARS = ["boolean", "number", "string", "undefined"];

const tagOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);

// Also true for a literal from another realm, such as an iframe, which has its own Object.
function isLiteral(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function plain(message) {
  const ancestors = [];
  const path = [];

  function refuse(what) {
    throw new TypeError(`${path.join(".") || "the message"}: ${what} cannot be sent`);
  }

  function member(key, value) {
    path.push(key);
    const copied = copy(value);
    path.pop();
    return copied;
  }

  function record(entries) {
    if (entries.some(([key]) => typeof key !== "string")) refuse("a Map with a key that is not a string");
    const given = entries.filter(([, value]) => value !== undefined);
    return Object.fromEntries(given.map(([key, value]) => [key, member(key, value)]));
  }

  function contents(value) {
    const tag = tagOf(value);
    if (tag === "Map") return record([...value]);
    if (tag === "String") refuse("an instance of String");
    if (Symbol.iterator in value) return Array.from(value, (item, index) => member(index, item));
    // A Date, an ArrayBuffer or a class with only private fields would arrive empty.
    const entries = Object.entries(value);
    if (!entries.length && !isLiteral(value)) refuse(`an instance of ${value.constructor?.name || tag}`);
    return record(entries);
  }

  function copy(value) {
    if (value === null || SCALARS.includes(typeof value)) return value;
    if (typeof value === "bigint") {
      return value >= -(2n ** 63n) && value < 2n ** 64n ? value : refuse("a bigint of over 64 bits");
    }
    if (typeof value !== "object") refuse(`a ${typeof value}`);
    if (ancestors.includes(value)) refuse("an object that holds itself");
    ancestors.push(value);
    const copied = contents(value);
    ancestors.pop();
    return copied;
  }

  return copy(message);
}
