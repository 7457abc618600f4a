// The size and cost of @colyseus/schema patches when every entity moves every frame.
// Usage: node stream_colyseus.mjs [ENTITIES]

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { Decoder, Encoder, schema, t } from '@colyseus/schema';

const entityCount = Number(process.argv[2] ?? 1000);
if (!Number.isInteger(entityCount) || entityCount < 1) {
  console.error('usage: stream [ENTITIES]');
  process.exit(2);
}

const WARM_UP_FRAMES = 60;
const FRAMES = 300;
const WORLD_SIZE = 1000; // metres
const STEP = 0.15; // metres a frame: 4.5 m/s at 30 Hz
const MAX_TURN = 0.2; // radians a frame
const FULL_TURN = 2 * Math.PI;

const FLOAT32 = {
  fields: { x: t.float32(), y: t.float32(), heading: t.float32() },
  write(entity, body) {
    entity.x = body.x;
    entity.y = body.y;
    entity.heading = body.heading;
  },
};

// Positions in 1/64 m, headings in 1/256 of a turn.
const QUANTISED = {
  fields: { x: t.uint16(), y: t.uint16(), heading: t.uint8() },
  write(entity, body) {
    entity.x = Math.round(body.x * 64);
    entity.y = Math.round(body.y * 64);
    entity.heading = Math.round((body.heading / FULL_TURN) * 256) & 255;
  },
};

function seededRandom(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

const wrap = (value, limit) => (value + limit) % limit;

function move(body, random) {
  body.heading = wrap(body.heading + (2 * random() - 1) * MAX_TURN, FULL_TURN);
  body.x = wrap(body.x + STEP * Math.cos(body.heading), WORLD_SIZE);
  body.y = wrap(body.y + STEP * Math.sin(body.heading), WORLD_SIZE);
}

function measure({ fields, write }) {
  const Entity = schema({ ...fields, health: t.uint8(), state: t.uint8() }, 'Entity');
  const World = schema({ entities: t.array(Entity) }, 'World');

  const random = seededRandom(20240229);
  const bodies = Array.from({ length: entityCount }, () => ({
    x: random() * WORLD_SIZE,
    y: random() * WORLD_SIZE,
    heading: random() * FULL_TURN,
  }));
  const entities = bodies.map(() => new Entity({ x: 0, y: 0, heading: 0, health: 100, state: 0 }));
  const world = new World();
  for (const entity of entities) world.entities.push(entity);

  Encoder.BUFFER_SIZE = 1024 + 64 * entityCount; // room for the full state, so it never regrows
  const encoder = new Encoder(world);
  const client = new Decoder(new World());
  const messages = [Uint8Array.from(encoder.encodeAll())];
  encoder.discardChanges();

  let bytes = 0;
  let milliseconds = 0;
  for (let frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
    for (const body of bodies) move(body, random);

    // Assignments are timed too, because they are where the library tracks changes.
    const start = performance.now();
    for (let i = 0; i < entityCount; i++) write(entities[i], bodies[i]);
    const patch = encoder.encode();
    encoder.discardChanges();
    if (frame >= 0) {
      milliseconds += performance.now() - start;
      bytes += patch.length;
    }
    messages.push(new Uint8Array(patch));
  }

  // A client that applies every message must end with the server's state.
  for (const message of messages) client.decode(message);
  entities.forEach((entity, i) => {
    for (const field of ['x', 'y', 'heading', 'health', 'state']) {
      assert.equal(client.state.entities[i][field], Math.fround(entity[field]));
    }
  });

  const perChangedEntity = (total) => Number((total / (entityCount * FRAMES)).toFixed(3));
  return {
    bytes_per_changed_entity: perChangedEntity(bytes),
    us_per_changed_entity: perChangedEntity(milliseconds * 1000),
  };
}

// Each layout gets a fresh engine, so the second is not slowed by code compiled for the first.
async function measureInWorker(layout) {
  const worker = new Worker(new URL(import.meta.url), { argv: [entityCount], workerData: layout });
  const [result] = await once(worker, 'message');
  return result;
}

if (isMainThread) {
  console.log(JSON.stringify({
    entities: entityCount,
    frames: FRAMES,
    float32: await measureInWorker('FLOAT32'),
    quantised: await measureInWorker('QUANTISED'),
  }));
} else {
  parentPort.postMessage(measure({ FLOAT32, QUANTISED }[workerData]));
}
