// Run by test_map_mirror.py. It reads cases as msgpack, and checks that a mirror follows each.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { MapMirror } from "../../protocol/js/garrison.mjs";
import { decode } from "../../protocol/js/msgpack.mjs";

const base64 = (bytes) => bytes && Buffer.from(bytes).toString("base64");
const asJson = (answer) => ({ ...answer, strips: answer.strips.map((one) => ({ ...one, terrains: base64(one.terrains), heights: base64(one.heights) })) });

function assertHas(map, columns) {
  columns.forEach((wanted, index) => {
    const at = [index % map.width, Math.floor(index / map.width)].map((cells, axis) => map.origin[axis] + (cells + 0.5) * map.cell);
    assert.deepEqual(map.surfaces(...at).map(({ z, glyph, layer }) => [z + 0, glyph, layer]), wanted);
  });
}

let checked = 0;
for (const { answer, before, frames, after } of decode(readFileSync(0))) {
  const map = new MapMirror();
  map.request();
  map.load(checked % 2 ? asJson(answer) : answer);
  assertHas(map, before);
  for (const frame of frames) map.apply(frame);
  assertHas(map, after);
  assert.deepEqual([map.stale, map.surfaces(map.origin[0] - 0.01, map.origin[1])], [false, []]);

  // The same frames, when they overtake the answer.
  const overtaken = new MapMirror();
  overtaken.request();
  for (const frame of frames) overtaken.apply(frame);
  overtaken.load(answer);
  assertHas(overtaken, after);

  const [first] = answer.strips;
  assert.throws(() => new MapMirror().load({ ...answer, strips: [{ ...first, terrains: Uint8Array.of(...first.terrains, 2) }] }), RangeError);
  checked++;
}
console.log(checked);
