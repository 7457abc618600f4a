// Bakes a mesh with Recast, and times Detour's paths on it.
// Usage: node mesh_detour.mjs FILE
// FILE is JSON with `vertices` and `triangles`, as flat lists, and `problems`, which are pairs of
// points. All have z up, as Garrison has.

import { readFileSync } from 'node:fs';
import { NavMeshQuery, init } from 'recast-navigation';
import { generateSoloNavMesh } from 'recast-navigation/generators';

const PASSES = 10;
const CELL = 0.2;
const CELL_HEIGHT = 0.1;
// A body of radius 0.4 m and height 1.8 m, which steps 0.5 m and climbs 45 degrees.
const SETTINGS = {
  cs: CELL,
  ch: CELL_HEIGHT,
  walkableRadius: Math.round(0.4 / CELL),
  walkableHeight: Math.round(1.8 / CELL_HEIGHT),
  walkableClimb: Math.round(0.5 / CELL_HEIGHT),
  walkableSlopeAngle: 45,
  maxEdgeLen: Math.round(12 / CELL),
};

function timed(work) {
  const start = performance.now();
  const result = work();
  return [result, performance.now() - start];
}

const level = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const yUp = level.vertices.map((_, i, all) => all[i + [0, 1, -1][i % 3]]);
const problems = level.problems.map((ends) => ends.map(([x, y, z]) => ({ x, y: z, z: y })));

await init();
const [baked, bakeMs] = timed(() => generateSoloNavMesh(yUp, level.triangles, SETTINGS));
if (!baked.success) throw new Error(`Recast could not bake the mesh: ${baked.error}`);
const query = new NavMeshQuery(baked.navMesh, { maxNodes: 8192 });

let found = 0;
const passes = [];
for (let pass = 0; pass < PASSES; pass++) {
  const [ways, ms] = timed(() => problems.map(([from, to]) => query.computePath(from, to)));
  found = ways.filter((way) => way.success).length;
  passes.push(ms);
}
const medianMs = passes.sort((a, b) => a - b)[PASSES / 2];
console.log(JSON.stringify({ found, bake_ms: bakeMs, ms_per_path: medianMs / problems.length }));
