// The inspector's rows for an NPC's job and its schedule.

import { clockTime, make, row } from "../dom.js";

// A job or a shift in words, or null if there is nothing to do.
function describe({ node, patrol, route, wander, post }) {
  if (route.length) return `walks a route of ${route.length} ${route.length === 1 ? "stop" : "stops"}`;
  if (patrol) return `patrols ${patrol}`;
  const place = node ?? post?.slice(0, 2).map((along) => along.toFixed(1)).join(", ");
  if (!place) return null;
  return wander ? `strolls within ${wander} m of ${place}` : `stays at ${place}`;
}

export function jobRows({ job }) {
  const now = describe(job);
  const rows = [
    ...(now ? [make("p", {}, now)] : []),
    ...(job.resumable ? [make("p", { className: "faint" }, "It has an earlier job to resume.")] : []),
    ...job.schedule.map((shift, index) => row(`from ${clockTime(shift.hour)}`, describe(shift) ?? "", index === job.shift ? "running" : "")),
  ];
  return rows.length ? [make("div", { id: "job" }, make("h3", {}, job.schedule.length ? "Job and schedule" : "Job"), ...rows)] : [];
}
