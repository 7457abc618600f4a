// Reads the values and records that the `packed` and `compact` encodings share.

// In `compact`, an actor's change has x, y, heading and look in its first byte.
const HEAD_FIELDS = 4;
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

export function held(item, what) {
  if (item === undefined) throw new RangeError(`a packed frame names ${what} that there is not`);
  return item;
}

export class Reader {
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

  span() {
    const size = this.varint();
    this.at += size;
    if (!(this.at <= this.bytes.length)) throw new RangeError("a text runs past the end");
    return this.bytes.subarray(this.at - size, this.at);
  }

  text() {
    const bytes = this.span();
    return bytes.length ? utf8.decode(bytes) : null;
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
export function prepare(table) {
  let steps = 0;
  const fields = table.fields.map(({ name, kind, list, json }) => ({ name, list, json, read: READERS.get(kind) ?? readInteger, slot: kind === "step" ? steps++ : -1 }));
  return { fields, steps, afterHead: fields.slice(HEAD_FIELDS) };
}

// A row has its id, the last value of each `step` field, and its last move. Those are in hundredths.
export const newRow = (steps) => ({ id: 0, steps: new Array(steps).fill(0), moveX: 0, moveY: 0 });

export function readRecord(reader, fields, known) {
  const record = { id: known.id };
  const count = reader.mask(fields);
  for (let i = 0; i < count; i++) {
    const field = fields[reader.bits[i]];
    record[field.name] = field.read(reader, field, known);
  }
  known.id = record.id;
  return record;
}
