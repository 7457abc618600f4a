// The player's keys that act for as long as they are held: steering and blocking.
//
// Their commands expire, so that the player stops if the page is closed. `send` renews them.

const DIRECTIONS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const BLOCKS = { KeyG: "high", KeyV: "low" };
const LASTS_SECONDS = 1;
const RENEW_MS = 250;

export class HeldKeys {
  // In the order in which they went down.
  #down = new Set();
  #steered = null;
  #guard = "none";
  #renewedAt = 0;

  constructor(viewer) {
    this.viewer = viewer;
  }

  get steering() {
    return this.#steered !== null;
  }

  // Returns whether it is a key to hold.
  press(code) {
    const held = code in DIRECTIONS || code in BLOCKS;
    if (held) this.#down.add(code);
    return held;
  }

  release(code) {
    this.#down.delete(code);
  }

  releaseAll() {
    this.#down.clear();
  }

  // `player` is null if there is none that may be given orders.
  send(player, gait) {
    if (!player) {
      [this.#steered, this.#guard] = [null, "none"];
      return;
    }
    const renew = performance.now() - this.#renewedAt > RENEW_MS;
    if (renew) this.#renewedAt = performance.now();
    // The server counts simulated seconds, which a faster world uses up sooner.
    const common = { actor: player.id, seconds: LASTS_SECONDS * Math.max(this.viewer.status?.speed ?? 1, 1) };
    this.#steer(common, gait, renew);
    this.#block(common, renew);
  }

  #steer(common, gait, renew) {
    const [x, y] = [0, 1].map((axis) => [...this.#down].reduce((sum, code) => sum + (DIRECTIONS[code]?.[axis] ?? 0), 0));
    const heading = x || y ? (Math.atan2(y, x) * 180) / Math.PI : null;
    const order = heading === null ? null : `${heading} ${gait}`;
    if (order !== this.#steered || (order && renew)) this.viewer.command({ do: "steer", ...common, heading, gait });
    this.#steered = order;
  }

  #block(common, renew) {
    const stance = BLOCKS[[...this.#down].findLast((code) => code in BLOCKS)] ?? "none";
    if (stance === this.#guard && (stance === "none" || !renew)) return;
    this.#guard = stance;
    // A player that is reeling from a blow is refused. The next renewal raises its guard.
    this.viewer.client.command({ do: "block", ...common, stance }).catch(() => {});
  }
}
