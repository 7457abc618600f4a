// Run by test_moves.py, with the port and the token of its server.
import assert from "node:assert/strict";

import { Client } from "../../protocol/js/garrison.mjs";

const [port, token] = process.argv.slice(2);
const client = await new Client(`tcp://127.0.0.1:${port}`, { token, world: "cave" }).connect();
client.on("error", assert.ifError);
await client.subscribe({ follow: "hero" });
assert.equal((await client.loadMap()).width, 40);

const transfer = client.command({ do: "transfer", actor: "hero", world: "main", at: [45, 9] });
const late = client.command({ do: "damage", target: "hero", amount: 1 });
await Promise.all([transfer, assert.rejects(late, { code: "moved" })]);
assert.equal((await client.loadMap()).width, 50);
assert.deepEqual([client.welcome.world_name, client.mirror.named("hero").x], ["main", 45]);
client.close();
console.log("moved");
