// The selected NPC's behaviour tree. Entries whose conditions are not met are folded away.

import { byId, make, render, row, setText } from "../dom.js";

const INDENT = 12; // pixels

function entryRow(name, depth, reason, className) {
  const left = make("span", {}, ...name.split(/(?<=_)/).flatMap((part) => [part, make("wbr", {})]));
  left.style.paddingLeft = `${depth * INDENT}px`;
  return row(left, reason, className);
}

export class TreePanel {
  // The entries whose folds the user has opened.
  #opened = new Set();

  constructor() {
    byId("whole-tree").onchange = () => this.#opened.clear();
  }

  show(why) {
    const whole = byId("whole-tree").checked;
    if (why) setText(byId("tree-name"), `The tree ${why.tree}, highest priority first`);
    // What has run lately is likely to be asked about.
    const recent = why?.history.flatMap(({ from, to }) => [from, to]);
    render(byId("tree"), [why?.entries, why?.entry, recent, whole, this.#opened.size], () => (why ? this.#rows(why, whole, recent) : []));
  }

  #fold(names) {
    const open = () => names.forEach((name) => this.#opened.add(name));
    return make("button", { className: "fold", onclick: open, title: "Their conditions are not met. Click to see why." }, `▸ ${names.length} more: ${names.join(", ")}`);
  }

  #rows({ entries, entry: running }, whole, recent) {
    const rows = [];
    let [parents, folded, below] = [[], [], false];
    const closeFold = () => folded.length && rows.push(this.#fold(folded.splice(0)));
    for (const { entry, step, reason, within, shut } of entries) {
      const isRunning = entry === running || reason === null;
      if (shut && !whole && !isRunning && !recent.includes(entry) && !this.#opened.has(entry)) {
        folded.push(entry);
        continue;
      }
      closeFold();
      const dim = below && !isRunning ? "below" : "";
      within.forEach((name, depth) => parents[depth] !== name && rows.push(entryRow(name, depth, "", dim)));
      parents = [...within, entry];
      rows.push(entryRow(entry, within.length, reason ?? (step === entry ? "running" : `running ${step}`), isRunning ? "running" : dim));
      below ||= isRunning;
    }
    closeFold();
    return rows;
  }
}
