// The "skirmish" workload on Yuka: two sides that see, remember, chase and fight.
// Usage: node skirmish_yuka.mjs [AGENTS] [SIMULATED_SECONDS]

import {
  AABB, CellSpacePartitioning, GameEntity, MemorySystem, SeekBehavior, SeparationBehavior,
  State, StateMachine, Vector3, Vehicle, Vision, WanderBehavior,
} from 'yuka';

const agentCount = Number(process.argv[2] ?? 1000);
const seconds = Number(process.argv[3] ?? 10);
if (!Number.isInteger(agentCount) || agentCount < 1 || !Number.isFinite(seconds) || seconds <= 0) {
  console.error('usage: skirmish [AGENTS] [SIMULATED_SECONDS]');
  process.exit(2);
}

// Metres, seconds and radians. The ground is the x/z plane.
const TICK_RATE = 30;
const TICKS_PER_LOOK = 3;
const WARM_UP_SECONDS = 2;
const AREA_PER_AGENT = 100;
const AGENTS_PER_BOX = 10;
const BOX_SIZE = 4;
const SIGHT_RANGE = 20;
const FIELD_OF_VIEW = (120 * Math.PI) / 180;
const MEMORY_SPAN = 3;
const SEPARATION_RADIUS = 2;
const WALK_SPEED = 1.5;
const RUN_SPEED = 4.5;
const REACH = 2;
const TICKS_PER_HIT = TICK_RATE;
const DAMAGE = 25;
const HEALTH = 100;
const CELL_SIZE = 20;

// Yuka's wander behaviour draws from Math.random, so that is where the seeded generator goes.
const seed = Int32Array.of(20240229);
Math.random = () => {
  seed[0] = Math.imul(seed[0], 1664525) + 1013904223;
  return (seed[0] >>> 0) / 2 ** 32;
};

let tick = 0;
let now = 0;
const totals = { deaths: 0, hits: 0, engaged: 0 };

// --- World ---

const worldSize = Math.sqrt(agentCount * AREA_PER_AGENT);
const half = worldSize / 2;
const randomCoordinate = () => Math.random() * worldSize - half;

// CellSpacePartitioning.query() walks every cell in the world, so cells are indexed directly.
const columns = Math.max(1, Math.floor(worldSize / CELL_SIZE));
const grid = new CellSpacePartitioning(worldSize, 1, worldSize, columns, 1, columns);
const columnOf = (coordinate) =>
  Math.max(0, Math.min(columns - 1, Math.floor(((coordinate + half) / worldSize) * columns)));

function cellIndicesOverlapping(aabb, margin) {
  const indices = [];
  for (let x = columnOf(aabb.min.x - margin); x <= columnOf(aabb.max.x + margin); x++) {
    for (let z = columnOf(aabb.min.z - margin); z <= columnOf(aabb.max.z + margin); z++) {
      indices.push(x * columns + z);
    }
  }
  return indices;
}

// Blocks sight but not movement. A ray/box test is cheaper than Yuka's triangle meshes.
class Box extends GameEntity {
  constructor(x, z) {
    super();
    const centre = new Vector3(x, 0, z);
    this.aabb = new AABB().fromCenterAndSize(centre, new Vector3(BOX_SIZE, BOX_SIZE, BOX_SIZE));
  }

  lineOfSightTest(ray, intersectionPoint) {
    return ray.intersectAABB(this.aabb, intersectionPoint);
  }
}

// For each cell, the cells and the boxes that can be in sight from somewhere inside it.
const cellsInSight = grid.cells.map((cell) =>
  cellIndicesOverlapping(cell.aabb, SIGHT_RANGE).map((index) => grid.cells[index]));
const boxesInSight = grid.cells.map(() => []);
for (let i = 0; i < Math.floor(agentCount / AGENTS_PER_BOX); i++) {
  const box = new Box(randomCoordinate(), randomCoordinate());
  for (const index of cellIndicesOverlapping(box.aabb, SIGHT_RANGE)) boxesInSight[index].push(box);
}

