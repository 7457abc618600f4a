// What a game would write. `make test-types` compiles it against the declarations; it is never run.
import { Axes, Client, LocalServer, Mirror, ServerError, Unpacker } from "../../protocol/js/garrison.mjs";
import type { Actor, Frame, Pose, Welcome } from "../../protocol/js/garrison.mjs";

const options = { token: "a-token", reconnect: true, resend: 5, patience: 10 };
const client: Client = await new Client(new URL("ws://127.0.0.1:7701/ws"), options).connect();
const { id }: { id: number } = await client.command({ do: "spawn", at: new Float32Array(2) }, { grace: 10 });
await client.own(id, { on_close: "stay" });
await client.subscribe({ follow: [id, "sentry"], radius: 30, fields: ["x", "y"], encoding: "packed" });
await client.subscribe({ encoding: "compact", budget: 4000 });
client.report([id, 1, 2], ["hero", 1, 2, null, 90, 0, 1, "run", "crouch"]);
client.on("error", ({ actor, at }) => actor === id && at?.[2]);
(await client.renew("a-new-token")).expires satisfies number | null;
await client.query("actor", { actor: id });
await client.request({ op: "speed", speed: 2 });
(await client.step(3)).tick satisfies number;
(await client.pause()).paused satisfies boolean;

for (const outcome of await client.batch(new Set([{ do: "remove", actor: id }]))) {
  if ("code" in outcome) outcome.message satisfies string;
}

const stop: () => void = client.on("event", (event) => event.seq satisfies number);
client.on("error", (error) => error instanceof ServerError && (error.code satisfies string));
client.on("connected", (welcome: Welcome, sameWorld: boolean) => sameWorld || welcome.world);
stop();

const sentry: Actor | undefined = client.mirror.named("sentry");
if (sentry) client.mirror.pose(sentry) satisfies Pose;

const axes = new Axes("unity");
for (const [kind, item] of client.mirror.due()) {
  if (kind === "event") item.tick <= client.mirror.drawnTick();
  else axes.toEngine(client.mirror.pose(item))[2] + axes.yaw(item.heading);
}

const local = await LocalServer.start("garrison", ["serve", "keep"]);
new Client(local.url).close();
await local.stop();

if (client.welcome) {
  const frame: Frame = new Unpacker(client.welcome).expand({ tick: 0, full: true, packed: "AA==" });
  new Mirror().apply(frame, client.welcome.rate);
}

const map = await client.loadMap();
for (const { z, glyph } of map.surfaces(3, 4)) map.legend[glyph].blocked || (map.floors[map.floorAt(z)].height satisfies number);
client.on("map", ({ layers }, changed) => changed.map(([column]) => layers[0].terrains[column] satisfies number));

(await client.save("quick", "By the well")).bytes satisfies number | null;
(await client.load("quick")).changed satisfies string[];
for (const { slot } of await client.slots()) await client.deleteSlot(slot);

await client.createWorld("cave", "outpost", { seed: 1, empty_seconds: 60 });
new Client(local.url, { world: "cave", stay: true }).on("moved", ({ from, to, ids }) => from === to || ids.get(id));
for (const { name } of await client.worlds()) await client.destroyWorld(name, { force: true });

const refusal = new ServerError("not_found", "there is no such actor");
refusal.code satisfies string;

// Each of these is a mistake that the compiler must catch.
// @ts-expect-error: a command needs `do`
await client.command({ actor: id });
// @ts-expect-error: no such field of an actor
await client.subscribe({ fields: ["helth"] });
// @ts-expect-error: a report needs x and y
client.report([id, 1]);
// @ts-expect-error: no such event
client.on("frames", () => {});
// @ts-expect-error: there is no welcome before it connects
client.welcome.tick;
// @ts-expect-error: an area has four numbers
await client.subscribe({ area: [0, 0, 9] });

client.close();
