// The Command tool, which gives orders to battle groups.

import { groupsOf, localToWorld } from "../overlays/battles.js";

const PICK_MARGIN = 2; // metres
const FORMATIONS = { Digit1: "line", Digit2: "column", Digit3: "square", Digit4: "wedge" };
const ORDER_KEYS = { KeyH: "group_hold", KeyB: "group_fall_back", KeyE: "group_ability", KeyO: "group_pour", KeyD: "group_drop" };
// The order that a click on each kind of siege piece gives.
const PIECE_ORDERS = { gate: "group_batter", wall: "group_dock", ram: "group_pick_up", tower: "group_pick_up", ladder: "group_throw_down" };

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
    else if (!own || other?.side === own.side) viewer.selectGroup(other?.group ?? null);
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
