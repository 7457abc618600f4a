// Reports a player at over a hundred times a second, and then too far. Takes a port and its token.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "../../protocol/js/garrison.mjs";

const [port, token] = process.argv.slice(2);
const client = new Client(`tcp://127.0.0.1:${port}`, { token });
const errors = [];
client.on("error", (error) => errors.push(error));
client.report(["p", 50, 1]);
const { role, actor } = (await client.connect()).welcome;
assert.deepEqual([role, actor], ["player", "p"]);
await client.subscribe({ encoding: "compact", budget: 2000 });
assert.throws(() => client.report("p", 1, 1), TypeError);

for (let step = 1; step <= 500; step++) {
  client.report([actor, 0.5 + step / 1000, 0.5]);
  await sleep(1);
}
const { id, x } = await client.query("actor", { actor });
assert.deepEqual([x, errors], [1, []]);

client.report([id, 50, 0.5]);
await client.query("actor", { actor });
assert.deepEqual(errors.map((error) => [error.code, error.actor, error.at]), [["refused", id, [1, 0.5, 0]]]);
client.close();
console.log("reported");
