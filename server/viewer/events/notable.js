// The kinds of event that are kept when there are too many to list them all.

const FAILURE_KINDS = ["step_failed", "script_failed", "plugin_failed", "result_failed", "command_refused", "transfer_failed"];

// Each class has a colour in the feed.
const CLASSES = {
  death: ["died"],
  alarm: ["alarm", "alarm_level"],
  result: ["battle_over", "sim_event", "routed", "rallied", "entry_point", "piece", "battle_node"],
  travel: ["transferred", "transferred_in"],
  change: ["loaded", "door", "cells", "relation", "weather", ...FAILURE_KINDS],
};

export const CLASS_OF_KIND = new Map(Object.entries(CLASSES).flatMap(([name, kinds]) => kinds.map((kind) => [kind, name])));
export const NOTABLE_KINDS = [...CLASS_OF_KIND.keys()];
