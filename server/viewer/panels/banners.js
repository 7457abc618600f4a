// The banners above the map, which say what has gone wrong or changed, and the passing notice.

import { byId, humanize, link, make, render } from "../dom.js";
import { wordsFor } from "../events/wording.js";
import { namedWorld } from "../link/address.js";
import { MISSING } from "../link/link.js";
import { useToken } from "../link/token.js";
import { outcomeOf } from "./battles.js";

const NOTICE_MS = 4000;
const RELOADED_MS = 6000;
const MAX_FAILURES = 3;
const listed = (names) => new Intl.ListFormat("en-GB").format(names);

// Why a world cannot be shown. `listed` is its entry in the list of worlds, if that is fresh.
function troubleInWords(name, { code }, listed, wasShown) {
  const world = `The world “${name}”`;
  if (MISSING.includes(code)) return wasShown ? `${world} has ended. This is the last that was seen of it.` : `There is no world “${name}”.`;
  if (listed?.state === "failed" || code === "internal") return `${world} has failed.`;
  if (listed?.state === "moving") return `${world} is being moved or opened. It will be shown as soon as it is back.`;
  if (listed?.state === "unreachable") return `${world} cannot be reached: its server, “${listed.server}”, does not answer. Trying again…`;
  return `${world} cannot be reached, so nothing here is up to date. Trying again…`;
}

export class Banners {
  #noticeTimer;
  #reloadedTimer;
  #hasConnected = false;
  #reloads = null;
  // By banner: the content that the user has closed. Other content opens it again.
  #dismissed = new Map();

  constructor(viewer) {
    this.viewer = viewer;
  }

  notify(text) {
    Object.assign(byId("notice"), { textContent: text, hidden: false });
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.hideNotice(), NOTICE_MS);
  }

  hideNotice() {
    byId("notice").hidden = true;
  }

  // Shows a banner, or with no `text` takes it away. `details` are lines of text, or elements.
  #set(id, text, { details = [], mood = "", closable = true } = {}) {
    const content = JSON.stringify([text, details]);
    if (!text) this.#dismissed.delete(id);
    if (!text || this.#dismissed.get(id) === content) {
      byId(id)?.remove();
      return;
    }
    if (!byId(id)) byId("banners")[mood === "error" ? "prepend" : "append"](make("div", { id, className: `banner ${mood}` }));
    const close = () => (this.#dismissed.set(id, content), byId(id).remove());
    render(byId(id), content, () => [
      make("div", {}, text, ...details.map((detail) => (detail instanceof Node ? detail : make("pre", {}, detail)))),
      closable ? make("button", { onclick: close, ariaLabel: "Close" }, "×") : "",
    ]);
  }

  showTrouble() {
    const { directory, link: { trouble, live }, page } = this.viewer;
    const [name, style] = [namedWorld(), { mood: "error", closable: false }];
    if (!trouble) return;
    const offer = (text, error) => this.#set("lost", `${text} `, { ...style, details: [...(error ? [error] : []), link("Choose another world", () => page.worlds.open())] });
    const listed = directory.error ? null : directory.find(name);
    const refusal = [trouble, directory.error].find((error) => [...MISSING, "unavailable", "internal"].includes(error?.code));
    if (name !== undefined) offer(troubleInWords(name, trouble, listed, live.welcome !== null), listed?.error);
    else if (refusal && !live.welcome) offer("The server's default world cannot be shown. Trying again…", refusal.message);
    else this.#set("lost", "The server cannot be reached, so nothing here is up to date. Trying again…", style);
  }

  refused(hadToken) {
    const input = make("input", { type: "password", ariaLabel: "Token", placeholder: "Token", autocomplete: "off" });
    const form = make("form", { className: "group", onsubmit: (event) => (event.preventDefault(), useToken(input.value)) }, input, make("button", {}, "Connect"));
    const text = `${hadToken ? "The server does not know this token" : "This server needs a token"}. Enter it here, or open ${location.origin}${location.pathname}${location.search}#token=YOUR_TOKEN`;
    this.#set("lost", null);
    this.#set("refused", text, { details: [form], mood: "error", closable: false });
  }

  connected(sameWorld) {
    this.#set("lost", null);
    this.#reloads = null;
    const { directory: { several }, link: { world } } = this.viewer;
    if (!sameWorld) {
      const news = several ? `This is a new world with the name “${world}”.` : "The server has come back with another world.";
      this.#dismissed.clear();
      this.#set("new-world", this.#hasConnected && `${news} The selection, your player and the events were of the old one.`);
    } else this.notify(several ? `The world “${world}” is back.` : "The server is back, with the same world.");
    this.#hasConnected = true;
  }

  // The viewer has followed an actor to another world.
  moved() {
    this.#reloads = null;
    this.#dismissed.clear();
    for (const id of ["new-world", "reloaded"]) this.#set(id, null);
  }

  showStatus() {
    const { recording, reload, failures } = this.viewer.liveStatus;
    this.#set("failures", !recording && failures.length && "Something failed, and the world went on without it:", { details: failures.slice(-MAX_FAILURES).map(wordsFor), mood: "error" });
    this.#set("inexact", recording?.exactly === false && "Another build of Garrison made this recording. Its snapshots are as recorded; the ticks between them are simulated again, and may differ from what happened.");
    const { error, count = 0, changed = [], ignored = [], notes = [] } = reload ?? {};
    this.#set("scenario-error", error && "The scenario has a mistake. The world runs on as it was, until this is mended:", { details: [error], mood: "error", closable: false });
    this.#set("ignored", ignored.length && `The edits to ${listed(ignored)} are ignored by this world. They apply to a new one.`, { details: notes });
    if (this.#reloads !== null && count > this.#reloads && changed.length) {
      this.#dismissed.delete("reloaded");
      this.#set("reloaded", `Reloaded: the edits to ${listed(changed)} were applied.`, { details: ignored.length ? [] : notes, mood: "good" });
      clearTimeout(this.#reloadedTimer);
      if (!notes.length) this.#reloadedTimer = setTimeout(() => this.#set("reloaded", null), RELOADED_MS);
    }
    if (error) this.#set("reloaded", null);
    this.#reloads = count;
  }

  showWorld() {
    const { battles, tools, page, timeline } = this.viewer;
    this.#set("player-died", timeline.isLive && tools.playerDied && "Your player has died. With the Play tool, click the map to drop in again.");
    // While winding, the result would come and go, and move the map each time.
    const over = timeline.isLive ? battles.filter((battle) => battle.over) : [];
    const outcomes = over.slice(-MAX_FAILURES).map((battle) => `${battles.length > 1 ? `${humanize(battle.name)}: ` : ""}${outcomeOf(battle)}.`);
    this.#set("outcome", outcomes.length && `${outcomes.join(" ")} `, { details: [link("See the battle", () => page.tabs.choose("battles"))], mood: "good" });
  }
}
