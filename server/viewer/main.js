// The viewer: its connection, its selection, its controls and its drawing loop.

import { showGroup } from "./panels/group.js";
import { Camera } from "./map/camera.js";
import { Daylight } from "./panels/daylight.js";
import { byId, make, options, render } from "./dom.js";
import { Feed } from "./panels/feed.js";
import { FloorPicker } from "./map/floors.js";
import { Scene } from "./map/scene.js";
import { Client, ServerError } from "./garrison.mjs";
import { WorldMap } from "./map/world_map.js";
import { findAgain, findPlayer, isPlayable, playedIds, rememberPlayer } from "./link/identity.js";
import { showSelection, showTimings } from "./panels/inspector.js";
import { Interest } from "./link/interest.js";
import { OVERLAYS } from "./overlays/overlays.js";
import { Painter, SideStyles } from "./map/draw.js";
import { showPopulation } from "./panels/population.js";
import { fetchPosition, listPositionQueries } from "./panels/position_query.js";
import { Timeline } from "./panels/timeline.js";
import { takeToken, tokenHelp } from "./link/token.js";
import { Tools } from "./tools/tools.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const PATIENCE_SECONDS = 5;
const POLL_MS = 120;
// Data that changes slowly is fetched once in this many polls.
const SLOW_POLLS = 4;
const MAX_SPAWNERS = 200;
const RETRY_MS = 1000;
const NOTICE_MS = 4000;
const MAX_NAMES = 300;
const CLOSE_UP = 14; // pixels to a metre
const NO_TRACES = { sounds: [], trails: [], disturbances: [] };

const token = takeToken();

class Viewer {
  client = new Client(new URL("ws", location.href.replace(/^http/, "ws")), { token, patience: PATIENCE_SECONDS });
  camera = new Camera(byId("map"));
  painter = new Painter(byId("map").getContext("2d"), this.camera);
  sides = new SideStyles();
  interest = new Interest();
  daylight = new Daylight();
  feed = new Feed((at, actor) => this.jump(at, actor));
  scene = new Scene(this);
  tools = new Tools(this);
  timeline = new Timeline(this);
  floors = new FloorPicker(this);
  status = { paused: false, speed: 1 };
  worldMap = null;
  types = {};
  selected = null;
  selection = null;
  player = null;
  // The number of the selected battle group.
  group = null;
  sieges = [];
  security = null;
  traces = NO_TRACES;
  spawning = { population: null, spawners: [], bands: [] };
  packs = [];
  // A place that a search or an event has led to: `at`, `label`, and `when` by performance.now.
  marked = null;
  #polls = 0;
  // Each actor's last talk event, by id.
  lastTalk = new Map();
  drawMs = 0;
  #typesStale = true;
  #noticeTimer;