// --- Behaviour ---

class Wander extends State {
  enter(agent) {
    agent.steer(WALK_SPEED, agent.wander);
  }

  execute(agent) {
    if (agent.target !== null) agent.brain.changeTo('chase');
  }
}

class Chase extends State {
  enter(agent) {
    agent.steer(RUN_SPEED, agent.seek);
  }

  execute(agent) {
    if (agent.target === null) agent.brain.changeTo('wander');
    else if (agent.canReachTarget()) agent.brain.changeTo('attack');
  }
}

class Attack extends State {
  enter(agent) {
    agent.steer(0, null);
  }

  execute(agent) {
    if (agent.target === null) agent.brain.changeTo('wander');
    else if (!agent.canReachTarget()) agent.brain.changeTo('chase');
    else if (tick >= agent.nextHitTick) agent.hit(agent.target.entity);
  }
}

const STATES = { wander: new Wander(), chase: new Chase(), attack: new Attack() };
const COS_HALF_VIEW = Math.cos(FIELD_OF_VIEW / 2);
const facing = new Vector3();

class Agent extends Vehicle {
  constructor(id) {
    super();
    this.side = Math.random() < 0.5 ? 0 : 1;
    this.lookPhase = id % TICKS_PER_LOOK;
    this.cellIndex = -1;
    this.updateOrientation = false; // face() is cheaper than Yuka's general 3D lookAt()

    this.vision = new Vision(this);
    this.vision.range = SIGHT_RANGE;
    this.vision.fieldOfView = FIELD_OF_VIEW;
    this.memory = new MemorySystem(this);
    this.memory.memorySpan = MEMORY_SPAN;

    this.wander = new WanderBehavior();
    this.seek = new SeekBehavior();
    this.seek.weight = 4;
    this.steering.add(new SeparationBehavior()).add(this.seek).add(this.wander);

    this.brain = new StateMachine(this);
    for (const [name, state] of Object.entries(STATES)) this.brain.add(name, state);
    this.spawn();
  }

  // Also replaces the dead: the object is reused, and records older than spawnTime are void.
  spawn() {
    const heading = Math.random() * 2 * Math.PI;
    this.position.set(randomCoordinate(), 0, randomCoordinate());
    this.velocity.set(Math.sin(heading), 0, Math.cos(heading)).multiplyScalar(WALK_SPEED);
    this.face(this.velocity.x, this.velocity.z);
    this.cellIndex = grid.updateEntity(this, this.cellIndex);
    this.spawnTime = now;
    this.health = HEALTH;
    this.nextHitTick = 0;
    this.target = null; // a MemoryRecord
    this.neighbors.length = 0;
    this.memory.clear();
    this.brain.changeTo('wander');
  }

  update(delta) {
    if (tick % TICKS_PER_LOOK === this.lookPhase) {
      this.look();
      this.chooseTarget();
    } else if (this.target !== null && this.isStale(this.target)) {
      this.chooseTarget();
    }
    this.brain.update();

    const { position, velocity } = this;
    if (this.maxSpeed > 0) {
      super.update(delta);
      if (Math.abs(position.x) > half) velocity.x = -Math.sign(position.x) * Math.abs(velocity.x);
      if (Math.abs(position.z) > half) velocity.z = -Math.sign(position.z) * Math.abs(velocity.z);
      this.face(velocity.x, velocity.z);
      this.cellIndex = grid.updateEntity(this, this.cellIndex);
    } else {
      const enemy = this.target.entity.position;
      this.face(enemy.x - position.x, enemy.z - position.z);
    }
    return this;
  }

