// What the selected NPC knows of others, whom it would fight, and how.

import { bar, byId, faint, heading, humanize, link, make, render, row, titleOf } from "../dom.js";

const SENSED = { sight: "seen", glimpse: "glimpsed", hearing: "heard", smell: "smelt", hit: "felt", told: "told" };
const SURE = { definite: "certain", strong: "fairly sure", weak: "unsure", forgotten: "forgotten" };

function fightRows({ range, behaviour, techniques }) {
  const highest = Math.max(...techniques.map(({ final }) => final));
  const weight = ({ final, weight }) => (final ? bar(`${final.toFixed(1)} of ${weight}`, final / highest) : "not offered");
  return [
    range ? heading(`Fight: ${humanize(range)}, ${humanize(behaviour)}`) : techniques.length ? heading("Techniques") : "",
    make("div", { id: "techniques" }, ...techniques.map((technique) => row(`${technique.name} (${technique.branch})`, weight(technique)))),
  ];
}

export function showKnowledge({ selection, navigation, client: { mirror } }) {
  const { why } = selection ?? {};
  const named = (id, name) => titleOf({ id, name, ...mirror.actors.get(id) });
  const who = (id, name) => link(named(id, name), () => navigation.toActor(id, { name }));
  const facts = (why?.facts ?? []).filter(({ awareness, relation }) => relation === "hostile" || awareness !== "forgotten").map((fact) => {
    const when = fact.visible ? "in sight" : `${SENSED[fact.sense] ?? fact.sense} ${fact.age.toFixed(0)} s ago`;
    return [fact.actor, fact.name, `${fact.relation}, ${SURE[fact.awareness]}${fact.given_up ? ", given up" : ""}; ${when}`, fact.told_by ?? null];
  });
  render(byId("knowledge"), why ? [facts, why.threats, why.select, why.range, why.behaviour, why.techniques] : null, () => {
    if (!why) return [];
    const factRow = ([id, name, text, teller]) => row(who(id, name), make("span", {}, text, ...(teller === null ? [] : ["; told by ", who(teller)])));
    return [
      heading("Threats ", make("span", {}, why.select ? `target by ${humanize(why.select)}` : "")),
      ...(why.threats.length ? why.threats.map(({ actor, name, score }) => row(who(actor, name), bar(score.toFixed(0), score / why.threats[0].score))) : [faint("None.")]),
      heading("Knows of"),
      ...(facts.length ? facts.map(factRow) : [faint("Nobody.")]),
      ...fightRows(why),
    ];
  });
}
