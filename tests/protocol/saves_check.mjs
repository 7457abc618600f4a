// Run by test_saves.py, with the port of a paused server and the path of a wider map to copy in.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";

import { Client } from "../../protocol/js/garrison.mjs";

const [port, scenario, wider] = process.argv.slice(2);
const client = await new Client(`tcp://127.0.0.1:${port}`).connect();
await client.subscribe({ encoding: "packed" });
const map = await client.loadMap();
const { width } = map;

assert.equal((await client.save("js", "a label")).label, "a label");
await client.command({ do: "set_cells", rect: [7, 0, 8, 1], glyph: "#" });
await client.command({ do: "spawn", type: "player", side: "players", name: "late", at: [3, 1] });
copyFileSync(wider, scenario);
await client.request({ op: "reload" });
await client.loadMap();
assert.deepEqual([map.width, map.surfaces(7.5, 0.5)[0].glyph], [width + 5, "#"]);

assert.deepEqual((await client.load("js")).changed, ["map"]);
assert.equal(client.mirror.named("late"), undefined);
await client.loadMap();
assert.deepEqual([map.width, map.surfaces(7.5, 0.5)[0].glyph], [width + 5, "."]);

await client.deleteSlot("js");
assert.deepEqual(await client.slots(), []);
client.close();
console.log("loaded");