  // One scan of the surrounding cells finds both visible enemies and neighbours to keep clear of.
  look() {
    const { position, neighbors, vision } = this;
    neighbors.length = 0;
    vision.obstacles = boxesInSight[this.cellIndex];
    this.getDirection(facing);

    for (const cell of cellsInSight[this.cellIndex]) {
      for (const other of cell.entries) {
        const dx = other.position.x - position.x;
        const dz = other.position.z - position.z;
        const distanceSquared = dx * dx + dz * dz;
        if (distanceSquared > SIGHT_RANGE ** 2 || other === this) continue;
        if (distanceSquared < SEPARATION_RADIUS ** 2) neighbors.push(other);
        if (other.side === this.side) continue;
        // Vision tests the cone too, but at a much higher price for each rejection.
        if (dx * facing.x + dz * facing.z < COS_HALF_VIEW * Math.sqrt(distanceSquared)) continue;
        if (vision.visible(other.position)) this.remember(other);
      }
    }
  }

  remember(enemy) {
    const record = this.memory.getRecord(enemy) ?? this.memory.createRecord(enemy).getRecord(enemy);
    record.timeLastSensed = now;
    record.lastSensedPosition.copy(enemy.position);
  }

  isStale(record) {
    return now - record.timeLastSensed > this.memory.memorySpan
      || record.timeLastSensed <= record.entity.spawnTime;
  }

  // Forgets stale records and targets the nearest of the rest.
  chooseTarget() {
    const { records } = this.memory;
    let nearest = Infinity;
    this.target = null;
    for (let i = records.length - 1; i >= 0; i--) {
      const record = records[i];
      if (this.isStale(record)) {
        this.memory.deleteRecord(record.entity);
        continue;
      }
      const distanceSquared = this.position.squaredDistanceTo(record.lastSensedPosition);
      if (distanceSquared < nearest) {
        nearest = distanceSquared;
        this.target = record;
      }
    }
    if (this.target !== null) this.seek.target = this.target.lastSensedPosition;
  }

  steer(speed, behavior) {
    this.maxSpeed = speed;
    this.wander.active = behavior === this.wander;
    this.seek.active = behavior === this.seek;
    if (speed === 0) this.velocity.set(0, 0, 0);
  }

  // The quaternion that turns +z towards (x, z) about the vertical axis.
  face(x, z) {
    const length = Math.sqrt(x * x + z * z);
    if (length === 0) return;
    if (z === -length) this.rotation.set(0, 1, 0, 0);
    else this.rotation.set(0, x, 0, length + z).normalize();
  }

  canReachTarget() {
    return this.position.squaredDistanceTo(this.target.entity.position) <= REACH ** 2;
  }

  hit(enemy) {
    this.nextHitTick = tick + TICKS_PER_HIT;
    totals.hits++;
    enemy.health -= DAMAGE;
    if (enemy.health <= 0) {
      totals.deaths++;
      enemy.spawn();
    }
  }
}

// --- Measurement ---

const agents = Array.from({ length: agentCount }, (_, id) => new Agent(id));

// A plain loop: EntityManager's triggers, messages and children are not needed here.
function simulate(ticks) {
  for (let i = 0; i < ticks; i++) {
    // Updating in cell order keeps neighbours in the CPU cache, which matters in large worlds.
    if (tick % TICK_RATE === 0) agents.sort((a, b) => a.cellIndex - b.cellIndex);
    now = ++tick / TICK_RATE;
    for (const agent of agents) {
      agent.update(1 / TICK_RATE);
      if (agent.target !== null) totals.engaged++;
    }
  }
}

simulate(WARM_UP_SECONDS * TICK_RATE);
totals.deaths = totals.hits = totals.engaged = 0;

const ticks = Math.max(1, Math.round(seconds * TICK_RATE));
const start = performance.now();
simulate(ticks);
const elapsedMicroseconds = (performance.now() - start) * 1000;

const perAgentTick = (total) => Number((total / (agentCount * ticks)).toFixed(3));
console.log(JSON.stringify({
  npcs: agentCount,
  ticks,
  us_per_npc_tick: perAgentTick(elapsedMicroseconds),
  deaths: totals.deaths,
  hits: totals.hits,
  engaged_share: perAgentTick(totals.engaged),
}));
