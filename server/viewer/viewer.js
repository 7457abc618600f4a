// The viewer: what is shown, what is selected, and the loops that keep the page up to date.

import { byId } from "./dom.js";
import { Escort } from "./escort.js";
import { Feed } from "./events/feed.js";
import { refusalInWords } from "./events/wording.js";
import { ServerError } from "./garrison.mjs";
import { namedWorld } from "./link/address.js";
import { Directory } from "./link/directory.js";
import { findAgain, findPlayer, isPlayable, playedIds, rememberPlayer } from "./link/identity.js";
import { Interest } from "./link/interest.js";
import { Link } from "./link/link.js";
import { Survey, noTraces, orNull } from "./link/survey.js";
import { Camera } from "./map/camera.js";
import { Painter, SideStyles } from "./map/draw.js";
import { FloorPicker } from "./map/floors.js";
import { Scene } from "./map/scene.js";
import { WorldMap } from "./map/world_map.js";
import { Navigation } from "./navigation.js";
import { Daylight } from "./panels/daylight.js";
import { Page } from "./panels/page.js";
import { Timeline } from "./timeline/timeline.js";
import { Tools } from "./tools/tools.js";

const POLL_MS = 120;

export class Viewer {
  camera = new Camera(byId("map"));
  painter = new Painter(byId("map").getContext("2d"), this.camera);
  sides = new SideStyles();
  interest = new Interest();
  daylight = new Daylight();
  worldMap = null;

  // The answers to queries. `status` is of the world shown, which may be the past of the live one.
  status = { paused: false, speed: 1 };
  liveStatus = this.status;
  // The name of the world that they are of.
  statusOf = null;
  types = null;
  security = null;
  traces = noTraces();
  spawning = { population: null, spawners: [], bands: [] };
  packs = [];
  sieges = [];
  battles = [];

  // Either an actor's id or a battle group's number is selected, and never both.
  selected = null;
  group = null;
  // The selected actor's `actor`, `why` and `position`, while it is in the world.
  selection = null;
  // The `why` of the selected group, or of the selected actor's.
  groupWhy = null;
  // Whether the selection has been asked for, and is not in the world at this tick.
  absent = false;
  // The selected actor's record, as it was last known.
  lastKnown = null;
  player = null;
  // A place that a search or an event has led to: `at`, `label`, and `when` by performance.now.
  marked = null;
  // Each actor's last talk event, by id.
  lastTalk = new Map();
  // The rectangles of the canvas that the page covers.
  reserved = [];

  link = new Link({
    opened: (client) => this.#listenTo(client),
    prepare: (past) => Promise.all([past.loadMap(), past.subscribe({ ...this.interest.subscription, follow: undefined })]),
    switched: () => this.#onSwitched(),
    refused: (hadToken) => this.page.banners.refused(hadToken),
    pastLost: () => this.notify("The connection to the past was lost, so this is the live world again."),
  });
  directory = new Directory(this.link);
  escort = new Escort(this);
  survey = new Survey(this);
  navigation = new Navigation(this);
  feed = new Feed(this);
  scene = new Scene(this);
  tools = new Tools(this);
  timeline = new Timeline(this);
  floors = new FloorPicker(this);
  page = new Page(this);
  #wakePoll = () => {};
  // After a move to another world, until its map is open: the id of the actor that was followed.
  #arrived = null;

  get client() {
    return this.link.client;
  }

  get following() {
    return byId("follow").checked;
  }

  // The ticks that have been run are the `clock`. A load takes the world's own tick back, by this much.
  get rewound() {
    return this.status.clock - this.status.tick || 0;
  }

  get clock() {
    return this.client.mirror.tick + this.rewound;
  }

  // The clock of one of the world's ticks. Null if that was before the saved game that is loaded.
  clockOf(tick) {
    return tick < (this.status.loaded_at ?? 0) ? null : tick + this.rewound;
  }

