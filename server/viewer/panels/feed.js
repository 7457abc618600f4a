// The event feed. Each entry remembers where it happened, so that a click can go there.

import { byId, make, render, humanize } from "../dom.js";

const MAX_KEPT = 2000;
const MAX_SHOWN = 80;
// The fields of an event that are hidden, or that its text already includes.
const OMITTED_FIELDS = ["seq", "tick", "kind", "actor", "thing", "target", "by", "door", "state", "at", "line", "level", "cause", "console", "area", "elevated", "what", "lure", "action", "technique", "ability", "buff", "item", "how", "set", "sim_event", "pack", "reaction", "spell", "light", "on", "slot"];
const VERBS = {
  alarm: ({ area }) => `raised the alarm${area ? ` in ${area}` : ""}:`,
  alarm_level: ({ area, level }) => `alarm in ${area}: ${humanize(level)}`,
  alertness: ({ level }) => `is now ${humanize(level)}`,
  console: ({ console, state }) => `${console}: ${state}`,
  context_action: ({ action }) => humanize(action),
  disturbed: ({ cause }) => `disturbed (${humanize(cause)})`,
  lure: ({ what, state }) => `${what} ${state}`,
  pack: ({ pack, state }) => `pack ${pack} ${state}`,
  pack_behaviour: ({ pack, behaviour, reason }) => `pack ${pack} ${reason}: ${behaviour}`,
  pack_reaction: ({ pack, reaction }) => `pack ${pack} reacts: ${reaction}`,
  cast: ({ spell }) => `cast ${spell} at`,
  talk: ({ line }) => `says “${line}”`,
  technique: ({ technique }) => `${humanize(technique)} at`,
  ability: ({ ability }) => `used ${ability}`,
  buff: ({ buff }) => buff,
  item: ({ item, how }) => `${item} ${humanize(how)}`,
  attached: ({ how }) => (how === "riding" ? "mounted" : "took up"),
  detached: () => "parted from",
  set: ({ set, state }) => `set ${set} ${state}`,
  sim_event: ({ sim_event: name, state }) => `${name} ${state}`,
  guide: ({ state }) => `is ${state}:`,
  light: ({ actor, light, on }) => (actor ? `${on ? "lit" : "put out"} ${light}` : `${light} ${on ? "is lit" : "went out"}`),
  loaded: ({ slot }) => `loaded the saved game ${slot}`,
  thrown: () => "seized",
  attack: () => "attacked",
  called_for_help: () => "called for help against",
  door: ({ door, state }) => `${state === "open" ? "opened" : state} ${door}`,
};

const asText = (value) => (typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : value);

export class Feed {
  #entries = [];
  #known = new Map();
  #hovered = false;

  constructor(jump) {
    this.jump = jump;
    // Freeze the list while the pointer is over it, because a moving list is hard to click.
    byId("feed").onpointerenter = () => (this.#hovered = true);
    byId("feed").onpointerleave = () => (this.#hovered = false);
  }

  clear() {
    this.#entries = [];
    this.#known.clear();
  }

  onFrame(frame, mirror) {
    const find = (id) => mirror.actors.get(id) ?? this.#known.get(id);
    const name = (id) => find(id)?.name ?? `${find(id)?.type ?? "actor"} #${id}`;
    // When a recording is rewound, drop the events that have not happened yet.
    if (frame.full) this.#entries = this.#entries.filter(({ event }) => event.seq < (frame.events[0]?.seq ?? frame.seq + 1));
    // What came before a load did not happen in this world, and its ids may now be of others.
    const load = frame.events.findLastIndex(({ kind }) => kind === "loaded");
    if (load >= 0) this.clear();
    for (const event of frame.events.slice(Math.max(load, 0)).slice(-MAX_KEPT)) {
      const parts = [event.actor && name(event.actor), VERBS[event.kind]?.(event) ?? humanize(event.kind)];
      if (event.target) parts.push(name(event.target));
      if (event.by) parts.push(`by ${name(event.by)}`);
      for (const [key, value] of Object.entries(event)) {
        if (OMITTED_FIELDS.includes(key) || value === null || event.kind === "pack_behaviour") continue;
        parts.push(`(${key} ${key === "told" ? value.map(name).join(", ") : asText(value)})`);
      }
      const place = mirror.things.get(event.thing) ?? find(event.actor) ?? find(event.target);
      const text = parts.filter(Boolean).join(" ");
      this.#entries.push({ event, text, at: place && [place.x, place.y, place.z] });
    }
    this.#entries = this.#entries.slice(-MAX_KEPT);
    // An actor that leaves is forgotten only now, so that this frame's events can still name it.
    if (frame.full) this.#known.clear();
    for (const id of frame.left) this.#known.delete(id);
    for (const actor of frame.entered) this.#known.set(actor.id, actor);
  }

  show(selected, rate) {
    if (this.#hovered) return;
    const wanted = humanize(byId("filter").value).toLowerCase().split(/\s+/);
    const concerns = ({ actor, target, by }) => !byId("only-selected").checked || (selected && [actor, target, by].includes(selected));
    const matches = ({ event, text }) => concerns(event) && wanted.every((word) => text.toLowerCase().includes(word));
    const entries = this.#entries.filter(matches).slice(-MAX_SHOWN).reverse();
    render(byId("feed"), entries.map(({ event }) => event.seq), () =>
      entries.map(({ event, text, at }) => {
        const onclick = () => this.jump(at, event.actor ?? event.target);
        const time = make("time", {}, `${(event.tick / rate).toFixed(1)} s`);
        return make("button", { onclick, className: event.kind === "died" ? "died" : "" }, time, make("span", {}, text));
      }),
    );
  }
}
