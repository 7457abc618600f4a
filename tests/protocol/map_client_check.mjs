// Run by test_map_mirror.py, with the port of a paused server that keeps few events.
import assert from "node:assert/strict";
import { connect, createServer } from "node:net";

import { Client, MapMirror } from "../../protocol/js/garrison.mjs";

// A relay, so that the connection can be cut while the server goes on.
const port = Number(process.argv[2]);
let [cut, down] = [null, false];
const relay = createServer((near) => {
  if (down) return near.destroy();
  const far = connect(port, "127.0.0.1");
  for (const [from, to] of [[near, far], [far, near]]) from.on("error", () => {}).pipe(to);
  cut = () => (near.destroy(), far.destroy());
});
await new Promise((listening) => relay.listen(0, "127.0.0.1", listening));
const client = await new Client(`tcp://127.0.0.1:${relay.address().port}`).connect();
const driver = await new Client(`tcp://127.0.0.1:${port}`).connect();

// How many strips each answer brought.
const fetched = [];
const { load } = MapMirror.prototype;
MapMirror.prototype.load = function (answer) {
  fetched.push(answer.strips.filter(Boolean).length);
  return load.call(this, answer);
};
const paint = (x) => driver.command({ do: "set_cells", rect: [x, 0, x + 1, 1], glyph: "~" });
const painted = (x) =>
  new Promise((resolve) => {
    const check = () => client.map.surfaces(x + 0.5, 0.5)[0].glyph === "~" && resolve();
    client.on("map", check);
    check();
  });
async function whileAway(xs) {
  down = true;
  cut();
  for (const x of xs) await paint(x);
  down = false;
  for (const x of xs) await painted(x);
}

await client.loadMap();
await paint(0);
await client.subscribe({ events: ["died"], encoding: "packed" });
await paint(1);
await Promise.all([painted(0), painted(1)]);
await whileAway([2, 3]);
assert.deepEqual(fetched, [3]);
await whileAway(Array.from({ length: 120 }, (_, x) => 4 + x));
assert.deepEqual(fetched, [3, 1]);

// A subscription that came before the map, and left its changes out.
await driver.subscribe({ events: [] });
await driver.loadMap();
await paint(200);
assert.equal(driver.map.surfaces(200.5, 0.5)[0].glyph, "~");

client.close();
driver.close();
relay.close();
console.log("mirrored");
