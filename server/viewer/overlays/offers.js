// Tests for an overlay's `offered`, which says whether the world has anything for it to draw.

export const always = () => true;

export const hasAny = (table) => Object.keys(table ?? {}).length > 0;

function some(records, wanted) {
  for (const record of records.values()) if (wanted(record)) return true;
  return false;
}

export const anyActor = (wanted) => ({ client }) => some(client.mirror.actors, wanted);
export const anyThing = (wanted) => ({ client }) => some(client.mirror.things, wanted);
