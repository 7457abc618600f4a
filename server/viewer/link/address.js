// The page's address names the world that is shown, so that a reload or a link opens it.

export const namedWorld = () => new URLSearchParams(location.search).get("world") || undefined;

// `actor` is the name of an actor to select there.
export const addressOf = (world, actor) => `${location.pathname}?${new URLSearchParams(actor ? { world, actor } : { world })}`;

function rewrite(change) {
  const url = new URL(location.href);
  change(url.searchParams);
  if (url.href !== location.href) history.replaceState(null, "", url);
}

export const nameWorld = (world) => rewrite((query) => query.set("world", world));

// The actor is taken out of the address, since the selection soon moves on.
export function takeNamedActor() {
  const actor = new URLSearchParams(location.search).get("actor");
  if (actor !== null) rewrite((query) => query.delete("actor"));
  return actor;
}
