// Decodes `packed` and `compact` frames into the frames that the `plain` encoding gives.

import { COMPACT_PARTS, readEvents } from "./compact.mjs";
import { held, newRow, prepare, Reader, readRecord } from "./values.mjs";

const PARTS = ["left", "entered", "changed"];

const noChanges = () => ({ entered: [], changed: [], left: [] });

// Over JSON, bytes are base64.
function bytesOf(sent) {
  if (typeof sent === "string") return Uint8Array.from(atob(sent), (char) => char.charCodeAt(0));
  if (!ArrayBuffer.isView(sent)) throw new TypeError("a frame has something else in place of bytes");
  return sent;
}

function readPacked(reader, { fields, steps }, rows, count, items, part) {
  for (let i = 0, row = 0; i < count; i++) {
    row += reader.varint();
    if (part === "entered") rows.set(row, newRow(steps));
    const known = held(rows.get(row), "a row");
    if (part === "left") items.push(known.id), rows.delete(row);
    else if (part === "changed") items.push(readRecord(reader, fields, known));
    // An object that is given many keys one by one becomes a hash table. A copy is quicker to use.
    else items.push({ ...readRecord(reader, fields, known) });
  }
}

export class Unpacker {
  #tables;
  #rate;
  #shapes;
  #words = {};
  // For each table, a Map of its rows.
  #rows = [];

  constructor(welcome) {
    this.#tables = welcome.packed?.map(prepare);
    this.#rate = welcome.rate;
    this.#shapes = welcome.shapes;
  }

  expand(frame) {
    const isCompact = frame.compact !== undefined;
    const key = isCompact ? "compact" : "packed";
    if (frame[key] === undefined) return frame;
    if (frame.full) [this.#words, this.#rows] = [{}, []];
    const reader = new Reader(bytesOf(frame[key]), frame.tick, this.#rate, this.#words);
    delete frame[key];
    Object.assign(frame, noChanges(), { things: noChanges() });
    for (let count; (count = reader.varint()); ) {
      const words = (this.#words[reader.varint()] ??= []);
      while (count--) words.push(reader.text());
    }
    while (reader.at < reader.bytes.length) this.#section(reader, frame, isCompact);
    if (isCompact) frame.events = readEvents(new Reader(bytesOf(frame.events)), frame.tick, this.#shapes);
    return frame;
  }

  #section(reader, frame, isCompact) {
    const [tag, count, size] = [reader.varint(), reader.varint(), reader.varint()];
    const [table, part, end] = [Math.floor(tag / PARTS.length), PARTS[tag % PARTS.length], reader.at + size];
    if (end > reader.bytes.length) throw new RangeError("a section runs past the end");
    if (table >= this.#tables.length) return void (reader.at = end);
    const [items, rows] = [(table ? frame.things : frame)[part], (this.#rows[table] ??= new Map())];
    const read = isCompact ? COMPACT_PARTS[table ? "things" : "actors"][part] : readPacked;
    read(reader, this.#tables[table], rows, count, items, part);
    if (reader.at > end) throw new RangeError("a section is longer than its size");
    reader.at = end;
  }
}
