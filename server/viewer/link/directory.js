// Keeps the list of the worlds that the server, or its cluster, has.
//
// In a cluster, `worlds` asks every server, and the connection's other requests wait for it. So once
// there are known to be several worlds, it is sent only while the list is needed.

const FRESH_MS = 2000;
// How often a page with one world looks for a second.
const ALONE_MS = 5000;
const STORAGE_KEY = "worlds";
const MAX_SPARES = 8;
// It puts dungeon-9 before dungeon-10.
const names = new Intl.Collator("en", { numeric: true });

export class Directory {
  worlds = [];
  // The error of the last try to fetch the list, or null.
  error = null;
  // Whether there has been any world but the one shown.
  several = false;
  #link;
  #askedAt = -Infinity;
  #busy = false;
  // While the world shown cannot be reached: a connection to any other, and the tries to open one.
  #spare = null;
  #tries = 0;

  constructor(link) {
    this.#link = link;
  }

  find(name) {
    return this.worlds.find((world) => world.name === name);
  }

  // Has the next `update` ask, however lately the last did.
  expire() {
    this.#askedAt = -Infinity;
  }

  // Call this often. `needed` says that the list is being shown, or explains a lost connection.
  async update(needed) {
    if (this.#link.live.connected) this.#closeSpare();
    const wait = needed ? FRESH_MS : this.several ? Infinity : ALONE_MS;
    if (this.#busy || document.hidden || performance.now() - this.#askedAt < wait) return;
    this.#busy = true;
    try {
      this.#keep(await (await this.#connection()).worlds());
    } catch (error) {
      this.error = error;
    }
    [this.#busy, this.#askedAt] = [false, performance.now()];
  }

  #keep(worlds) {
    [this.worlds, this.error] = [worlds.sort((a, b) => names.compare(a.name, b.name)), null];
    this.several ||= worlds.some(({ name }) => name !== this.#link.world);
    // One world of each server that is up. They outlast a reload, which may find its own world down.
    const byServer = new Map(worlds.filter(({ actors }) => actors !== undefined).map(({ server, name }) => [server, name]));
    const spares = [...byServer].map(([server, name]) => (this.find(server)?.server === server ? server : name));
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.several ? spares.slice(0, MAX_SPARES) : []));
  }

  async #connection() {
    const link = this.#link;
    if (link.live.connected) return link.live;
    if (this.#spare?.connected) return this.#spare;
    // With no name, the server chooses. That may be the very world that is down, so it is tried last.
    const choices = [...(JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? []).filter((name) => name !== link.world), undefined];
    this.#closeSpare();
    return (this.#spare = link.another(choices[this.#tries++ % choices.length])).connect();
  }

  #closeSpare() {
    this.#spare?.close();
    this.#spare = null;
  }
}