  start() {
    this.camera.listen({
      clicked: (at) => this.worldMap && this.types && this.tools.click(this.worldMap.pointAt(at)),
      panned: () => (byId("follow").checked = false),
    });
    this.link.connect();
    this.#poll();
    // Not in the poll, whose requests wait for a lost connection to come back.
    setInterval(() => this.#refreshWorlds(), POLL_MS);
    this.scene.start();
  }

  async #poll() {
    for (;;) {
      const woken = new Promise((resolve) => (this.#wakePoll = resolve));
      if (this.client.connected) await this.attempt(() => this.#refresh());
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, POLL_MS))]);
    }
  }

  #refreshWorlds() {
    const { directory, link: { live, trouble }, page } = this;
    const lost = trouble !== null && (namedWorld() !== undefined || live.welcome === null);
    if (lost || (live.connected && this.types && !this.liveStatus.recording)) directory.update(lost || page.worlds.isOpen);
    page.showWorlds();
  }

  async #refresh() {
    const { client, client: { welcome }, survey } = this;
    await survey.status();
    // Just after a move, the status may still be that of the world that was left.
    if (this.statusOf !== this.link.world) return;
    // This comes before the camera is fitted, because banners change the size of the canvas.
    this.page.showStatus();
    if (client.map !== this.worldMap?.map) await this.#loadMap(client);
    await Promise.all([survey.world(), this.interest.update(this), survey.selection()]);
    if (client !== this.client || client.welcome !== welcome || !this.types || !this.security) return;
    this.tools.steer();
    this.page.show();
    this.timeline.show();
    this.feed.show();
  }

  async #loadMap(client) {
    const arrived = this.#arrived;
    const [map, actor] = await Promise.all([client.loadMap(), arrived === null ? null : client.query("actor", { actor: arrived }).catch(orNull)]);
    // The connection may have been carried on in the meantime.
    if (map !== client.map || arrived !== this.#arrived) return this.#loadMap(client);
    const { camera, camera: { fitted, scale } } = this;
    this.#arrived = null;
    this.#openMap(map);
    if (actor && !fitted) Object.assign(camera, { x: actor.x, y: actor.y, scale });
    return undefined;
  }

  #listenTo(client) {
    client.on("connected", (_, sameWorld) => client === this.link.live && this.#onConnected(sameWorld));
    client.on("moved", (move) => this.#onMoved(move));
    client.on("frame", (frame) => {
      if (client === this.link.live) this.#onLiveFrame(frame);
      if (client === this.client) this.#onShownFrame(frame);
    });
    client.on("map", (map, changed) => {
      if (this.worldMap?.map !== map) return;
      if (this.worldMap.layout === map.layout) this.worldMap.update(changed);
      else this.#openMap(map);
    });
  }

  #onLiveFrame(frame) {
    if (this.liveStatus.recording) return;
    this.feed.stream.add(frame, this.link.live.mirror);
    for (const { kind, was, actor } of frame.events) {
      // The server moves the connection only for the actor that it follows.
      if (kind === "transfer_failed" && was !== this.escort.actor && !this.link.past) this.escort.renumber(new Map([[was, actor]]));
      if (kind.startsWith("transferred") && !this.directory.several) this.directory.expire();
    }
  }

  #onShownFrame(frame) {
    this.scene.onFrame();
    if (frame.full) this.lastTalk.clear();
    for (const event of frame.events) if (event.kind === "talk" && event.tick <= frame.tick) this.lastTalk.set(event.actor, event);
    for (const id of frame.left) this.lastTalk.delete(id);
    // The server sends a full frame unasked after a gap, a reload or a seek.
    if (frame.full && frame.ref === undefined) this.survey.restart();
    if (frame.events.some(({ kind }) => kind === "loaded")) this.attempt(() => this.#onLoaded());
  }

  #onConnected(sameWorld) {
    const { live } = this.link;
    this.link.goLive();
    this.page.banners.connected(sameWorld);
    this.interest.reset();
    this.survey.restart();
    if (!sameWorld) this.#forgetWorld();
    this.sides.register(live.welcome.sides);
    this.setBreak();
  }

  #forgetWorld() {
    const { live } = this.link;
    this.select(null);
    this.types = this.security = this.marked = null;
    [this.sieges, this.battles, this.packs] = [[], [], []];
    this.sides = new SideStyles();
    this.daylight = new Daylight();
    for (const part of [this.escort, this.feed, this.timeline, this.navigation, this.page]) part.reset();
    this.feed.stream.seq = live.welcome.seq;
    // Get the same player back after the page is reloaded.
    this.player = playedIds(live)[0] ?? null;
  }

  // The server has carried the connection after the followed actor: to another world, or back to this one.
  #onMoved(move) {
    const { escort, link, page, player, selected, lastKnown } = this;
    const [text, [arrived]] = [escort.describe(move), move.ids.values()];
    link.goLive();
    this.interest.reset();
    this.survey.restart();
    if (move.from !== move.to) {
      this.#forgetWorld();
      page.banners.moved();
      [this.worldMap, this.#arrived, this.traces, this.directory.several] = [null, arrived, noTraces(), true];
      this.spawning = { population: null, spawners: [], bands: [] };
      this.sides.register(link.live.welcome.sides);
    }
    escort.renumber(move.ids, { player, selected, lastKnown });
    escort.actor = arrived;
    this.setBreak();
    this.notify(text);
    page.showWorlds();
    this.#wakePoll();
  }

  #onSwitched() {
    document.body.classList.toggle("past", this.link.past !== null);
    this.lastTalk.clear();
    if (this.link.past) this.interest.release(this.link.live);
    this.interest.reset();
    this.survey.restart();
    // No order may go out between now and the next poll.
    if (this.link.past) this.tools.allow(false);
    this.setBreak();
  }

  // Ids are dropped at once, since they may now be of other actors.
  async #onLoaded() {
    const { client, lastKnown } = this;
    this.select(null);
    this.escort.reset();
    this.navigation.reset();
    this.traces = noTraces();
    this.survey.restart();
    if (!isPlayable(client.mirror.actors.get(this.player))) this.player = null;
    const [selected, player] = await Promise.all([lastKnown ? findAgain(client, lastKnown) : null, findPlayer(client)]);
    if (this.selected === null) this.select(selected);
    this.player ??= player;
    if (player !== null) rememberPlayer(client, this.player);
    this.interest.reset();
  }

  #openMap(map) {
    const before = this.worldMap;
    this.worldMap = new WorldMap(map);
    if (String(before?.box) === String(this.worldMap.box)) {
      this.floors.choose(before.floor);
      return;
    }
    this.floors.reset();
    this.floors.show();
    this.camera.fit(this.worldMap.box);
  }

  // Runs a request, and shows the user any refusal. A lost connection has its own banner, and a move its own notice.
  async attempt(work, inWords = (message) => message) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ServerError)) console.error(error);
      else if (!["disconnected", "moved"].includes(error.code)) this.notify(inWords(error.message));
      return undefined;
    }
  }

  notify(text) {
    this.page.banners.notify(text);
  }

  command(command) {
    return this.attempt(() => this.client.command(command), refusalInWords);
  }

  // `known` is what the caller knows of an actor that may not be in view: its name and type.
  select(id, known) {
    if (id !== null && id === this.selected) return;
    this.#changeSelection(id, null);
    this.lastKnown = id === null ? null : (this.client.mirror.actors.get(id) ?? { id, name: null, ...known });
  }

  selectGroup(number) {
    if (number === null || number !== this.group) this.#changeSelection(null, number);
  }

  #changeSelection(selected, group) {
    Object.assign(this, { selected, group, selection: null, groupWhy: null, lastKnown: null, absent: false });
    this.setBreak();
    this.#wakePoll();
  }

  onSelectionFetched(selection, groupWhy) {
    const appeared = this.absent && selection;
    Object.assign(this, { selection, groupWhy, lastKnown: selection?.actor ?? this.lastKnown });
    this.absent = this.selected === null ? this.group !== null && !groupWhy : !selection;
    if (appeared) this.setBreak();
  }

  setBreak() {
    const { client, link } = this;
    // These fail if the actor is not in the world, or the role may not pause it.
    client.request({ op: "break", actor: byId("break").checked ? this.selected : null }).catch(() => {});
    // The live world must not stop for somebody who is looking at its past.
    if (client !== link.live) link.live.request({ op: "break" }).catch(() => {});
  }
}
