// Battle groups: their overlays, their panel, and the tool that gives them orders.

import { bar, byId, make, row, render, humanize } from "./dom.js";
import { RADIANS } from "./draw.js";

const LABELS_FROM = 1.6; // pixels to a metre
const PICK_MARGIN = 2; // metres
const FORMATIONS = { Digit1: "line", Digit2: "column", Digit3: "square", Digit4: "wedge" };
const ORDER_KEYS = { KeyH: "group_hold", KeyB: "group_fall_back", KeyE: "group_ability", KeyO: "group_pour", KeyD: "group_drop" };
// The order that a click on each kind of siege piece gives.
const PIECE_ORDERS = { gate: "group_batter", wall: "group_dock", ram: "group_pick_up", tower: "group_pick_up", ladder: "group_throw_down" };

export const groupsOf = (mirror) => [...mirror.things.values()].filter(({ kind }) => kind === "group");

// The world position of a point that is given in metres ahead of a group's centre, and to its
// right.
export function localToWorld({ x, y, heading }, ahead, right) {
  const [across, down] = [Math.cos(heading * RADIANS), Math.sin(heading * RADIANS)];
  return [x + across * ahead - down * right, y + down * ahead + across * right];
}

function drawGroup({ painter, sides, group: selectedGroup }, group) {
  const { colour } = sides.style(group.side);
  const [front, wing] = [group.depth / 2 + 0.5, group.width / 2 + 0.5];
  const outline = [[front, 0.8], [front, wing], [-front, wing], [-front, -wing], [front, -wing], [front, -0.8], [front + 1.8, 0], [front, 0.8]];
  const stroke = group.group === selectedGroup ? "#f4f7fb" : `${colour}90`;
  if (!group.routing) painter.line(outline.map((corner) => localToWorld(group, ...corner)), { stroke, width: group.controlled ? 2.5 : 1 });
  if (painter.camera.scale < LABELS_FROM) return;
  const [half, y] = [painter.pixels(14), group.y + painter.pixels(5)];
  painter.line([[group.x - half, y], [group.x + half, y]], { stroke: "#12161c", width: 4 });
  painter.line([[group.x - half, y], [group.x + half * (2 * group.morale - 1), y]], { stroke: group.morale < 0.4 ? "#ff7d6e" : "#7fd6a0", width: 3 });
  painter.text(group.routing ? "routing" : humanize(group.tactic ?? (group.controlled ? "yours" : "")), [group.x, group.y], "#f4f7fb");
  if (!group.routing) painter.text(humanize(group.order), [group.x, group.y], colour, 19);
}

export const BATTLE_OVERLAYS = [
  {
    name: "Groups' goals",
    on: true,
    draw({ painter, mirror, sides, here }) {
      for (const group of groupsOf(mirror).filter(here).filter(({ order }) => order !== "hold" && order !== "flee")) {
        const [stroke, goal] = [`${sides.style(group.side).colour}70`, [group.goal_x, group.goal_y]];
        painter.line([[group.x, group.y], goal], { stroke, dash: group.order === "attack" ? [] : [4, 4] });
        painter.circle(goal, painter.pixels(3), { fill: stroke });
      }
    },
  },
  {
    name: "Groups",
    on: true,
    above: true,
    byFloor: true,
    draw: (scene) => groupsOf(scene.mirror).filter(scene.here).forEach((group) => drawGroup(scene, group)),
  },
];

export function showGroup(why) {
  byId("group").hidden = !why;
  if (!why) return;
  const scored = (entries, label) => entries.sort((a, b) => b[1] - a[1]).map(([name, score]) => row(label(name), bar(score.toFixed(2), Math.min(Math.max(score, 0), 1))));
  render(byId("group"), { ...why, timers: null }, () => [
    make("h2", {}, `Group ${why.name ?? why.group}`),
    row("Figures", String(why.members.length)),
    row("Led by", humanize(why.led_by)),
    row("Objective", why.objective ?? "none"),
    row("Tactic", humanize([why.tactic ?? "none", why.state.phase].filter(Boolean).join(", "))),
    row(`Order: ${humanize(why.order)}${why.target ? ` group ${why.target}` : ""}`, why.reason),
    ...scored(Object.entries(why.bids), (tactic) => (why.tactic === "reserves" ? `priority of ${tactic}` : `bid of ${humanize(tactic)}`)),
    ...scored(why.outcomes.map(({ group, outcome }) => [group, outcome]), (group) => `against group ${group}`),
  ]);
}

export class GroupOrders {
  constructor(viewer) {
    this.viewer = viewer;
  }

  get #own() {
    return groupsOf(this.viewer.client.mirror).find(({ group }) => group === this.viewer.group);
  }

  hint = () =>
    this.#own
      ? "Click the ground to move, or an enemy group to attack; with Shift, at a run. H holds, B falls back, E uses its ability, 1–4 change formation, A hands it to the AI. In a siege, click a gate, a wall or an engine; O pours oil, and D drops an engine."
      : "Click a group to inspect it. Your first order takes it over.";

  #thingAt(things, [x, y], margin) {
    return things.find((thing) => {
      const [ahead, right] = localToWorld({ x: 0, y: 0, heading: -thing.heading }, x - thing.x, y - thing.y);
      return Math.abs(ahead) < thing.depth / 2 + margin && Math.abs(right) < thing.width / 2 + margin;
    });
  }

  #orderFor(own, piece) {
    const defends = this.viewer.sieges.some(({ sides }) => sides.defender === own.side);
    if (!piece || (piece.state !== "standing" && piece.kind !== "ladder") || defends !== (piece.kind === "ladder")) return null;
    return own.order_type === "artillery" ? "group_batter" : PIECE_ORDERS[piece.kind];
  }

  click(at, running) {
    const [{ viewer }, own, { mirror }] = [this, this.#own, this.viewer.client];
    const other = this.#thingAt(groupsOf(mirror).filter((group) => viewer.worldMap.shows(group)), at, PICK_MARGIN);
    const piece = this.#thingAt([...mirror.things.values()].filter(({ kind }) => kind in PIECE_ORDERS).reverse(), at, 0.5);
    const [gait, siegeOrder] = [running ? "run" : undefined, own && this.#orderFor(own, piece)];
    if (siegeOrder) viewer.command({ do: siegeOrder, group: own.group, thing: piece.id });
    else if (!own || other?.side === own.side) viewer.group = other?.group ?? null;
    else if (other) viewer.command({ do: "group_attack", group: own.group, target: other.group, gait });
    else viewer.command({ do: "group_move", group: own.group, to: at, gait });
  }

  // Returns whether the key was an order.
  press({ code }) {
    const order = code in FORMATIONS ? { do: "group_form", formation: FORMATIONS[code] } : code === "KeyA" ? { do: "group_control", player: false } : code in ORDER_KEYS && { do: ORDER_KEYS[code] };
    if (order && this.#own) this.viewer.command({ ...order, group: this.#own.group });
    return Boolean(order && this.#own);
  }
}
