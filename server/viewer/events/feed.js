// The list of events. For a live world it has those that were streamed; for a recording or the
// past it searches them all, and lists those on both sides of the present tick.

import { byId, counted, faint, link, make, percent, render, seconds } from "../dom.js";
import { CLASS_OF_KIND, NOTABLE_KINDS } from "./notable.js";
import { Stream } from "./stream.js";
import { ACTOR_FIELDS, hasWord, meaningsOf, searchable, wordsFor } from "./wording.js";

const FIRST_PAGE = 50;
const MAX_LISTED = 500;
const MAX_WORDS = 8;
const SEARCH_AGAIN_MS = 500;
const NOTHING_FOUND = { earlier: [], later: [], total: 0, indexed: 1 };

const worded = new WeakMap();
const textOf = (event) => worded.get(event) ?? worded.set(event, wordsFor(event)).get(event);

function hasWords(event, words) {
  const text = words.length && searchable(`${event.kind} ${textOf(event)} ${event.actors.map(({ id, type, side }) => `#${id} ${type} ${side}`)}`);
  return words.every((word) => hasWord(text, word));
}

export class Feed {
  stream = new Stream();
  #limit = FIRST_PAGE;
  #hovered = false;
  // The last streamed event that is listed. It stays while the list is being read.
  #shownSeq = 0;
  // The last search: its filter, its clock, when it was sent, and whether it is still under way.
  #asked = { filter: null, clock: null, when: 0, busy: false };
  #found = NOTHING_FOUND;
  #recentre = true;

  constructor(viewer) {
    this.viewer = viewer;
    // A list that moves is hard to click. A finger never leaves, so it does not count.
    byId("feed").onpointermove = ({ pointerType }) => (this.#hovered = pointerType === "mouse");
    byId("feed").onpointerleave = () => (this.#hovered = false);
    for (const id of ["filter", "only-notable", "only-selected"]) {
      byId(id).oninput = () => {
        [this.#limit, this.#recentre, this.#shownSeq, byId("feed").scrollTop] = [FIRST_PAGE, true, this.stream.lastSeq, 0];
        if (viewer.client.welcome) this.show();
      };
    }
  }

  reset() {
    this.stream.clear();
    [this.#found, this.#asked.filter] = [NOTHING_FOUND, null];
  }

  get #filter() {
    const { selected, group } = this.viewer;
    const onlySelected = byId("only-selected").checked;
    return {
      words: searchable(byId("filter").value).split(/\s+/).filter(Boolean).slice(0, MAX_WORDS),
      notable: byId("only-notable").checked,
      actor: onlySelected ? selected : null,
      group: onlySelected ? group : null,
      limit: this.#limit,
    };
  }

  show() {
    if (byId("events-tab").checkVisibility()) this.viewer.status.recording ? this.#showFound() : this.#showStreamed();
  }

  #showStreamed() {
    const { viewer, viewer: { interest, timeline, rewound } } = this;
    const { words, notable, actor, group, limit } = this.#filter;
    // A search leaves the list scrolled, and that would hold it still.
    if (this.#asked.filter !== null) byId("feed").scrollTop = 0;
    this.#asked.filter = null;
    if (!this.#hovered && byId("feed").scrollTop === 0) this.#shownSeq = this.stream.lastSeq;
    const events = [];
    let newer = 0;
    for (const event of this.stream.events) {
      if (notable && !CLASS_OF_KIND.has(event.kind)) continue;
      if (actor !== null && !ACTOR_FIELDS.some((field) => [event[field]].flat().includes(actor))) continue;
      if (group !== null && event.group !== group) continue;
      if (!hasWords(event, words)) continue;
      if (event.seq > this.#shownSeq) newer++;
      else if (events.push(Object.assign(event, { clock: event.tick + rewound })) > limit) break;
    }
    const scope = `${interest.crowded ? "Notable events" : "Events"} in view, since the page opened.`;
    const showNewer = () => (([this.#shownSeq, byId("feed").scrollTop] = [this.stream.lastSeq, 0]), this.show());
    render(byId("coverage"), [scope, newer, Boolean(timeline.extent)], () => [
      `${scope} `,
      newer ? link(`${newer} newer`, showNewer) : timeline.extent ? link("Search all", () => timeline.wind(viewer.clock), { title: "Search all the events of the last minutes, in view or not" }) : "",
    ]);
    render(byId("feed"), [events.map(({ seq, clock }) => [seq, clock]), limit], () => [...this.#rows(events.slice(0, limit)), events.length ? "" : faint("None."), this.#more("Earlier", events.length > limit)]);
  }

  async #search(filter, clock) {
    const { viewer, viewer: { client } } = this;
    const { words, notable, actor, group, limit } = filter;
    const asked = (this.#asked = { filter: JSON.stringify(filter), client, clock, when: performance.now(), busy: true });
    const request = { op: "events", match: words.map(meaningsOf), kinds: notable ? NOTABLE_KINDS : undefined, actor, group: group ?? undefined, limit };
    const answers = await viewer.attempt(() => Promise.all([client.request({ ...request, before: clock }), client.request({ ...request, after: clock })]));
    Object.assign(asked, { busy: false, when: performance.now() });
    if (!answers || asked !== this.#asked) return;
    // The server cannot match the sentences, so it finds more than is asked for.
    const [earlier, later] = answers.map(({ events }) => events.filter((event) => hasWords(event, words)));
    const [hasEarlier, hasLater] = answers.map(({ events }) => events.length === limit);
    const [{ total, indexed }, listed] = [answers[1], earlier.length + later.length];
    this.#found = { earlier, later, hasEarlier, hasLater, indexed, total: words.length ? listed : total, atLeast: words.length > 0 && (hasEarlier || hasLater) };
    this.#recentre ||= !this.#hovered && limit === FIRST_PAGE;
    this.#drawFound();
  }

  #showFound() {
    const [{ client, clock, link: { wanted } }, filter, asked] = [this.viewer, this.#filter, this.#asked];
    const changed = asked.filter !== JSON.stringify(filter) || asked.client !== client;
    const stale = ((asked.clock !== clock && !this.#hovered) || this.#found.indexed < 1) && performance.now() - asked.when > SEARCH_AGAIN_MS;
    if (!asked.busy && wanted === null && (changed || stale)) this.#search(filter, clock);
    else if (!changed) this.#drawFound();
  }

  #drawFound() {
    const { viewer: { clock, link: { past }, status } } = this;
    if (!status.recording) return;
    const [{ earlier, later, hasEarlier, hasLater, total, atLeast, indexed }, feed] = [this.#found, byId("feed")];
    const whole = `${atLeast ? "At least " : ""}${counted(total, "event")} in ${past ? "the last minutes" : "the whole recording"}`;
    render(byId("coverage"), [whole, indexed], () => [indexed < 1 ? `${whole} so far: ${percent(indexed)} is read.` : `${whole}.`]);
    const events = [...earlier, ...later].reverse();
    const ahead = events.filter((event) => event.clock > clock).length;
    render(feed, [events.map(({ seq }) => seq), ahead, hasEarlier, hasLater, this.#limit], () => [
      this.#more("Later", hasLater),
      ...this.#rows(events.slice(0, ahead), "ahead"),
      make("div", { className: "now" }),
      ...this.#rows(events.slice(ahead)),
      this.#more("Earlier", hasEarlier),
    ]);
    const now = feed.querySelector(".now");
    if (this.#recentre && now && !this.#asked.busy) [feed.scrollTop, this.#recentre] = [now.offsetTop - feed.clientHeight * (earlier.length ? 0.3 : 1), false];
  }

  #more(text, exists) {
    const more = () => ((this.#limit = Math.min(this.#limit * 3, MAX_LISTED)), this.show());
    return exists && this.#limit < MAX_LISTED ? link(`${text}…`, more, { className: "link more" }) : "";
  }

  // In a live world, only a click on the time winds back.
  #rows(events, className = "") {
    const { navigation, client, status } = this.viewer;
    return events.map((event) =>
      make(
        "div",
        { className: `event ${CLASS_OF_KIND.get(event.kind) ?? ""} ${className}` },
        link(seconds(event.clock, client.welcome.rate), () => navigation.toEvent(event, true), { className: "link moment", title: "Wind to this moment" }),
        link(textOf(event), () => navigation.toEvent(event, Boolean(status.recording)), { className: "link what", title: event.kind }),
      ),
    );
  }
}
