// Run by test_javascript.py, with the port of a paused skirmish.
import assert from "node:assert/strict";
import { connect, createServer } from "node:net";

import { Client } from "../../protocol/js/garrison.mjs";
import { decode, encode } from "../../protocol/js/msgpack.mjs";

const sample = { a: [0, -1, 2 ** 40, 0.5, null, true, "é兵".repeat(99)], b: {}, c: [[1, 2]] };
assert.deepEqual(decode(encode(sample)), sample);

// A relay, so that the connection can be cut while the server goes on.
const port = Number(process.argv[2]);
let cut;
const relay = createServer((near) => {
  const far = connect(port, "127.0.0.1");
  for (const [from, to] of [[near, far], [far, near]]) from.on("error", () => {}).pipe(to);
  cut = () => (near.destroy(), far.destroy());
});
await new Promise((listening) => relay.listen(0, "127.0.0.1", listening));

const client = await new Client(`tcp://127.0.0.1:${relay.address().port}`).connect();
const driver = await new Client(`tcp://127.0.0.1:${port}`).connect();
const next = (name) => new Promise((resolve) => client.on(name, resolve));
const seqs = [];
client.on("event", ({ seq }) => seqs.push(seq));
await client.subscribe({ since: 0 });
await client.step(60);
await assert.rejects(client.command({ do: "remove", actor: "nobody" }), { code: "not_found" });

const walker = [...client.mirror.actors.values()].find(({ action }) => action === "move");
const { x } = walker;
await client.step(1);
const early = client.mirror.pose(walker, 0).x;
assert.deepEqual([early, client.mirror.pose(walker, Infinity).x], [x, walker.x]);
assert.notEqual(x, walker.x);

const lost = next("disconnected");
cut();
await lost;
await assert.rejects(client.step(), { code: "disconnected" });
const back = next("connected");
await driver.step(30);
await back;
await client.step(30);

const mirrored = [...client.mirror.actors.values()].sort((a, b) => a.id - b.id);
assert.deepEqual(mirrored, await driver.query("actors"));
assert.ok(seqs.length > 200);
assert.deepEqual(seqs, seqs.map((_, index) => index + 1));

// It goes on getting frames when the one that it followed has gone meanwhile.
const { id } = mirrored.find(({ alive }) => alive);
await client.subscribe({ follow: id });
const again = next("connected");
cut();
await driver.command({ do: "remove", actor: id });
await again;
assert.equal((await next("frame")).full, true);
await assert.rejects(new Client("127.0.0.1:1").connect(), /should be ws:/);

client.close();
driver.close();
relay.close();
console.log("mirrored");