  start() {
    const { client } = this;
    client.on("connected", (_, sameWorld) => this.#onConnected(sameWorld));
    client.on("disconnected", () => (byId("lost").hidden = false));
    client.on("error", (error) => this.#handleUnauthorized(error));
    client.on("frame", (frame) => {
      this.feed.onFrame(frame, client.mirror);
      if (frame.full) this.lastTalk.clear();
      for (const event of frame.events) if (event.kind === "talk" && event.tick <= frame.tick) this.lastTalk.set(event.actor, event);
      for (const id of frame.left) this.lastTalk.delete(id);
      // The server sends a full frame unasked after a gap, a reload or a seek.
      if (frame.full && frame.ref === undefined) this.#typesStale = true;
      if (frame.events.some(({ kind }) => kind === "loaded")) this.attempt(() => this.#onLoaded());
    });
    client.on("map", (map, changed) => {
      if (this.worldMap?.map !== map) return;
      if (this.worldMap.layout === map.layout) this.worldMap.update(changed);
      else this.#openMap(map);
    });
    this.#bindControls();
    this.camera.listen({
      clicked: (at) => this.worldMap && this.tools.click(this.worldMap.pointAt(at)),
      panned: () => (byId("follow").checked = false),
    });
    const connect = () => client.connect().catch((error) => this.#handleUnauthorized(error) || ((byId("lost").hidden = false), setTimeout(connect, RETRY_MS)));
    connect();
    const poll = () => this.attempt(() => client.connected && this.#refresh()).then(() => setTimeout(poll, POLL_MS));
    poll();
    const draw = () => (requestAnimationFrame(draw), this.scene.draw());
    draw();
  }

  #handleUnauthorized({ code }) {
    if (code !== "unauthorized") return false;
    byId("lost").hidden = true;
    Object.assign(byId("refused"), { textContent: tokenHelp(token), hidden: false });
    return true;
  }

  #onConnected(sameWorld) {
    byId("lost").hidden = true;
    this.interest.reset();
    this.#typesStale = true;
    if (!sameWorld) {
      this.selected = this.selection = this.group = this.types = this.security = null;
      this.feed.clear();
      this.sides = new SideStyles();
      this.daylight = new Daylight();
      // Get the same player back after the page is reloaded.
      this.player = playedIds(this.client)[0] ?? null;
    }
    this.sides.register(this.client.welcome.sides);
    this.#setBreak();
  }

  // Ids are dropped at once, since they may now be of other actors.
  async #onLoaded() {
    const { client } = this;
    const wasSelected = this.selection?.actor;
    this.select(null);
    [this.group, this.traces, this.#polls] = [null, NO_TRACES, 0];
    if (!isPlayable(client.mirror.actors.get(this.player))) this.player = null;
    const [selected, player] = await Promise.all([wasSelected ? findAgain(client, wasSelected) : null, findPlayer(client)]);
    if (this.selected === null) this.select(selected);
    this.player ??= player;
    if (player !== null) rememberPlayer(client, this.player);
    this.interest.reset();
  }

  // Runs a request, and shows the user any refusal. A lost connection has its own banner.
  async attempt(work) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ServerError)) console.error(error);
      else if (error.code !== "disconnected") this.notify(error.message);
      return undefined;
    }
  }

  notify(text) {
    Object.assign(byId("notice"), { textContent: text, hidden: false });
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => (byId("notice").hidden = true), NOTICE_MS);
  }

  command(command) {
    return this.attempt(() => this.client.command(command));
  }

  select(id) {
    this.selected = id;
    this.selection = null;
    this.#setBreak();
  }

  selectGroup(group) {
    this.group = group;
  }

  get following() {
    return byId("follow").checked;
  }

  jump(at, actor) {
    byId("follow").checked = false;
    if (at) [this.camera.x, this.camera.y] = at;
    if (at?.[2] !== undefined) this.floors.choose(this.worldMap.map.floorAt(at[2]));
    this.camera.scale = Math.max(this.camera.scale, CLOSE_UP);
    if (actor) this.select(actor);
  }

  #setBreak() {
    const actor = byId("break").checked ? this.selected : null;
    // This fails if the actor has gone, which the next refresh handles.
    this.client.request({ op: "break", actor }).catch(() => {});
  }

  async #refresh() {
    const { client } = this;
    this.status = await client.request({ op: "status" });
    // Do these before fitting the camera, because they change the size of the canvas.
    this.timeline.show(this.status.recording, this.status.recording?.tick, client.welcome.rate);
    this.#enableControls(client.welcome.role !== "viewer", !this.status.recording);
    if (client.map !== this.worldMap?.map) this.#openMap(await client.loadMap());
    if (this.#typesStale) {
      this.#typesStale = false;
      const types = (this.types = await client.query("types"));
      render(byId("spawn-type"), Object.keys(types).sort((a, b) => types[a].player - types[b].player), options);
      await listPositionQueries(client);
    }
    this.security = await client.query("security");
    this.traces = this.interest.crowded ? NO_TRACES : await client.query("traces", { area: this.camera.area(0.2) });
    this.packs = this.interest.crowded ? [] : await client.query("packs", { area: this.camera.area(0.2) });
    const slowPoll = this.#polls++ % SLOW_POLLS === 0;
    if (slowPoll || this.daylight.matters) await this.daylight.update(client);
    if (slowPoll) await this.#fetchPopulation();
    await this.interest.update(this);
    await this.#fetchSelected();
    await this.#fetchGroup();
    this.tools.steer();
    this.#showPanels();
  }

  #openMap(map) {
    const before = this.worldMap;
    this.worldMap = new WorldMap(map);
    this.floors.reset();
    this.floors.show();
    if (String(before?.box) !== String(this.worldMap.box)) this.camera.fit(this.worldMap.box);
  }

  async #fetchPopulation() {
    const { client, interest } = this;
    const [population, spawners, bands] = await Promise.all([
      client.query("population"),
      interest.crowded ? [] : client.query("spawners", { area: this.camera.area(0.2), limit: MAX_SPAWNERS }),
      interest.crowded ? [] : client.query("bands"),
    ]);
    this.spawning = { population, spawners, bands };
    showPopulation(population);
    this.sieges = await client.query("sieges");
  }

  async #fetchSelected() {
    const id = this.selected;
    if (id === null) return;
    try {
      const [actor, why] = await Promise.all(["actor", "why"].map((what) => this.client.query(what, { actor: id })));
      const position = await fetchPosition(this.client, actor, this.player);
      if (id === this.selected) this.selection = { actor, why, position };
    } catch (error) {
      if (error.code !== "not_found") throw error;
      if (id === this.selected) this.select(null);
    }
  }

  async #fetchGroup() {
    const group = this.group ?? this.selection?.actor.group;
    const gone = (error) => (error.code === "disconnected" ? Promise.reject(error) : (this.group = null));
    showGroup(group && (await this.client.query("why", { group }).catch(gone)));
  }

  #enableControls(trusted, live) {
    const controlsClock = trusted || !live;
    byId("read-only").hidden = controlsClock;
    for (const id of ["pause", "step", "speed", "break", "scrub", "seek"]) byId(id).disabled = !controlsClock;
    for (const id of ["weather", "remove"]) byId(id).disabled = !(trusted && live);
    this.tools.allow(trusted && live);
  }

  #showPanels() {
    const { client, status, sides } = this;
    const { mirror, welcome } = client;
    byId("pause").textContent = status.paused ? "Resume" : "Pause";
    render(byId("speed"), status.speed, (speed) =>
      [...new Set([...SPEEDS, speed])].sort((a, b) => a - b).map((value) => make("option", { value, selected: value === speed }, `${value}×`)),
    );
    const { weather, weathers } = this.security;
    render(byId("weather"), [weather, weathers], () => Object.keys(weathers).map((value) => make("option", { value, selected: value === weather }, value)));
    byId("clock").textContent = `${(mirror.tick / welcome.rate).toFixed(1)} s · tick ${mirror.tick}`;
    byId("hint").textContent = this.tools.hint;
    byId("crowded").hidden = !this.interest.crowded;
    const counts = new Map();
    const names = [];
    for (const { side, alive, name } of mirror.actors.values()) {
      counts.set(side, (counts.get(side) ?? 0) + alive);
      if (name && names.length < MAX_NAMES) names.push(name);
    }
    render(byId("legend"), [...counts].sort(), (rows) => rows.map(([side, count]) => make("span", {}, sides.icon(side), `${side} ${count}`)));
    render(byId("names"), names.sort(), options);
    render(byId("sides"), sides.names, options);
    this.floors.show();
    this.daylight.show(mirror.actors.get(this.player));
    showSelection(this.selection, sides, welcome.rate, this.daylight.matters);
    showTimings(status.tick_ms);
    this.feed.show(this.selected, welcome.rate);
  }

  // Finds an actor by exact name or #id, or else one in view whose name starts so, in any case.
  #find(typed) {
    const text = typed.trim();
    if (!text) return undefined;
    const named = [...this.client.mirror.actors.values()].filter(({ name }) => name?.toLowerCase().startsWith(text.toLowerCase()));
    const exact = this.client.query("actor", { actor: /^#\d+$/.test(text) ? Number(text.slice(1)) : text });
    return this.attempt(() => exact.catch((error) => named.sort((a, b) => a.name.length - b.name.length)[0] ?? Promise.reject(error)));
  }

  #bindControls() {
    const { client, camera } = this;
    const toggle = () => this.attempt(async () => Object.assign(this.status, await (this.status.paused ? client.resume() : client.pause())));
    const step = () => this.attempt(() => Promise.all([client.pause(), client.step()]));
    byId("pause").onclick = toggle;
    byId("step").onclick = step;
    byId("speed").onchange = ({ target }) => this.attempt(() => client.request({ op: "speed", speed: Number(target.value) }));
    byId("weather").onchange = ({ target }) => this.command({ do: "weather", weather: target.value });
    byId("break").onchange = () => this.#setBreak();
    byId("remove").onclick = () => this.command({ do: "remove", actor: this.selected });
    byId("find").onsubmit = async (event) => {
      event.preventDefault();
      const actor = await this.#find(byId("name").value);
      if (!actor) return;
      byId("notice").hidden = true;
      byId("name").blur();
      this.jump([actor.x, actor.y, actor.z], actor.id);
    };
    // A control that was used with the pointer gives up the focus, so that keys reach the map
    // again.
    let byPointer = false;
    addEventListener("pointerdown", () => (byPointer = true));
    addEventListener("keydown", () => (byPointer = false), { capture: true });
    addEventListener("change", ({ target }) => byPointer && target.matches("select") && target.blur());
    addEventListener("click", ({ target }) => byPointer && target.closest("button, summary, [type=checkbox], [type=range]")?.blur());
    for (const overlay of OVERLAYS) {
      const box = make("input", { type: "checkbox", checked: overlay.on, onchange: () => (overlay.on = box.checked) });
      byId("overlays").append(make("label", {}, box, ` ${overlay.name}`));
    }
    const keys = {
      " ": toggle,
      ".": step,
      "+": () => camera.zoom(1.3),
      "-": () => camera.zoom(1 / 1.3),
      0: () => camera.fit(this.worldMap.box),
      "]": () => this.floors.move(1),
      "[": () => this.floors.move(-1),
      PageUp: () => this.floors.move(1),
      PageDown: () => this.floors.move(-1),
      Escape: () => ((this.group = null), this.select(null)),
    };
    addEventListener("keydown", (event) => {
      const typing = event.target.matches("select, input:not([type=checkbox])");
      const pressing = event.key === " " && event.target.matches("button, input, summary");
      if (typing || pressing || event.ctrlKey || event.metaKey || event.altKey || !this.worldMap) return;
      if (this.tools.press(event) || (keys[event.key]?.(), event.key in keys)) event.preventDefault();
    });
  }

}

// A global, for use from the browser's console.
globalThis.viewer = new Viewer();
globalThis.viewer.start();
