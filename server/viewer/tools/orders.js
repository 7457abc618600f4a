// The Command tool, which selects battle groups and gives them orders.

import { actorsNear, groupAround, groupLabelAt, isOnFigure, relation } from "./picking.js";
import { boxContains } from "../map/geometry.js";
import { siegeOrder } from "./siege_orders.js";

// A click means a figure that is within the larger of these.
const PICK_METRES = 2;
const PICK_PIXELS = 8;
const PIECE_MARGIN = 0.5; // metres
// Of the pieces under a click, it means the first of these kinds.
const PIECE_KINDS = ["ladder", "ram", "tower", "gate", "wall"];
const ORDERS = {
  Digit1: { do: "group_form", formation: "line" },
  Digit2: { do: "group_form", formation: "column" },
  Digit3: { do: "group_form", formation: "square" },
  Digit4: { do: "group_form", formation: "wedge" },
  KeyH: { do: "group_hold" },
  KeyB: { do: "group_fall_back" },
  KeyE: { do: "group_ability" },
  KeyA: { do: "group_control", player: false },
  KeyO: { do: "group_pour" },
  KeyD: { do: "group_drop" },
};
const KEYS = [
  ["Click", "Select a group, move the selected one, or attack an enemy with it"],
  ["Shift + click", "Move or attack at a run"],
  ["H", "Hold"],
  ["B", "Fall back"],
  ["E", "Use the group's ability"],
  ["1–4", "Form a line, a column, a square or a wedge"],
  ["A", "Hand the group back to the AI"],
];
const SIEGE_KEYS = [
  ["Click a gate", "Batter it"],
  ["Click a wall", "Bring a tower or ladders to it, or bombard it"],
  ["Click an engine", "Push a free ram or tower, or throw ladders down"],
  ["O", "Pour oil"],
  ["D", "Leave the ram or tower"],
];

export class CommandTool {
  watches = true;

  constructor(viewer, tools) {
    this.viewer = viewer;
    this.tools = tools;
  }

  // The number of the group that takes orders, or null.
  get #ordered() {
    return this.tools.commands ? (this.viewer.group ?? null) : null;
  }

  get hint() {
    if (!this.tools.commands) return "Click a group to select it.";
    if (this.#ordered === null) return "Click a group to select it; an order then takes it over.";
    return `Click the ground to move group ${this.#ordered}, or an enemy to attack.`;
  }

  get keys() {
    if (!this.tools.commands) return [["Click", "Select a group"]];
    return this.viewer.sieges.length ? [...KEYS, ...SIEGE_KEYS] : KEYS;
  }

  // What is at a point: the `piece`, and the groups that are `clicked` on, `nearest` and `onPiece`.
  #look(at) {
    const { viewer, viewer: { worldMap, camera } } = this;
    const things = [...viewer.client.mirror.things.values()];
    const groups = things.filter(({ kind }) => kind === "group");
    const numbered = (number) => groups.find(({ group }) => group === number);
    const pieces = PIECE_KINDS.flatMap((kind) => things.filter((thing) => thing.kind === kind && thing.state !== "destroyed"));
    const under = (margin) => pieces.find((one) => boxContains(one, at[0], at[1], margin));
    const piece = under(0) ?? under(PIECE_MARGIN);
    const near = actorsNear(viewer, at, Math.max(PICK_METRES, PICK_PIXELS / camera.scale), (actor) => actor.alive && actor.group && worldMap.shows(actor));
    const clicked = groupLabelAt(viewer, at) ?? (near[0] && isOnFigure(viewer, at, near[0]) ? near[0].group : undefined);
    // A click between the figures on a wall means them. Those beside a gate do not hide the gate.
    const onPiece = piece && near.find(({ x, y }) => boxContains(piece, x, y, piece.kind === "wall" ? PIECE_MARGIN : 0));
    const nearest = numbered(near[0]?.group) ?? groupAround(groups.filter((group) => worldMap.shows(group)), at, PIECE_MARGIN);
    return { groups, pieces, piece, clicked: numbered(clicked), nearest, onPiece: numbered(onPiece?.group ?? piece?.group) };
  }

  #select(group) {
    this.viewer.selectGroup(group?.group ?? null);
  }

  #orderFor(own, at, { pieces, piece, clicked, nearest, onPiece }, gait) {
    const other = clicked ?? (piece ? onPiece : nearest);
    const enemy = other && relation(this.viewer, own.side, other.side) === "hostile" ? other : null;
    const special = piece && (enemy || !clicked || clicked.group === own.group) && siegeOrder(this.viewer, own, enemy, piece, pieces);
    if (special) return typeof special === "string" ? special : { ...special, group: own.group };
    if (enemy) return { do: "group_attack", group: own.group, target: enemy.group, gait };
    if (other) return this.#select(other);
    return { do: "group_move", group: own.group, to: at, gait };
  }

  click(at) {
    const [number, found, gait] = [this.#ordered, this.#look(at), this.tools.pointer.shift ? "run" : undefined];
    if (number === null) return this.#select(found.clicked ?? found.nearest);
    const isOwn = ({ group }) => group === number;
    return this.tools.order(async () => {
      // The mirror has only the groups that are in view.
      const own = found.groups.find(isOwn) ?? (await this.viewer.client.query("groups")).find(isOwn);
      return own ? this.#orderFor(own, at, found, gait) : this.#select(found.clicked ?? found.nearest);
    });
  }

  // Returns whether the key was an order.
  press({ code, repeat }) {
    const group = this.#ordered;
    if (group === null || !(code in ORDERS)) return false;
    if (!repeat) this.tools.order(() => ({ ...ORDERS[code], group }));
    return true;
  }
}
