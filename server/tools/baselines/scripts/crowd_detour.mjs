// Walks a crowd with DetourCrowd, and times its updates.
// Usage: node crowd_detour.mjs FILE ordinary|tuned
// FILE is JSON of the Plan in crowd_plan.py. Its y is Detour's z.

import { readFileSync } from 'node:fs';
import { Crowd, Raw, init } from 'recast-navigation';
import { generateSoloNavMesh } from 'recast-navigation/generators';

const plan = JSON.parse(readFileSync(process.argv[2], 'utf8'));

// Half of the radius, so that the mesh keeps just one radius from the walls.
const CELL = plan.radius / 2;
const MESH = { cs: CELL, walkableRadius: 2, maxEdgeLen: Math.round(12 / CELL) };
const [ANTICIPATE_TURNS, AVOIDANCE, SEPARATION, SHORTEN_BY_SIGHT, SHORTEN_BY_SEARCH] =
  [1, 2, 4, 8, 16];
const AGENT = {
  radius: plan.radius,
  maxSpeed: plan.speed,
  maxAcceleration: plan.acceleration,
  pathOptimizationRange: 30 * plan.radius,
  separationWeight: 0.5,
  updateFlags: ANTICIPATE_TURNS | AVOIDANCE | SEPARATION,
};
// Tuned agents look 1.2 m and not 2.5 m, try fewer velocities, and do not shorten paths.
const SETTINGS = {
  ordinary: {
    agent: { ...AGENT, updateFlags: AGENT.updateFlags | SHORTEN_BY_SIGHT | SHORTEN_BY_SEARCH },
    sampling: {},
  },
  tuned: {
    agent: { ...AGENT, collisionQueryRange: 1.2 },
    sampling: { adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 1 },
  },
}[process.argv[3]];

const point = ([x, z]) => ({ x, y: 0, z });

// The floor is squares of a metre, with a hole for each block.
function bake() {
  const vertices = [];
  const triangles = [];
  for (let x = 0; x < plan.side; x++) {
    for (let z = 0; z < plan.side; z++) {
      if (plan.blocks.some(([x0, z0, x1, z1]) => x >= x0 && x < x1 && z >= z0 && z < z1)) continue;
      triangles.push(...[0, 1, 2, 0, 2, 3].map((corner) => vertices.length / 3 + corner));
      vertices.push(x, 0, z, x, 0, z + 1, x + 1, 0, z + 1, x + 1, 0, z);
    }
  }
  const baked = generateSoloNavMesh(vertices, triangles, MESH);
  if (!baked.success) throw new Error(`Recast could not bake the level: ${baked.error}`);
  return baked.navMesh;
}

await init();
const crowd = new Crowd(bake(), { maxAgents: plan.starts.length, maxAgentRadius: plan.radius });
const avoidance = crowd.raw.getObstacleAvoidanceParams(0);
crowd.raw.setObstacleAvoidanceParams(0, Object.assign(avoidance, SETTINGS.sampling));

const walkers = plan.starts.map((start, i) => (
  { agent: crowd.addAgent(point(start), SETTINGS.agent), ends: plan.ends[i].map(point), legs: 0 }
));

function send({ agent, ends, legs }) {
  if (!agent.requestMoveTarget(ends[legs % 2])) throw new Error('a goal is not on the mesh');
}

function turnArrivalsRound() {
  for (const walker of walkers) {
    const { x, z } = walker.agent.position();
    const goal = walker.ends[walker.legs % 2];
    if (Math.hypot(goal.x - x, goal.z - z) >= plan.arrived) continue;
    walker.legs++;
    send(walker);
  }
}

const WAITING = [
  Raw.Module.DT_CROWDAGENT_TARGET_WAITING_FOR_QUEUE,
  Raw.Module.DT_CROWDAGENT_TARGET_WAITING_FOR_PATH,
];
const samples = [];
let waited = 0;

function takeSample() {
  samples.push(walkers.map(({ agent, legs }) => [agent.position().x, agent.position().z, legs]));
  waited += walkers.filter(({ agent }) => WAITING.includes(agent.raw.targetState)).length;
}

walkers.forEach(send);
let ms = 0;
for (let tick = -plan.warm_up_ticks; tick < plan.timed_ticks; tick++) {
  const start = performance.now();
  crowd.update(1 / plan.rate);
  if (tick >= 0) ms += performance.now() - start;
  turnArrivalsRound();
  if (tick >= -1 && (tick + 1) % plan.sample_ticks === 0) takeSample();
}
const waiting = (100 * waited) / samples.length / walkers.length;
console.log(JSON.stringify({ seconds: ms / 1000, waiting, samples }));
