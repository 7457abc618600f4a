// Keeps the latest report of each actor, and sends them together, at most once a tick.

// Well within what a server takes in one message.
const MOST_ROWS = 1024;

export class Reports {
  #send;
  #rows = new Map();
  #nextAt = 0;
  #interval = 0;
  #timer;

  constructor(send) {
    this.#send = send;
  }

  add(row, rate) {
    this.#interval = 1000 / rate;
    if (!this.#rows.size) {
      // A browser slows the timers of a hidden page, so one is used only to wait.
      const wait = this.#nextAt - performance.now();
      if (wait > 0) this.#timer = setTimeout(() => this.flush(), wait);
      else queueMicrotask(() => this.flush());
    }
    // It goes last, since the actor may also be there by its name or its id.
    this.#rows.delete(row[0]);
    this.#rows.set(row[0], row);
    if (this.#rows.size >= MOST_ROWS) this.flush();
  }

  flush() {
    if (!this.#rows.size) return;
    const [places, now] = [[...this.#rows.values()], performance.now()];
    this.clear();
    // A message that was a little late does not delay the next.
    this.#nextAt = Math.min(Math.max(this.#nextAt, now - this.#interval / 2), now) + this.#interval;
    this.#send({ op: "report", places });
  }

  clear() {
    clearTimeout(this.#timer);
    this.#rows.clear();
  }
}
