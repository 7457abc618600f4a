// Run by test_javascript.py, with the port of a paused skirmish, and its token in the environment.
import assert from "node:assert/strict";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, Mirror, Unpacker } from "../../protocol/js/garrison.mjs";
import { decode, encode } from "../../protocol/js/msgpack.mjs";

const sample = { a: [0, -1, 2 ** 40, 0.5, null, true, "é兵".repeat(99)], b: {}, c: [[1, 2]] };
assert.deepEqual(decode(encode(sample)), sample);

// When the server has another world, the old world's actors leave the game.
const ended = new Mirror();
const nothing = { left: [], entered: [], changed: [] };
ended.apply({ ...nothing, tick: 0, full: true, entered: [{ id: 1 }], things: nothing }, 30);
ended.due();
assert.deepEqual(new Mirror(ended).due(), [["left", { id: 1 }]]);

// A relay, so that the connection can be cut while the server goes on.
const port = Number(process.argv[2]);
const token = process.env.GARRISON_TOKEN;
let cut, deafen;
const relay = createServer((near) => {
  const far = connect(port, "127.0.0.1");
  for (const [from, to] of [[near, far], [far, near]]) from.on("error", () => {}).pipe(to);
  cut = () => (near.destroy(), far.destroy());
  deafen = () => far.unpipe(near);
});
await new Promise((listening) => relay.listen(0, "127.0.0.1", listening));

const relayed = `tcp://127.0.0.1:${relay.address().port}`;
await assert.rejects(new Client(relayed).connect(), { code: "unauthorized" });
const client = await new Client(relayed, { token }).connect();
const driver = await new Client(`tcp://127.0.0.1:${port}`, { token }).connect();
const next = (name) => new Promise((resolve) => client.on(name, resolve));
const seqs = [];
client.on("event", ({ seq }) => seqs.push(seq));
const expand = Unpacker.prototype.expand;
const asJson = [];
Unpacker.prototype.expand = function (frame) {
  if (frame.packed) asJson.push({ ...frame, packed: Buffer.from(frame.packed).toString("base64") });
  return expand.call(this, frame);
};
await client.subscribe({ since: 0, encoding: "packed" });
await driver.subscribe();

// Packed numbers are in hundredths, and angles in 256ths of a turn.
function assertMirrors(records, truth) {
  assert.equal(records.size, truth.length);
  for (const whole of truth) {
    const record = { ...records.get(whole.id) };
    for (const [name, value] of Object.entries(whole).filter(([, held]) => typeof held === "number")) {
      const [off, isAngle] = [record[name] - value, name === "heading" || name === "look"];
      if (isAngle ? Math.abs(((off + 540) % 360) - 180) <= 360 / 256 : Math.abs(off) <= 0.01) record[name] = value;
    }
    assert.deepEqual(record, whole);
  }
}

const unpacker = new Unpacker(client.welcome);
let fromJson = 0;
const stopComparing = client.on("frame", (frame) => {
  for (const sent of asJson.splice(0)) assert.deepEqual(expand.call(unpacker, sent), frame), fromJson++;
});
asJson.splice(0).forEach((first) => expand.call(unpacker, first));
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

stopComparing();
assert.ok(fromJson > 60);

const mirrored = await driver.query("actors");
assertMirrors(client.mirror.actors, mirrored);
assertMirrors(client.mirror.things, await driver.query("things"));
assert.deepEqual([...driver.mirror.actors.values()].sort((a, b) => a.id - b.id), mirrored);
assert.ok(seqs.length > 200);
assert.deepEqual(seqs, seqs.map((_, index) => index + 1));

// Commands whose answers were lost are applied once, and what it owned is owned again.
const player = (name) => ({ do: "spawn", type: "player", side: "é兵", name, at: [walker.x, walker.y] });
const names = async () => (await driver.query("actors")).filter(({ type }) => type === "player").map(({ name }) => name).sort();
const until = async (done) => { while (!(await done())) await sleep(20); };
const grace = 4; // seconds, in which even a busy machine reconnects
await client.command(player("kept"), { grace });
await client.own((await client.command(player("fleeting"))).id);
deafen();
const unanswered = [client.command(player("once")), client.batch([player("batched"), { do: "remove", actor: "nobody" }])];
const halfDone = assert.rejects(client.step(), { code: "disconnected" });
await until(async () => (await names()).includes("batched"));
const complaint = next("error");
cut();
const [once, [batched, refused]] = await Promise.all(unanswered);
await halfDone;
assert.equal((await complaint).code, "not_found");
assert.deepEqual([once.id, batched.result.id, refused.code], [client.mirror.named("once").id, client.mirror.named("batched").id, "not_found"]);
await sleep(1000 * grace);
assert.deepEqual(await names(), ["batched", "kept", "once"]);
assertMirrors(client.mirror.actors, await driver.query("actors"));

// Collections reach the server as lists and maps, and a refusal leaves the connection as it was.
const placed = { do: "place", actor: BigInt(once.id), at: new Float32Array([walker.x, walker.y]) };
await assert.rejects(client.command({ ...placed, at: new Date() }), /^TypeError: command.at: an instance of Date/);
await client.command(placed);
assert.equal((await client.query("actor", new Map([["actor", "once"]]))).id, once.id);
await client.subscribe({ follow: new Set(["once"]).values(), radius: 1 });
const resumed = next("connected");
cut();
await resumed;
assert.ok((await next("frame")).entered.some(({ name }) => name === "once"));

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
await until(async () => !(await names()).includes("kept"));

// A request does not wait for ever for a server that stays away.
const hasty = await new Client(relayed, { token, resend: 0.05 }).connect();
deafen();
const abandoned = assert.rejects(hasty.query("digest"), /did not come back/);
relay.close();
cut();
await abandoned;
hasty.close();
driver.close();
console.log("mirrored");
