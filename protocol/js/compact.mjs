// Reads the records and the events of `compact` frames.

import { decode } from "./msgpack.mjs";
import { held, newRow, Reader, readRecord } from "./values.mjs";

// The bits of the first byte of an actor's change.
const [MOVE, SMALL_MOVE, LARGE_MOVE] = [3, 1, 2];
const [HEADING, LOOKS_AHEAD, LOOK, MASK, SKIP_SHIFT, LONG_SKIP] = [4, 8, 16, 32, 6, 3];
// In hundredths. A longer move is not used to predict the next.
const LONGEST_KEPT_MOVE = 127;

function left(reader, table, rows, count, items) {
  while (count--) {
    const row = reader.varint();
    items.push(held(rows.get(row), "a row").id);
    rows.delete(row);
  }
}

function entered(reader, { fields, steps }, rows, count, items) {
  const implied = reader.masked(fields);
  const zeros = new Reader(new Uint8Array(implied.length), reader.tick, reader.rate, reader.words);
  while (count--) {
    const [known, record] = [newRow(steps), {}];
    rows.set(reader.varint(), known);
    zeros.at = 0;
    for (const field of implied) record[field.name] = field.read(zeros, field, known);
    items.push({ ...record, ...readRecord(reader, fields, known) });
  }
}

function changed(reader, { fields }, rows, count, items) {
  while (count--) items.push(readRecord(reader, fields, held(rows.get(reader.varint()), "a row")));
}

function move(reader, how, known, record) {
  let { moveX: x, moveY: y } = known;
  if (how === SMALL_MOVE) {
    const both = reader.byte();
    x += (both >> 4) - 8;
    y += (both & 15) - 8;
  } else if (how === LARGE_MOVE) {
    x += reader.zigzag();
    y += reader.zigzag();
  }
  const kept = Math.max(Math.abs(x), Math.abs(y)) <= LONGEST_KEPT_MOVE;
  known.moveX = kept ? x : 0;
  known.moveY = kept ? y : 0;
  if (x) record.x = (known.steps[0] += x) / 100;
  if (y) record.y = (known.steps[1] += y) / 100;
}

function moved(reader, { fields, afterHead }, rows, count, items) {
  if (fields[0]?.slot !== 0 || fields[1]?.slot !== 1) throw new RangeError("the actors' fields do not begin with x and y");
  for (let row = -1; count--; ) {
    const head = reader.byte();
    const skip = head >> SKIP_SHIFT;
    row += 1 + skip + (skip === LONG_SKIP ? reader.varint() : 0);
    const known = held(rows.get(row), "a row");
    const record = { id: known.id };
    if (head & MOVE) move(reader, head & MOVE, known, record);
    if (head & HEADING) record.heading = (reader.byte() * 360) / 256;
    if (head & LOOKS_AHEAD) record.look = held(record.heading, "a heading");
    if (head & LOOK) record.look = (reader.byte() * 360) / 256;
    for (let i = 0, more = head & MASK ? reader.mask(afterHead) : 0; i < more; i++) {
      const field = afterHead[reader.bits[i]];
      record[field.name] = field.read(reader, field, known);
    }
    items.push(record);
  }
}

export const COMPACT_PARTS = { actors: { left, entered, changed: moved }, things: { left, entered, changed } };

function readNumber(reader, scale) {
  if (!(scale > 0)) throw new RangeError("a shape has a number with no scale");
  return reader.zigzag() / scale;
}

function readEventValue(reader, { kind, scale }) {
  if (kind === "text") return reader.text();
  if (kind === "number") return readNumber(reader, scale);
  const whole = reader.varint();
  if (kind === "point") {
    const point = [];
    while (point.length < whole) point.push(readNumber(reader, scale));
    return whole ? point : null;
  }
  if (kind === "flag") return whole !== 0;
  return kind === "optional" ? whole || null : whole;
}

export function readEvents(reader, tick, shapes) {
  const events = [];
  for (let seq = 0; reader.at < reader.bytes.length; ) {
    const head = reader.varint();
    if (head % 2) tick += reader.zigzag();
    seq += reader.varint();
    if (head < 2) {
      events.push({ seq, tick, ...decode(reader.span()) });
      continue;
    }
    const { kind, fields } = held(shapes?.[Math.floor(head / 2) - 1], "a shape");
    const event = { seq, tick, kind };
    for (const field of fields) event[field.name] = readEventValue(reader, field);
    events.push(event);
  }
  return events;
}
