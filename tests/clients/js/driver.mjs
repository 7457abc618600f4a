// Carries out a script of the conformance suite with the JavaScript client. See ../DRIVERS.md.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { Splitter } from "./garrison/framing.mjs";
import { Axes, Client, LocalServer, Mirror, ServerError } from "./garrison/garrison.mjs";
import { Incoming } from "./garrison/incoming.mjs";

const say = (line) => console.log(JSON.stringify(line));
let recorded, client, server;
let [choice, moves] = [{}, 0];
const problems = new Set();
const mirror = () => (client ?? recorded).mirror;

function deliver(now) {
  for (const [kind, item] of mirror().due(now)) say({ [kind]: kind === "event" ? item : item.id });
}

function show(now) {
  const posed = (records) => Array.from(records.values(), (record) => {
    const { x, y, z, heading, look } = mirror().pose(record, now);
    return { ...record, pose: [x, y, z, heading, look] };
  });
  say({ tick: mirror().tick, drawn: mirror().drawnTick(now), actors: posed(mirror().actors), things: posed(mirror().things) });
}

async function connect(url, seconds, token) {
  client = new Client(url, { token, resend: seconds, patience: seconds, ...choice });
  client.on("moved", ({ from, to, ids }) => (deliver(), moves++, say({ moved: [from, to], ids: [...ids] })));
  client.on("error", ({ code, message }) => (problems.add(code), say({ problem: code, message })));
  return (await client.connect()).welcome.rate;
}

async function wait(seconds, isOver = () => false) {
  for (const end = performance.now() + 1000 * seconds; !isOver() && performance.now() < end; deliver()) await sleep(10);
}

const unanswered = {
  open() {
    recorded = { mirror: new Mirror(), splitter: new Splitter(), incoming: new Incoming(), times: [] };
    recorded.mirror.due();
    say({ opened: true });
  },
  bytes(now, digits) {
    if (recorded.broken) return;
    const [data, start] = [Buffer.from(digits, "hex"), performance.now()];
    try {
      for (const bytes of recorded.splitter.messages(data)) recorded.incoming.read(bytes, recorded.mirror, 1000 * now);
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      recorded.broken = true;
      say({ error: error.code, message: error.message });
    }
    recorded.times.push(performance.now() - start);
  },
  draw: (now) => recorded.broken || (deliver(1000 * now), show(1000 * now)),
  bench() {
    const times = recorded.times.slice(30).sort((a, b) => a - b);
    say({ median_ms: times[times.length >> 1], frames: times.length });
  },
  axes(name, ...numbers) {
    const [axes, [x, y, z, heading]] = [new Axes(name), numbers.map(Number)];
    const [point, yaw] = [axes.toEngine({ x, y, z }), axes.yaw(heading)];
    say({ point, yaw, back: axes.fromEngine(point), heading: axes.heading(yaw) });
  },
  wait,
  moves: (count) => wait(20, () => moves >= Number(count)),
  problem: (code) => wait(20, () => problems.has(code)),
  async settle() {
    const old = mirror().tick;
    await wait(20, () => mirror().tick !== old);
    const { tick } = mirror();
    await wait(20, () => mirror().drawnTick() > tick);
    deliver();
  },
  world: (world, stay) => (choice = { world, stay: stay === "stay" }),
  show: () => show(),
  report: (actor, ...at) => client.report([actor, ...at.map(Number)]),
};

const done = async (request) => (await request, true);
const answered = {
  connect: (port, patience, token) => connect(`tcp://127.0.0.1:${port}`, Number(patience), token),
  start: async (program, ...args) => connect((server = await LocalServer.start(program, args)).url, 10),
  stop: () => (client.close(), done(server?.stop())),
  spawn: async (name, x, y, grace) => (await client.command({ do: "spawn", type: "player", side: "players", name, at: [x, y].map(Number) }, { grace: Number(grace) })).id,
  subscribe: (follow, rate) => done(client.subscribe({ follow, radius: 100, rate: Number(rate), encoding: client.welcome.shapes ? "compact" : "packed" })),
  follow: (id) => done(client.subscribe({ follow: Number(id), radius: 100, area: [0, 0, 1, 1], encoding: "compact" })),
  transfer: (actor, world, ...at) => done(client.command({ do: "transfer", actor, world, at: at.map(Number) })),
  worlds: async () => (await client.worlds()).map(({ name }) => name),
  create: (name, scenario) => done(client.createWorld(name, scenario)),
  destroy: (name) => done(client.destroyWorld(name, { force: true })),
  place: (actor, ...at) => done(client.command({ do: "place", actor, at: at.map(Number) })),
  damage: (target, amount) => done(client.command({ do: "damage", target, amount: Number(amount) })),
  health: async (actor) => (await client.query("actor", { actor })).health,
  renew: (token) => done(client.renew(token)),
  step: (ticks) => done(client.step(Number(ticks))),
  save: (slot) => done(client.save(slot)),
  load: (slot) => done(client.load(slot)),
};

for (const line of readFileSync(process.argv.at(-1), "utf8").split("\n").filter(Boolean)) {
  const [verb, ...words] = line.split("\t");
  try {
    if (verb in unanswered) await unanswered[verb](...words);
    else say({ result: await answered[verb](...words) });
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    say({ error: error.code, message: error.message });
  }
}
client?.close();
say({ done: true });
