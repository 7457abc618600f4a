// The subset of msgpack that the protocol uses.

import { plain } from "./plain.mjs";

const utf8In = new TextDecoder("utf-8", { ignoreBOM: true });
const utf8Out = new TextEncoder();
// ASCII text up to this length is faster to decode in a loop than with TextDecoder.
const SHORT_TEXT = 24;

export function decode(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let at = 0;

  function skip(size) {
    if (at + size > bytes.length) throw new RangeError("the message ends too soon");
    return (at += size) - size;
  }

  // A newer server may use extension types in keys that this client does not know.
  const extension = (size) => (skip(1 + size), null);

  function text(size) {
    const start = skip(size);
    let read = "";
    for (let i = start; i < at; i++) {
      if (size > SHORT_TEXT || bytes[i] > 127) return utf8In.decode(bytes.subarray(start, at));
      read += String.fromCharCode(bytes[i]);
    }
    return read;
  }

  const binary = (size) => bytes.subarray(skip(size), at);

  function array(size) {
    const items = [];
    while (items.length < size) items.push(value());
    return items;
  }

  function map(size) {
    const entries = {};
    for (let i = 0; i < size; i++) {
      const key = value();
      if (key !== "__proto__") entries[key] = value();
      else Object.defineProperty(entries, key, { value: value(), enumerable: true });
    }
    return entries;
  }

  function value() {
    const tag = view.getUint8(skip(1));
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag & 0x0f);
    if (tag < 0xa0) return array(tag & 0x0f);
    if (tag < 0xc0) return text(tag & 0x1f);
    if (tag >= 0xe0) return tag - 0x100;
    switch (tag) {
      case 0xc0: return null;
      case 0xc2: return false;
      case 0xc3: return true;
      case 0xc4: return binary(view.getUint8(skip(1)));
      case 0xc5: return binary(view.getUint16(skip(2)));
      case 0xc6: return binary(view.getUint32(skip(4)));
      case 0xc7: return extension(view.getUint8(skip(1)));
      case 0xc8: return extension(view.getUint16(skip(2)));
      case 0xc9: return extension(view.getUint32(skip(4)));
      case 0xca: return view.getFloat32(skip(4));
      case 0xcb: return view.getFloat64(skip(8));
      case 0xcc: return view.getUint8(skip(1));
      case 0xcd: return view.getUint16(skip(2));
      case 0xce: return view.getUint32(skip(4));
      case 0xcf: return Number(view.getBigUint64(skip(8)));
      case 0xd0: return view.getInt8(skip(1));
      case 0xd1: return view.getInt16(skip(2));
      case 0xd2: return view.getInt32(skip(4));
      case 0xd3: return Number(view.getBigInt64(skip(8)));
      case 0xd4: case 0xd5: case 0xd6: case 0xd7: case 0xd8: return extension(1 << (tag - 0xd4));
      case 0xd9: return text(view.getUint8(skip(1)));
      case 0xda: return text(view.getUint16(skip(2)));
      case 0xdb: return text(view.getUint32(skip(4)));
      case 0xdc: return array(view.getUint16(skip(2)));
      case 0xdd: return array(view.getUint32(skip(4)));
      case 0xde: return map(view.getUint16(skip(2)));
      case 0xdf: return map(view.getUint32(skip(4)));
      default: throw new Error(`msgpack type ${tag} is not part of the protocol`);
    }
  }

  const message = value();
  if (at < bytes.length) throw new RangeError("bytes follow the end of the message");
  return message;
}

// Requests are small, so each value takes its widest form. Keys that are undefined are left out.
export function encode(message) {
  const bytes = [];
  const scratch = new DataView(new ArrayBuffer(8));
  const put = (tag, size) => bytes.push(tag, ...new Uint8Array(scratch.buffer, 0, size));
  const head = (tag, count) => put(tag, (scratch.setUint32(0, count), 4));

  function write(item) {
    if (item === null || item === undefined) {
      bytes.push(0xc0);
    } else if (typeof item === "boolean") {
      bytes.push(item ? 0xc3 : 0xc2);
    } else if (typeof item === "number") {
      if (item >>> 0 === item) head(0xce, item);
      else put(0xcb, (scratch.setFloat64(0, item), 8));
    } else if (typeof item === "bigint") {
      put(item < 0 ? 0xd3 : 0xcf, (scratch.setBigUint64(0, item), 8));
    } else if (typeof item === "string") {
      const encoded = utf8Out.encode(item);
      head(0xdb, encoded.length);
      for (const byte of encoded) bytes.push(byte);
    } else if (Array.isArray(item)) {
      head(0xdd, item.length);
      item.forEach(write);
    } else {
      const entries = Object.entries(item);
      head(0xdf, entries.length);
      entries.flat().forEach(write);
    }
  }

  write(plain(message));
  return Uint8Array.from(bytes);
}
