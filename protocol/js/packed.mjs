// Decodes `packed` frames into the frames that the `plain` encoding gives.

const PARTS = ["left", "entered", "changed"];
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function held(item, what) {
  if (item === undefined) throw new RangeError(`a packed frame names ${what} that there is not`);
  return item;
}

const noChanges = () => ({ entered: [], changed: [], left: [] });

class Reader {
  at = 0;
  bits = [];

  // `tick`, `rate` and `words` are what the frame's values are relative to.
  constructor(bytes, tick, rate, words) {
    Object.assign(this, { bytes, tick, rate, words });
  }

  byte() {
    if (this.at >= this.bytes.length) throw new RangeError("a packed frame ends too soon");
    return this.bytes[this.at++];
  }

  // Uses arithmetic, because a shift keeps only 32 bits.
  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
      if (scale > 2 ** 63) throw new RangeError("a varint does not end");
    }
  }

  zigzag() {
    const value = this.varint();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  // Reads a bit mask of any width over some items. Writes the index of each set bit into `bits`, and
  // returns how many there are.
  mask(items, bits = this.bits) {
    for (let first = 0, count = 0; ; first += 7) {
      const byte = this.byte();
      for (let rest = byte & 127, index = first; rest; rest >>= 1, index++) {
        if (rest & 1) held(items?.[(bits[count++] = index)], "a field or word");
      }
      if (byte < 128) return count;
    }
  }

  // The items whose bits are set in a mask.
  masked(items) {
    const bits = [];
    this.mask(items, bits);
    return bits.map((index) => items[index]);
  }

  text() {
    const size = this.varint();
    this.at += size;
    if (!(this.at <= this.bytes.length)) throw new RangeError("a text runs past the end");
    return size ? utf8.decode(this.bytes.subarray(this.at - size, this.at)) : null;
  }
}

// How each kind of field is read. `known` is the record's row.
const READERS = new Map(Object.entries({
  step: (reader, { slot }, known) => (known.steps[slot] += reader.zigzag()) / 100,
  number: (reader) => reader.zigzag() / 100,
  angle: (reader) => (reader.byte() * 360) / 256,
  tick: (reader) => reader.tick - reader.zigzag(),
  seconds: (reader) => Math.round((reader.varint() * 1000) / reader.rate) / 1000,
  word: (reader, { list }) => held(reader.words[list]?.[reader.varint()], "a word"),
  words: (reader, { list }) => reader.masked(reader.words[list]),
  text: (reader, { json }) => (json ? JSON.parse(reader.text() ?? "{}") : reader.text()),
  flag: (reader) => reader.varint() !== 0,
  optional: (reader) => reader.varint() || null,
}));
const readInteger = (reader) => reader.varint();

// Looks up each field's reader once, and numbers the `step` fields.
function prepare(table) {
  let steps = 0;
  const fields = table.fields.map(({ name, kind, list, json }) => ({ name, list, json, read: READERS.get(kind) ?? readInteger, slot: kind === "step" ? steps++ : -1 }));
  return { fields, steps };
}

function readRecord(reader, fields, known) {
  const record = { id: known.id };
  const count = reader.mask(fields);
  for (let i = 0; i < count; i++) {
    const field = fields[reader.bits[i]];
    record[field.name] = field.read(reader, field, known);
  }
  known.id = record.id;
  return record;
}

export class Unpacker {
  #tables;
  #rate;
  #words = {};
  // For each table, by row: the id, and the last value of each `step` field, in hundredths.
  #rows = [];

  constructor(welcome) {
    this.#tables = welcome.packed?.map(prepare);
    this.#rate = welcome.rate;
  }

  expand(frame) {
    const { packed } = frame;
    if (packed === undefined) return frame;
    if (frame.full) [this.#words, this.#rows] = [{}, []];
    const reader = new Reader(typeof packed === "string" ? Uint8Array.from(atob(packed), (char) => char.charCodeAt(0)) : packed, frame.tick, this.#rate, this.#words);
    delete frame.packed;
    Object.assign(frame, noChanges(), { things: noChanges() });
    for (let count; (count = reader.varint()); ) {
      const words = (this.#words[reader.varint()] ??= []);
      while (count--) words.push(reader.text());
    }
    while (reader.at < reader.bytes.length) this.#section(reader, frame);
    return frame;
  }

  #section(reader, frame) {
    const [tag, count, size] = [reader.varint(), reader.varint(), reader.varint()];
    const [table, part, end] = [Math.floor(tag / PARTS.length), PARTS[tag % PARTS.length], reader.at + size];
    if (end > reader.bytes.length) throw new RangeError("a section runs past the end");
    if (table >= this.#tables.length) return void (reader.at = end);
    const [items, rows] = [(table ? frame.things : frame)[part], (this.#rows[table] ??= new Map())];
    const { fields, steps } = this.#tables[table];
    for (let i = 0, row = 0; i < count; i++) {
      row += reader.varint();
      if (part === "entered") rows.set(row, { id: 0, steps: new Array(steps).fill(0) });
      const known = held(rows.get(row), "a row");
      if (part === "left") items.push(known.id), rows.delete(row);
      else if (part === "changed") items.push(readRecord(reader, fields, known));
      // An object that is given many keys one by one becomes a hash table. A copy is quicker to use.
      else items.push({ ...readRecord(reader, fields, known) });
    }
    if (reader.at > end) throw new RangeError("a section is longer than its size");
    reader.at = end;
  }
}
